#!/usr/bin/env bash
# Fuzzes each parser for SECONDS with libFuzzer, under ASan and UBSan. Needs Clang and its runtimes.
# Corpora, logs and failing inputs are kept in build/fuzz, or in PARITY_FUZZ_DIR.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: scripts/fuzz.sh SECONDS [PARSER...]" >&2
  exit 2
fi
seconds=$1
shift
parsers=("$@")
[[ $# -gt 0 ]] || parsers=(stencil fcm jagged particles qap factor npy npz record trace)
out=${PARITY_FUZZ_DIR:-build/fuzz}
if ! compiler=$(command -v "${CLANGXX:-clang++}" || command -v clang++-14); then
  echo "fuzzing needs clang++; install clang and libclang-rt-dev, or set CLANGXX" >&2
  exit 2
fi
make -s -f tests/fuzz/Makefile OUT="$out" CXX="$compiler"

status=0
TIMEFORMAT='%0U + %0S CPU seconds'
for parser in "${parsers[@]}"; do
  seeds=tests/fuzz/seeds/$parser
  case $parser in stencil | fcm | jagged) seeds=tests/fuzz/seeds/table ;; esac
  longest=4096
  [[ $parser != trace ]] || longest=32768
  log=$out/$parser.log
  mkdir -p "$out/corpus/$parser"
  if { time PARITY_FUZZ=$parser "$out/fuzz" -max_total_time="$seconds" -max_len="$longest" -timeout=60 \
    -malloc_limit_mb=1024 -print_final_stats=1 -artifact_prefix="$out/$parser-" \
    "$out/corpus/$parser" "$seeds"; } 2>"$log"; then
    runs=$(awk '/number_of_executed_units/ { print $2 }' "$log")
    echo "$parser: no fault in $runs runs, $(tail -n 1 "$log")"
  else
    echo "$parser: FAILED after $(tail -n 1 "$log"); see $log"
    status=1
  fi
done
exit "$status"
