# Formatting, tests, clippy, a type check for Windows and macOS, and actionlint.
name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # Each Rust brings new lints, and clippy's warnings are errors here. This is `rust-version`.
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
          rustup target add x86_64-pc-windows-msvc aarch64-apple-darwin
      - uses: actions/cache@v6
        with:
          path: ~/.cache/fp64-lab-ci
          key: ci-${{ hashFiles('.cargo/*', 'Cargo.toml', 'Cargo.lock') }}
          restore-keys: ci-
      - run: .ci/run
        env:
          # Ubuntu's AppArmor lets only this browser start its sandbox.
          FP64_LAB_CHROMIUM: /usr/bin/google-chrome
