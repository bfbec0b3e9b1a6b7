# List the recipes
default:
    @{{ just_executable() }} --list --unsorted

# Open the window, or run any command: just run info sky.hdr
[positional-arguments]
run *arguments:
    scripts/run "$@"

# The quick tests
test:
    scripts/test

# The quick tests, then the huge inputs and long sweeps
test-all: test
    scripts/test-slow

# The tests of writing ASTC, which need a C++ compiler
test-astc:
    scripts/test-astc

# The library's unit tests on aarch64, under QEMU
test-aarch64:
    scripts/test-aarch64

# rustfmt, clippy, rustdoc and cargo-deny, with clippy again for another system
lint target="aarch64-apple-darwin":
    scripts/lint {{ target }}

# Draw the snapshot references again. Look at each one that changes
snapshots:
    WELKIN_UPDATE_SNAPSHOTS=1 scripts/test --test suite snapshots

# Time everything beside the peers, or only some groups: just bench converting library
bench *groups:
    scripts/bench {{ groups }}

# Make the built-in skies again. The landscape needs a real GPU
assets:
    cargo run --release --example make_labelled_sky
    cargo run --release --example make_sky
    cargo run --release -- convert assets/sky -o 'assets/glimpse/{face}.jpg' --size 512 --quality 92

# Load our files in the real engines, and compare their pictures with ours
prove-engines *engines:
    scripts/prove-engines {{ engines }}

# Compare the lit scene with Blender's Cycles: just prove-cycles [--model FILE] [SKY...]
[positional-arguments]
prove-cycles *arguments:
    scripts/prove-cycles "$@"

# Build examples/web, and compare it in headless Chromium with the native snapshots
prove-web:
    scripts/prove-web

# Validate the shaders with Tint, and the drawing with Vulkan's synchronisation checks
check-gpu:
    scripts/validate-wgsl
    scripts/check-vulkan

# Install from the packaged crate and from git, and build a program against the library
check-package:
    scripts/check-package

# Make target/welkin.app, on a Mac
bundle:
    scripts/bundle
