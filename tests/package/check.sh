#!/usr/bin/env bash
# Uses Parity as its users do, from outside the checkout: installed, from the CPack archive, and
# through FetchContent. Usage: check.sh HOST_BUILD [CUDA_BUILD]
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
host=$(realpath "$1")
cuda=${2:+$(realpath "$2")}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$source_dir/examples/own_pair" example

# Usage: build_example FOLDER PARITY_BUILD CMAKE_OPTION...
build_example() {
  local kokkos
  kokkos=$(sed -n 's|^Kokkos_DIR:PATH=||p' "$2/CMakeCache.txt")
  cmake -S example -B "$1" "-DKokkos_DIR=$kokkos" "${@:3}" >/dev/null
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${target:-all}"
}

cmake --install "$host" --prefix installed >/dev/null
installed/bin/parity compare stencil
build_example against-installed "$host" "-DCMAKE_PREFIX_PATH=$work/installed"
against-installed/own_pair compare --sweep rows=1,100 --json pair.json
against-installed/own_pair run cool --set rows=3 --out dump
against-installed/own_pair check cool --input dump/inputs
against-installed/own_pair_test
against-installed/own_pair programs "$host/flame_original" "$host/flame_port" --tolerance 1e-12 --max-seconds 0
grep -q '"case": "cool/default"' pair.json
# Two ports of one class, each with its own memory. Each must have kept its own symbols.
chain=against-installed/chain/chain
$chain check --strict
$chain compare --baseline wrapped --max-ratio 100 --strict --set n=1000 | grep "flat's time over wrapped's"
[[ $(nm -C $chain | grep -c ' t Chain::kick()$') == 2 ]]

cpack --config "$host/CPackConfig.cmake" -B packed >/dev/null
mkdir unpacked
tar -xf packed/parity-*.tar.gz -C unpacked --strip-components=1
unpacked/bin/parity compare stencil
unpacked/bin/parity programs "$host/flame_original" "$host/flame_port" --tolerance 1e-12
diff <(cd installed && find . | sort) <(cd unpacked && find . | sort)

target=own_pair build_example fetched "$host" "-DPARITY_GIT_URL=file://$source_dir" \
  "-DPARITY_GIT_TAG=$(git -C "$source_dir" rev-parse HEAD)"
fetched/own_pair check
fetched/own_pair programs "$host/flame_original" "$host/flame_port" --tolerance 1e-12 --max-seconds 0
if find fetched -name 'libparity_*' ! -name 'libparity_harness.*' ! -name libparity_trace.so | grep .; then
  echo "FetchContent built more than the harness and its tracing library" >&2
  exit 1
fi

if [[ -n $cuda ]]; then
  cmake --install "$cuda" --prefix installed-cuda >/dev/null
  build_example against-cuda "$cuda" "-DCMAKE_PREFIX_PATH=$work/installed-cuda" -DCMAKE_CUDA_ARCHITECTURES=90
  if readelf --dynamic installed-cuda/bin/parity | grep libcudart; then
    echo "parity must need no more of CUDA than the driver" >&2
    exit 1
  fi
fi
