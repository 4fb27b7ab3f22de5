# shellcheck shell=bash
# Sourced by run.sh and test.sh: installs what is missing, configures and builds.
# PARITY_PRESET overrides the choice between the cuda and host presets.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# What the preset `tool` needs, and then what the others do.
tool_packages=(g++ cmake make libcli11-dev libfmt-dev nlohmann-json3-dev libxxhash-dev libminizip-dev
  zlib1g-dev libkainjow-mustache-dev libutfcpp-dev)
all_packages=("${tool_packages[@]}" ninja-build git librandom123-dev libhowardhinnant-date-dev libcsv-dev
  libgtest-dev libgmock-dev)

say() { echo "parity: $*" >&2; }

has() { command -v "$1" >/dev/null; }

install_packages() {
  local package installed missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! has sudo; then
      say "these packages are missing, and there is no sudo: ${missing[*]}"
      say "docs/building.md has a route without root"
      exit 2
    fi
    sudo=(sudo)
  fi
  say "installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq >&2 || say "some package lists could not be updated"
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Saves building Kokkos from source, where the distribution has a binary package.
provide_packaged_kokkos() {
  [[ -z ${Kokkos_ROOT:-} && ($preset == host || $preset == sanitize) ]] || return 0
  ((EUID == 0)) || has sudo || return 0
  [[ $(LC_ALL=C apt-cache policy libkokkos-dev) == *"Candidate: "[0-9]* ]] || return 0
  install_packages libkokkos-dev
}

provide_dependencies() {
  local packages=("${all_packages[@]}")
  [[ $preset != tool ]] || packages=("${tool_packages[@]}")
  # Whoever sets CMAKE_PREFIX_PATH brings the libraries; CMake lists any that are missing.
  if has apt-get && has dpkg-query && [[ -z ${CMAKE_PREFIX_PATH:-} ]]; then
    install_packages "${packages[@]}"
    provide_packaged_kokkos
    return
  fi
  local tool missing=()
  for tool in "${CXX:-c++}" cmake make; do has "$tool" || missing+=("$tool"); done
  if ((${#missing[@]} > 0)); then
    say "missing programs: ${missing[*]}"
    say "all that is needed, by its Debian names: ${packages[*]}"
    exit 2
  fi
}

# A toolkit is never installed for the user: it is gigabytes, the distribution's can be too old, and
# its packages can bring a libcuda that does not match the driver.
require_nvcc() {
  local release
  release=$(nvcc --version 2>/dev/null | sed -nE 's/.*release ([0-9.]+).*/\1/p' || true)
  [[ -z $release ]] || ((${release%%.*} < 12)) || return 0
  say "a GPU build needs nvcc 12 or newer on PATH, and ${release:+this one is }${release:-there is none}"
  say "install NVIDIA's CUDA Toolkit, or conda-forge's (see docs/building.md), in a version that the" \
    "driver supports; or set PARITY_PRESET=host"
  exit 2
}

choose_preset() {
  has nvcc || PATH=$PATH:/usr/local/cuda/bin
  preset=${PARITY_PRESET:-host}
  if [[ -z ${PARITY_PRESET:-} && $(nvidia-smi -L 2>/dev/null) =~ GPU\ [0-9] ]]; then preset=cuda; fi
  if [[ $preset == cuda || $preset == fast-math ]]; then require_nvcc; fi
}

# Sets `preset` and `build`, and builds the given CMake targets.
set_up_and_build() {
  choose_preset
  provide_dependencies
  build=$root/build/$preset
  local choice="Kokkos_ROOT=${Kokkos_ROOT:-}"
  [[ $preset != tool ]] || choice="nvcc=$(command -v nvcc || true) CUDAToolkit_ROOT=${CUDAToolkit_ROOT:-}"
  if [[ $(cat "$build/configured-with" 2>/dev/null) != "$choice" ]]; then
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
    if has ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    # shellcheck disable=SC2086 # the options are meant to be split into words
    cmake -S "$root" --preset "$preset" ${PARITY_CMAKE_OPTIONS:-} >&2 || exit 2
    echo "$choice" >"$build/configured-with"
  fi
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2 || exit 2
}
