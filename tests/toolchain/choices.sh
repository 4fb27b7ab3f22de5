#!/usr/bin/env bash
# What set-up and CMake make of toolchains that this machine lacks, from stand-ins for them.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset Kokkos_ROOT PARITY_PRESET CMAKE_PREFIX_PATH

# Usage: expect STATUS WORDS COMMAND...; the words must be on one line.
expect() {
  local status=0
  "${@:3}" >output 2>&1 || status=$?
  if ((status != $1)) || ! grep -qE -- "$2" output; then
    echo "wanted exit $1 and '$2' from '${*:3}', but it gave exit $status and:" >&2
    cat output >&2
    exit 1
  fi
}

stand_in() {
  printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
  chmod +x "bin/$1"
}

mkdir bin
stand_in nvidia-smi 'echo "GPU 0: NVIDIA H100"'
for program in apt-get apt-cache dpkg-query sudo cmake; do stand_in $program "touch '$work/went-on'; exit 1"; done
stand_in nvcc 'exit 127'
expect 2 'nvcc 12 or newer on PATH, and there is none' env "PATH=$work/bin:$PATH" "$source_dir/scripts/run.sh"
stand_in nvcc 'echo "Cuda compilation tools, release 11.8, V11.8.89"'
expect 2 'nvcc 12 or newer on PATH, and this one is 11.8' env "PATH=$work/bin:$PATH" "$source_dir/scripts/run.sh"
if [[ -e went-on ]]; then
  echo "set-up went on to install or to build, though it had no nvcc that could work" >&2
  exit 1
fi

mkdir project kokkos
cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.21)
project(choice NONE)
include("$source_dir/cmake/Kokkos.cmake")
message(STATUS "chose \${parity_kokkos_compiler} for \${CMAKE_CUDA_ARCHITECTURES}")
END
echo 'set(PACKAGE_VERSION 4.7.1)' >kokkos/KokkosConfigVersion.cmake

# Usage: configure PARITY_CUDA DEVICES COMPILER LANGUAGE [COMPILE_OPTIONS [KOKKOS_OPTIONS]]
configure() {
  cat >kokkos/KokkosConfig.cmake <<END
set(Kokkos_DEVICES $2)
set(Kokkos_CXX_COMPILER_ID $3)
set(Kokkos_COMPILE_LANGUAGE $4)
set(Kokkos_OPTIONS ${6:-})
set(Kokkos_CUDA_ARCHITECTURES 89)
add_library(Kokkos::kokkoscore INTERFACE IMPORTED)
target_compile_options(Kokkos::kokkoscore INTERFACE ${5:-})
END
  rm -rf build
  cmake -S project -B build "-DKokkos_ROOT=$work/kokkos" "-DPARITY_CUDA=$1"
}

expect 1 'NVIDIA GPUs and on hosts.*built for HIP: name' configure OFF 'HIP;SERIAL' HIPCC CXX
expect 1 'NVIDIA GPUs and on hosts.*built for SYCL: name' configure ON 'OPENMP;SYCL' IntelLLVM CXX
expect 1 'compiles CUDA with NVHPC: name' configure ON CUDA NVHPC CXX
expect 0 'chose host' configure OFF OPENMP Clang CXX
expect 0 'chose nvcc_wrapper for 80' configure ON CUDA NVIDIA CXX -arch=sm_80
expect 0 'chose clang for 86' configure ON CUDA Clang CXX --cuda-gpu-arch=sm_86
expect 0 'chose cuda_language for 89' configure ON CUDA NVIDIA CUDA

echo 'set(PACKAGE_VERSION 3.4.1)' >kokkos/KokkosConfigVersion.cmake
expect 1 'no CUDA lambdas: name.*Kokkos_ENABLE_CUDA_LAMBDA=ON' configure ON CUDA NVIDIA CXX -arch=sm_80
expect 0 'chose nvcc_wrapper for 80' configure ON CUDA NVIDIA CXX -arch=sm_80 CUDA_LAMBDA
