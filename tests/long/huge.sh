#!/usr/bin/env bash
# An output of more than 2^31 elements through aclnn, on the CPU and on the simulator. Needs 5 GB.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests huge_output
for device in cpu ascend-sim; do LOGADDEXP_DEVICE=$device build/tests/huge_output; done
