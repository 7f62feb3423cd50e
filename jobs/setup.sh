#!/usr/bin/env bash
# Shared by jobs/quickstart and jobs/test, which source it from the project's root.

build_packages=(
  g++ cmake ninja-build pkg-config
  libopenmpi-dev openmpi-bin libhwy-dev libopenblas-openmp-dev libscalapack-openmpi-dev
  libboost-iostreams-dev libboost-program-options-dev libfmt-dev nlohmann-json3-dev
  libxxhash-dev libzstd-dev zlib1g-dev
)

# install_packages [PACKAGE...]: installs what is missing of these and of the build's packages, or
# says what to load instead.
install_packages() {
  local package missing=() as_root=()
  for package in "${build_packages[@]}" "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  if ! command -v apt-get >/dev/null || ! "${as_root[@]}" true 2>/dev/null; then
    cat >&2 <<END
Cannot install packages here. Load or install the equivalents of these Debian packages, if the
build does not find them (on a cluster, try 'module avail'):
  ${missing[*]}
END
    return 0
  fi
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

# build PRESET [CMAKE OPTION...]
build() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING "$@" >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)"
}
