#!/usr/bin/env bash
# Ten minutes of the random layout and overlap tests, with a new seed each round.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests log_add_exp_ut
for ((end = SECONDS + 600; SECONDS < end; )); do
  seed=$RANDOM$RANDOM
  FUZZ_SEED=$seed build/tests/ut/log_add_exp_ut --gtest_brief=1 \
    --gtest_filter='Layouts.Random*:Overlap.Random*:Derivatives.Random*:Rows.*:Products.*:Softmax.*:Tokens.*:CudaAgreement.*' >build/fuzz.log ||
    fail "with FUZZ_SEED=$seed: $(cat build/fuzz.log)"
  rounds=$((${rounds:-0} + 1))
done
say "$rounds rounds passed"
