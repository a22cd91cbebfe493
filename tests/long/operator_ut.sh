#!/usr/bin/env bash
# The commands that docs/ascend.md gives for the Ascend operator's unit tests, in a fresh folder.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

need_build_tools
need_test_tools
rm -rf tests/ut/build
cd tests/ut
mkdir -p build && cd build
cmake .. -DCMAKE_BUILD_TYPE=Debug
make -j4
./log_add_exp_ut --gtest_brief=1
cases=$(./log_add_exp_ut --gtest_list_tests | grep -c '^  ')
((cases >= 40)) || fail "there are $cases cases, and 40 are required"
