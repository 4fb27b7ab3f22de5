#!/usr/bin/env bash
# Times the tuned kernels on the routes and shapes that the headline cases leave out, and merges the
# rows into one result file.
# Usage: shapes.sh PARITY RESULT.json
set -euo pipefail
parity=$1
result=$2
parts=$(mktemp -d shapes-XXXX)
trap 'rm -rf "$parts"' EXIT

count=100
measure() {
  "$parity" compare "$@" --variant tuned --size full --backend cuda --backend kokkos \
    --max-seconds 0.05 --json "$parts/$((count++)).json" >/dev/null
}

measure fcm/membership-32 --set rows=262145 --sweep clusters=33,513
measure fcm/cluster --set rows=262143 --sweep clusters=15,64 --sweep features=8,16
measure qap/crossover qap/evaluate qap/replace --set islands=256 --set population=1023 --sweep n=12,256
measure qap --set stage=evolve --set islands=4 --set population=32 --sweep n=30,33
measure jagged/many --set min_ticks=0 --set max_ticks=20000 --set skew=16
"$parity" report "$parts"/*.json --json "$result"
