# Publishes fp64-lab's binaries for a tag such as v0.1.0, with their checksums.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The action asks for fp64-lab-$RUNNER_OS-$RUNNER_ARCH, in lower case.
          - { os: ubuntu-24.04, asset: fp64-lab-linux-x64, built: fp64-lab }
          - { os: ubuntu-24.04-arm, asset: fp64-lab-linux-arm64, built: fp64-lab }
          - { os: macos-15-intel, asset: fp64-lab-macos-x64, built: fp64-lab }
          - { os: macos-15, asset: fp64-lab-macos-arm64, built: fp64-lab }
          - { os: windows-2025, asset: fp64-lab-windows-x64.exe, built: fp64-lab.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      ASSET: ${{ matrix.asset }}
      BUILT: ${{ matrix.built }}
      # Compiled in, so that `init` can pin the release that it came from.
      FP64_LAB_RELEASE: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # No cache: what is published is built from the tag alone.
      - run: cargo build --release --workspace --locked --bin fp64-lab
      - run: cp "target/release/$BUILT" "$ASSET"
      - name: The binary has the tag's version, and matches the snapshots and the baseline
        run: |
          test "$("./$ASSET" --version)" = "fp64-lab ${GITHUB_REF_NAME#v}"
          "./$ASSET" run --runner strict --runner fast-math
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.asset }}
          path: ${{ matrix.asset }}
          if-no-files-found: error
          overwrite: true
          retention-days: 3

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum fp64-lab-* >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes fp64-lab-* SHA256SUMS
