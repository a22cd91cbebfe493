#!/usr/bin/env bash
# Builds the project, then runs the aclnn system test.
set -euo pipefail

cd "$(dirname "${BASH_SOURCE[0]}")/../.."
bash build.sh
exec build/tests/st/test_aclnn_log_add_exp
