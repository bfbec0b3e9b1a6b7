//! Ends the program with a message when memory runs out, where Rust would abort it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

/// After a request of at least this many bytes fails, there is still room to tidy up.
const LARGE_BYTES: usize = 1 << 16;

struct SystemOrExit;

#[global_allocator]
static ALLOCATOR: SystemOrExit = SystemOrExit;

// SAFETY: every call goes to the system's allocator unchanged, and none unwinds.
unsafe impl GlobalAlloc for SystemOrExit {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(memory, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

#[inline]
fn or_exit(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() { out_of_memory(bytes) } else { memory }
}

#[cold]
fn out_of_memory(bytes: usize) -> ! {
    static IS_REPORTED: AtomicBool = AtomicBool::new(false);
    if !IS_REPORTED.swap(true, Ordering::SeqCst) {
        let more = bytes.div_ceil(1 << 20);
        let _ = writeln!(
            std::io::stderr(),
            "error: there is not enough memory for {more} MiB more; close other programs, or ask for a smaller --size"
        );
    }
    if bytes >= LARGE_BYTES {
        welkin::io::discard_unfinished_outputs(|| std::process::exit(1));
    }
    std::process::exit(1)
}
