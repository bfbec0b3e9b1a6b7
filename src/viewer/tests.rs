//! Event sequences, replayed with no window.
