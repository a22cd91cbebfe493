#!/usr/bin/env bash
# Ten minutes of the random layout and overlap test, with a new seed each round.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests log_add_exp_ut
for ((end = SECONDS + 600; SECONDS < end; )); do
  FUZZ_SEED=$RANDOM$RANDOM build/tests/ut/log_add_exp_ut --gtest_filter='Fuzz*' --gtest_brief=1 \
    >build/fuzz.log || fail "$(cat build/fuzz.log)"
  rounds=$((${rounds:-0} + 1))
done
say "$rounds rounds passed"
