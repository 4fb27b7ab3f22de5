#!/usr/bin/env bash
# The preset `tool` compares two programs from outside the checkout: installed, and from the CPack
# archive. Usage: tool.sh TOOL_BUILD HOST_BUILD
set -euo pipefail
tool=$(realpath "$1")
host=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$tool" --prefix installed >/dev/null
cpack --config "$tool/CPackConfig.cmake" -B packed >/dev/null
mkdir unpacked
tar -xf packed/parity-*.tar.gz -C unpacked --strip-components=1

for prefix in installed unpacked; do
  $prefix/bin/parity programs "$host/flame_original" "$host/flame_port" --tolerance 1e-12 \
    --max-seconds 0 --json result.json
  $prefix/bin/parity report result.json --html result.html
done
needed=$(readelf --dynamic installed/bin/parity installed/lib*/parity/libparity_trace.so)
if grep -E 'NEEDED.*lib(cu|kokkos|gomp)' <<<"$needed"; then
  echo "the tool must start without CUDA, Kokkos and OpenMP" >&2
  exit 1
fi
