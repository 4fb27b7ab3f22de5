#!/usr/bin/env bash
# Sets up what is missing, builds, and runs `parity ARGS` (default: compare).
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# These commands need neither Kokkos nor the scenarios.
case ${1:-} in programs | trace | diff | report) PARITY_PRESET=tool ;; esac
set_up_and_build parity
exec "$build/parity" "${@:-compare}"
