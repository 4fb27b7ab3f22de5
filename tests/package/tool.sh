#!/usr/bin/env bash
# The preset `tool` compares two programs from outside the checkout: installed, from the CPack
# archive, and built from a git URL of the last commit. Usage: tool.sh TOOL_BUILD HOST_BUILD
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
tool=$(realpath "$1")
host=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$tool" --prefix installed >/dev/null
cpack --config "$tool/CPackConfig.cmake" -B packed >/dev/null
mkdir unpacked
tar -xf packed/parity-*.tar.gz -C unpacked --strip-components=1

git clone --quiet "file://$source_dir" clone
cmake -S clone --preset tool >/dev/null
CCACHE_BASEDIR=$work/clone cmake --build clone/build/tool --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
cmake --install clone/build/tool --prefix cloned >/dev/null
rm -rf clone

for prefix in installed unpacked cloned; do
  compare=("$prefix/bin/parity" programs --tolerance 1e-12 --max-seconds 0 "$host/flame_original")
  "${compare[@]}" "$host/flame_port" --json result.json
  $prefix/bin/parity report result.json --html result.html
  status=0
  "${compare[@]}" "$host/flame_port --mistake constant" >/dev/null || status=$?
  if ((status != 1)); then
    echo "the $prefix tool gave exit $status for a wrong port" >&2
    exit 1
  fi
done
needed=$(readelf --dynamic installed/bin/parity installed/lib*/parity/libparity_trace.so)
if grep -E 'NEEDED.*lib(cu|kokkos|gomp)' <<<"$needed"; then
  echo "the tool must start without CUDA, Kokkos and OpenMP" >&2
  exit 1
fi
