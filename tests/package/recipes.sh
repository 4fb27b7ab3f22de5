#!/usr/bin/env bash
# Runs the recipes for whole programs, as docs/ci.md has them, on right, wrong and slow ports.
# Usage: recipes.sh TOOL_BUILD HOST_BUILD
set -euo pipefail
page=$(realpath "$(dirname "$0")/../../docs/ci.md")
tool=$(realpath "$1")
host=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Usage: write_script FILE LINE
write_script() {
  printf '#!/bin/sh\n%s\n' "$2" >"$1"
  chmod +x "$1"
}

mkdir bin
write_script bin/srun 'exec "$@"'
export PATH=$work/bin:$tool:$PATH OMP_NUM_THREADS=1
echo '--cells 96 --steps 20' >input.deck

# Usage: expect RECIPE STATUS WORDS A B
expect() {
  local status=0
  sed -n "/^<!-- recipe $1 -->\$/,/^\`\`\`\$/p" "$page" | sed '1,2d;$d' >recipe.sh
  write_script app_cuda "exec '$host'/$4 \$(cat \"\$1\")"
  write_script app_kokkos "exec '$host'/$5 \$(cat \"\$1\")"
  rm -f parity.*
  sh recipe.sh >printed.txt 2>&1 </dev/null || status=$?
  if ((status != $2)) || ! grep -qF "$3" parity.xml || ! grep -qF "$3" parity.html; then
    cat printed.txt >&2
    echo "the recipe $1 gave exit $status for '$5'; expected $2, and '$3' in its files" >&2
    exit 1
  fi
}

# The slow port as A, so that B passes the gate by far on a busy machine too.
expect one-node 0 'differ by rounding alone' 'flame_port --slow' flame_original
expect one-node 1 'confirmed in lockstep, is conduct' flame_original 'flame_port --mistake constant'
expect one-node 3 'That fails the gate' flame_original 'flame_port --slow'
expect several-nodes 0 'agree within the tolerance' flame_original flame_port
expect several-nodes 1 'The programs differ' flame_original 'flame_port --mistake constant'
