#!/usr/bin/env bash
# The report that the README quotes is what the program prints. Usage: readme.sh PARITY
set -euo pipefail
cd "$(dirname "$0")/../.."
printed=$("$1" report docs/results/programs/cloverleaf.json)
# shellcheck disable=SC2016 # the backticks are Markdown's
quoted=$(sed -n -e 's/^> //p' -e '/^```text$/,/^```$/{/^```/!p}' README.md)
[[ -n $quoted ]]
if grep -vxFf <(echo "$printed") <<<"$quoted"; then
  echo "the lines above are in README.md, but not in the report" >&2
  exit 1
fi
