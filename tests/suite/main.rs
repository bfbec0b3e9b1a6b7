//! One test program, so that the library is linked once. The ignored tests run in `just test-all`.

mod adjust;
mod bake;
mod bake_files;
#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../../src/app/builtin.rs"]
mod builtin;
mod camera;
mod check;
mod command_line;
mod containers;
mod convert;
mod damage;
mod diff;
mod drawing;
mod embedding;
mod engines;
mod fixtures;
mod folders;
mod ground;
mod layouts;
mod light;
mod lighting;
mod manual;
mod models;
mod outputs;
mod painted;
mod pictures;
mod real_skies;
mod released;
mod resampling;
mod scenes;
mod snapshots;
mod solver;
mod stated;
#[allow(dead_code, reason = "the program uses the rest")]
#[path = "../../src/app/still_life.rs"]
mod still_life;
mod support;
#[cfg(all(target_os = "linux", feature = "viewer"))]
mod window;
