name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, command: .ci/run }
          - { os: macos-latest, command: cargo test --no-fail-fast }
          - { os: windows-latest, command: cargo test --no-fail-fast }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: rustup toolchain install 1.100 --component clippy,rustfmt
      - run: rustup default 1.100
      - run: ${{ matrix.command }}
      - name: Open the real window under Metal's debug layer
        if: runner.os == 'macOS' && !cancelled()
        run: scripts/open-window
      - name: Keep the pictures of failed snapshots
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: snapshots-${{ matrix.os }}
          path: target/tmp/*.png
          if-no-files-found: ignore
