#!/usr/bin/env bash
# Builds and runs the aclnn system test.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests test_aclnn_log_add_exp
exec build/tests/st/test_aclnn_log_add_exp
