#!/usr/bin/env bash
# The action's steps: `install`, `build` and `needs`. macOS runs this with bash 3.2.
set -euo pipefail

# wgpu needs at least this DXC.
dxc_url=https://github.com/microsoft/DirectXShaderCompiler/releases/download/v1.8.2502/dxc_2025_02_20.zip
dxc_sha256=70b1913a1bfce4a3e1a5311d16246f4ecdf3a3e613abec8aa529e57668426f85

home="${RUNNER_TEMP//\\//}/fp64-lab"
system=$(echo "$RUNNER_OS-$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]')
suffix=
[[ $RUNNER_OS != Windows ]] || suffix=.exe

fail() {
  echo "error: $1" >&2
  exit 2
}

# The value of a key in the pin, or nothing.
pinned() {
  [[ ! -f $PIN ]] || tr -d '\r' <"$PIN" | awk -v key="$1" '$1 == key { print $2; exit }'
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

# download URL SHA256 FILE. Nothing is left at FILE unless it matches.
download() {
  local found
  curl --fail --silent --show-error --location --retry 3 --output "$home/download" --url "$1" ||
    fail "cannot download $1"
  found=$(sha256 <"$home/download")
  if [[ $found != "$(echo "$2" | tr '[:upper:]' '[:lower:]')" ]]; then
    rm "$home/download"
    fail "refusing $1: its checksum is $found, and the pinned one is $2"
  fi
  mv "$home/download" "$3"
}

print_cache_keys() {
  local code locked
  code=$(pinned revision)
  locked=$code
  if [[ -z $code ]]; then
    code=$(git -C "$1" ls-tree HEAD .cargo Cargo.toml Cargo.lock lab | sha256)
    locked=$({ git -C "$1" ls-tree HEAD .cargo Cargo.toml Cargo.lock && rustc --version; } | sha256)
  fi
  echo "binary-key=fp64-lab-binary-$system-${ImageOS:-}-$code"
  echo "dependencies-key=fp64-lab-dependencies-$system-${ImageOS:-}-$locked"
}

install() {
  local asset="fp64-lab-$system$suffix" release=${RELEASE:-} checksum=${SHA256:-} source
  if [[ -z $release$checksum ]]; then
    release=$(pinned release)
    checksum=$(pinned "$asset")
    [[ -z $release || -n $checksum ]] ||
      fail "the release in $PIN has no binary for $system. Run the job on another machine, or \
delete that file and pin a commit to build: fp64-lab init --source URL --revision COMMIT"
  fi
  source=$(pinned source)
  mkdir -p "$home/bin"
  if [[ -n $release$checksum ]]; then
    [[ -n $release && -n $checksum ]] || fail "$asset needs both a release and its checksum"
    download "${release%/}/$asset" "$checksum" "$home/bin/fp64-lab$suffix"
    chmod +x "$home/bin/fp64-lab$suffix"
  elif [[ -n $source ]]; then
    print_cache_keys "$source" >>"$GITHUB_OUTPUT"
  elif command -v fp64-lab >/dev/null; then
    echo "nothing is pinned, so this job uses $(command -v fp64-lab)"
  else
    fail "$PIN pins no fp64-lab; run 'fp64-lab init --release URL' and commit the file"
  fi
  echo "$home/bin" >>"$GITHUB_PATH"
}

build() {
  local from=(--path "$(pinned source)/lab/cli")
  [[ -z $(pinned revision) ]] || from=(--git "$(pinned source)" --rev "$(pinned revision)" fp64-lab)
  # Without USE_OZONE, ANGLE includes X11's headers, which it does not use.
  export CXXFLAGS="${CXXFLAGS:--O1 -DNDEBUG} -DUSE_OZONE"
  cargo install --locked --root "$home" --target-dir "$home/target" "${from[@]}"
}

# Windows looks beside a program first, so no other DXC on the path can shadow this one.
install_dxc() {
  download "$dxc_url" "$dxc_sha256" "$home/dxc.zip"
  7z e -y "-o$home/bin" "$home/dxc.zip" bin/x64/dxcompiler.dll bin/x64/dxil.dll
}

# Ubuntu's AppArmor lets the image's Chrome start its sandbox, but not the image's Chromium.
prefer_chrome() {
  local chrome
  if [[ -z ${FP64_LAB_CHROMIUM:-} ]] && chrome=$(command -v google-chrome); then
    echo "FP64_LAB_CHROMIUM=$chrome" >>"$GITHUB_ENV"
  fi
}

needs() {
  local list kind what packages=()
  list=$(fp64-lab ci needs -- "$JOB")
  while read -r -u 3 kind what; do
    case "$kind on $RUNNER_OS" in
      "npm on "*) (cd -- "$what" && npm ci --ignore-scripts) ;;
      "apt on Linux") packages+=("$what") ;;
      "dxc on Windows") install_dxc ;;
      "chrome on Linux") prefer_chrome ;;
    esac
  done 3<<<"$list"
  # A self-hosted machine keeps the drivers that its owner gave it.
  if [[ ${#packages[@]} != 0 && ${RUNNER_ENVIRONMENT:-} == github-hosted ]]; then
    sudo apt-get update -qq
    sudo apt-get install -y -qq --no-install-recommends "${packages[@]}"
  fi
}

case "${1:-}" in
  install) install ;;
  build) build ;;
  needs) needs ;;
  *) fail "the step is install, build or needs" ;;
esac
