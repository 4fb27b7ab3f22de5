#!/usr/bin/env bash
# .ci/run, in a copy where everything that it calls is a stub.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/tree/{.ci,scripts,tests/package}
cd "$work/tree"
cp "$source_dir/.ci/run" .ci/
cat >scripts/setup.sh <<'END'
say() { echo "$*" >&2; }
has() { :; }
install_packages() { :; }
set_up_and_build() { :; }
END
export PARITY_DATA_DIR=somewhere

stub() {
  printf '#!/bin/sh\necho "ran %s"\nexit %d\n' "$1" "$2" >"$1"
  chmod +x "$1"
}
for script in .ci/{lint,layers,tidy,unstable} scripts/test.sh tests/package/{tool,recipes,check}.sh; do
  stub "$script" 0
done

# Usage: expect STATUS LAST_LINE STAGE...
expect() {
  local status=0
  output=$(.ci/run "${@:3}" 2>&1) || status=$?
  [[ $status != "$1" || $(tail -n 1 <<<"$output") != *"$2"* ]] || return 0
  echo ".ci/run ${*:3} should end with '$2' and exit $1, but gave $status:"$'\n'"$output" >&2
  exit 1
}

expect 0 "Passed: lint tool host cuda package tidy unstable sanitize (at"
expect 0 "Passed: lint tidy; not asked for: tool host" tidy lint
[[ $output != *"ran scripts/test.sh"* ]]
expect 2 "no stage 'lint tool'; the stages are: lint tool host" lint "lint tool"
[[ $output != *"ran "* ]]
PARITY_DATA_DIR='' expect 0 "SKIPPED: the tests of public files" host

stub .ci/unstable 77
expect 0 "tidy sanitize; SKIPPED: unstable (Kokkos 5)"
expect 0 "Passed: nothing; SKIPPED: unstable" unstable
stub .ci/lint 77
expect 1 "FAILED: lint"
[[ $output != *"ran .ci/layers"* ]]
