# Publishes fp64-lab's binaries for a tag such as v0.1.0, with their checksums and npm packages.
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
    # A binary may need a glibc as new as the one it was built on. Debian 12's is older than Ubuntu's.
    container: ${{ startsWith(matrix.os, 'ubuntu') && 'rust:1.95-bookworm' || '' }}
    timeout-minutes: 90
    env:
      ASSET: ${{ matrix.asset }}
      BUILT: ${{ matrix.built }}
      # Compiled in, so that `init` can pin the release that it came from.
      FP64_LAB_RELEASE: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
      # Otherwise Windows users would need the Visual C++ runtime, which Node does not bring.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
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
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - name: It runs from its npm package
        run: |
          node npm/pack.js trial "$ASSET"
          cd trial
          echo '{}' >package.json
          npm install --offline --no-audit ./*.tgz
          test "$(npx --offline fp64-lab --version)" = "fp64-lab ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.asset }}
          path: ${{ matrix.asset }}
          if-no-files-found: error
          overwrite: true
          retention-days: 3

  pack:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: fp64-lab-*
          merge-multiple: true
          path: binaries
      - run: node npm/pack.js packages binaries/*
      - uses: actions/upload-artifact@v7
        with:
          name: packages
          path: packages
          if-no-files-found: error
          overwrite: true
          retention-days: 3

  publish:
    needs: pack
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: fp64-lab-*
          merge-multiple: true
      - uses: actions/download-artifact@v8
        with:
          name: packages
          path: packages
      - run: sha256sum fp64-lab-* >SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes fp64-lab-* SHA256SUMS packages/*

  # docs/ci.md says how to make npm trust this workflow, which then needs no stored token.
  npm:
    needs: publish
    if: vars.PUBLISH_TO_NPM == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      id-token: write # to prove to npm which workflow this is
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: packages
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - name: Publish the binaries, and then the launcher that depends on them
        run: |
          tag=latest
          [[ $GITHUB_REF_NAME != *-* ]] || tag=next
          for package in ./fp64-lab-[a-z]*.tgz ./fp64-lab-[0-9]*.tgz; do
            npm publish --access public --tag "$tag" "$package"
          done
