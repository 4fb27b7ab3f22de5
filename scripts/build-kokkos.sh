#!/usr/bin/env bash
# Builds the distribution's own Kokkos source package, with OpenMP and optionally CUDA.
# Usage: build-kokkos.sh PREFIX DOWNLOAD_DIR [COMPUTE_CAPABILITY]
set -euo pipefail

prefix=$1
downloads=$2
capability=${3:-}

fail() {
  echo "parity: $*" >&2
  exit 2
}

# A temporary deb-src list, so that the system's apt settings stay as they are.
download_source_package() {
  local apt_dir=$downloads/apt package
  mkdir -p "$apt_dir/lists/partial" "$apt_dir/parts"
  if [[ -f /etc/apt/sources.list ]]; then
    sed -n 's/^deb /deb-src /p' /etc/apt/sources.list >"$apt_dir/parts/system.list"
  fi
  for list in /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
    [[ -f $list ]] || continue
    sed 's/^Types:.*/Types: deb-src/' "$list" >"$apt_dir/parts/${list##*/}"
  done
  local options=(-qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$apt_dir/parts"
    -o "Dir::State::Lists=$apt_dir/lists" -o "Dir::Cache=$apt_dir/cache"
    -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update || echo "parity: some source lists could not be read" >&2
  for package in kokkos trilinos; do
    if (cd "$apt_dir" && apt-get "${options[@]}" source --only-source --download-only "$package" 2>apt.log); then
      return
    fi
  done
  cat "$apt_dir/apt.log" >&2
  fail "apt offers no source package kokkos or trilinos; set Kokkos_ROOT to an install of your own"
}

unpack_kokkos() {
  local archives=("$downloads"/apt/*.orig.tar.*[zZ2]) unpacked=$downloads/unpacking
  mkdir -p "$unpacked"
  if [[ ${archives[0]##*/} == trilinos* ]]; then
    tar -xf "${archives[0]}" -C "$unpacked" --strip-components=3 --wildcards \
      --no-wildcards-match-slash '*/packages/kokkos'
  else
    tar -xf "${archives[0]}" -C "$unpacked" --strip-components=1
  fi
  mv "$unpacked" "$downloads/kokkos"
  rm -rf "$downloads/apt"
}

architecture_name() {
  sed -nE "s/^check_cuda_arch\(([A-Z0-9]+) +sm_$capability\)/\1/Ip" "$source/cmake/kokkos_arch.cmake"
}

# Kokkos 3.4 predates cards newer than 8.6, and CUDA 12 and 13.
patch_kokkos_3() {
  local cuda=$source/core/src/Cuda
  if [[ -z $(architecture_name) ]]; then
    sed -i -e "/^KOKKOS_ARCH_OPTION(AMPERE86/a KOKKOS_ARCH_OPTION(NVIDIA$capability GPU \"NVIDIA CC $capability\")" \
      -e "/^CHECK_CUDA_ARCH(AMPERE86/a CHECK_CUDA_ARCH(NVIDIA$capability sm_$capability)" \
      "$source/cmake/kokkos_arch.cmake"
    sed -i "s/case 86: return 8;/case $capability:\n      &/" "$cuda/Kokkos_Cuda_BlockSize_Deduction.hpp"
  fi
  sed -i "s/^default_arch=.*/default_arch=\"sm_$capability\"/" "$source/bin/nvcc_wrapper"
  sed -i '0,/^#ifdef KOKKOS_ENABLE_CUDA/s//#if 0/' "$cuda/Kokkos_Cuda_Half.hpp"
  # Without a driver there is only its stub, which a newer CMake records under another property.
  sed -i '/GET_TARGET_PROPERTY(TPL_LIBRARY .* IMPORTED_LOCATION)/{p;s/.*/IF(NOT TPL_LIBRARY)\n&\nENDIF()/;s/LOCATION/IMPLIB/}' \
    "$source/cmake/kokkos_functions.cmake"
  # A newer CMake lists two include folders for CUDA 13, which Kokkos exports as one broken path.
  # nvcc finds the second by itself.
  sed -i '/GET_TARGET_PROPERTY(TPL_INCLUDES /a LIST(GET TPL_INCLUDES 0 TPL_INCLUDES)' "$source/cmake/kokkos_functions.cmake"
  if (($(nvcc --version | sed -nE 's/.*release ([0-9]+).*/\1/p') >= 13)); then
    sed -i 's/\(cudaMemPrefetchAsync(ptr, bytes,\) space.cuda_device(),/\1 cudaMemLocation{cudaMemLocationTypeDevice, space.cuda_device()}, 0,/' \
      "$cuda/Kokkos_CudaSpace.cpp"
  fi
}

# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"
[[ -z $capability ]] || require_nvcc

if [[ ! -d $downloads/kokkos ]]; then
  command -v apt-get >/dev/null ||
    fail "no Kokkos was found, and this system has no apt; set Kokkos_ROOT to an install of your own"
  echo "parity: downloading the distribution's Kokkos source package" >&2
  download_source_package
  unpack_kokkos
fi

work=$prefix-work
source=$work/source
rm -rf "$work"
mkdir -p "$work"
cp -r "$downloads/kokkos" "$source"
version=$(sed -nE 's/^set\(Kokkos_VERSION_(MAJOR|MINOR|PATCH) ([0-9]+)\)/\2/Ip' "$source/CMakeLists.txt" | paste -sd.)
echo "parity: building the distribution's Kokkos $version; set Kokkos_ROOT to use a newer one" >&2

options=(-DCMAKE_BUILD_TYPE=Release "-DCMAKE_INSTALL_PREFIX=$prefix" -DKokkos_ENABLE_OPENMP=ON
  -DKokkos_ENABLE_SERIAL=ON -DCMAKE_POSITION_INDEPENDENT_CODE=ON
  "-DCMAKE_CXX_STANDARD=$((${version%%.*} >= 5 ? 20 : 17))")
if [[ $version == 3.* ]]; then
  # Kokkos 3.4 counts on an include that GCC 13's headers no longer make for it.
  sed -i '1i #include <cstdint>' "$source/core/src/impl/Kokkos_MemoryPool.cpp"
  # Nearly all of its build goes on reading the same headers for each file, so files are joined.
  # Two names must then be written in full.
  sed -i 's/<< Impl::human_memory_size/<< Kokkos::Impl::human_memory_size/' "$source/core/src/impl/Kokkos_Error.cpp"
  sed -i 's/\([( ]\)Experimental::RawMemory/\1Kokkos::Experimental::RawMemory/' "$source/core/src/impl/Kokkos_HostSpace.cpp"
  options+=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=12)
fi
if [[ -n $capability ]]; then
  if [[ $version == 3.* ]]; then
    patch_kokkos_3
    options+=(-DKokkos_ENABLE_CUDA_LDG_INTRINSIC=ON)
  fi
  architecture=$(architecture_name)
  [[ -n $architecture ]] ||
    fail "Kokkos $version does not know compute capability $capability; set Kokkos_ROOT to a newer one"
  options+=(-DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_CUDA_LAMBDA=ON "-DKokkos_ARCH_$architecture=ON")
fi

if ! { cmake -S "$source" -B "$work/build" "${options[@]}" &&
  cmake --build "$work/build" --parallel "$(nproc)" --target install; } >"$work/log" 2>&1; then
  tail -n 40 "$work/log" >&2
  fail "building Kokkos failed; the whole log is $work/log"
fi
rm -rf "$work"
