#!/usr/bin/env bash
# Sets up what is missing, builds, and runs every test. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

set_up_and_build all
# Teams of three may outnumber the cores, and then waiting threads must not spin.
export OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}
exec ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
