#!/usr/bin/env bash
# Sets up what is missing, builds, and runs `parity ARGS` (default: compare).
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

set_up_and_build parity
exec "$build/parity" "${@:-compare}"
