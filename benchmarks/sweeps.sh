#!/usr/bin/env bash
# Times the tuned kernels away from the headline sizes, and merges the rows into one result file.
# Usage: sweeps.sh PARITY sizes|shapes RESULT.json
set -euo pipefail
parity=$1
parts=$(mktemp -d sweep-XXXX)
trap 'rm -rf "$parts"' EXIT

count=100
measure() {
  "$parity" compare "$@" --variant tuned --size full --backend cuda --backend kokkos \
    --max-seconds 0.1 --json "$parts/$((count++)).json" >/dev/null
}

# Steps of ten, up to a tenth of the headline's work.
sizes() {
  measure particles/neighbours --sweep n=200,2000,20000,200000
  # Primes, so that the whole search runs.
  measure factor --sweep n=1844674403111,184467440307659,18446744030759881,184467440307598841
  measure qap --sweep islands=1,10,102
  measure stencil --sweep n=26843,268435,2684354,26843545
  measure fcm/membership-32 --sweep rows=838,8388,83886,838860
  measure fcm/cluster --sweep rows=419,4194,41943,419430
  measure jagged/many --sweep rows=10,32,102,324
}

# Awkward shapes, each large enough to fill the card.
shapes() {
  measure stencil --sweep n=67108863,67108865
  local clusters
  for clusters in 2 5 31 33 100 513 1024; do
    measure fcm/membership-32 --set "clusters=$clusters" --set "rows=$(((1 << 26) / clusters + 1))"
  done
  measure fcm/cluster --set rows=1048575 --sweep clusters=2,15,17,64
  measure fcm/cluster --set rows=65537 --sweep clusters=256,1024
  measure qap/crossover qap/replace --set islands=4096 --set population=1023 --sweep n=12,33
  measure qap/crossover qap/replace --set islands=1024 --set population=1023 --sweep n=99,101,256
  measure qap/evaluate --set islands=256 --set population=1023 --sweep n=12,17,33,99,101,256
  # With 256 islands, the launch is much of the shortest rows' time.
  measure qap/evaluate --set islands=4096 --set population=1023 --sweep n=12,17
  measure particles/cell --set cells=32,32,16 --set least=1 --sweep most=129,255
  measure particles/cell --set cells=32,32,16 --set crowd=2000
  measure particles/neighbours --set n=1000001 --sweep density=0.4,1.2
  measure jagged/many --sweep rows=1023,1025
  measure jagged/many --set min_ticks=0 --set max_ticks=20000 --set skew=16
}

case $2 in
  sizes | shapes) "$2" ;;
  *) echo "usage: sweeps.sh PARITY sizes|shapes RESULT.json" >&2 && exit 2 ;;
esac
"$parity" report "$parts"/*.json --json "$3"
