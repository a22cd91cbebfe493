#!/usr/bin/env bash
# usage: tests/long/avx512.sh [step]
# Checks the AVX-512 kernels under an emulator: the shorter unit tests, then the 16-bit results for
# every y and every step-th x against AVX2's. Step 1 is every pair, which takes hours.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh
source tools/bochs.sh

if [[ $(uname -m) != x86_64 ]]; then
  say "skipped: the emulated machine runs this one's programs, which are not x86-64"
  exit
elif grep -qw avx512bw /proc/cpuinfo; then
  say "skipped: on this machine the other tests run on AVX-512"
  exit
fi
step=${1:-1021}
[[ $step =~ ^[1-9][0-9]*$ ]] || fail "the step is a positive whole number, not $step"
work=$PWD/build/avx512

need_build_tools
need_test_tools
configure "$work" -DLOGADDEXP_BUILD_TESTS=ON -DLOGADDEXP_CUDA=OFF
compile "$work" log_add_exp_ut digest

tests=$work/tests/ut/log_add_exp_ut
filter='Settings.IsaIsTheExpectedOne:*_avx512:Queues.*:HardCases.*'
filter+='-Values.Sampled*:*Large*:*LongSums*:Overlap.Random*:Derivatives.Random*'
# Bochs rounds ties away from zero in converting to float16. Only gradients can tell.
filter+=':Derivatives.*_float16_*'
# Its float64 fused multiply-add gives 0 for a product's rounding error when that is very small.
filter+=':*float64*'
on_skylake "$work/machine" "EXPECTED_ISA=avx512 '$tests' --gtest_color=no --gtest_filter='$filter'" \
  "$tests" "$PWD/tests/data/cases.csv"

digest=$work/tests/digest
expected=$("$digest" "$step" | sed 's/[^ ]*$/avx512/')
actual=$(on_skylake "$work/machine" "'$digest' $step" "$digest" | tr -d '\r' | grep float16)
diff <(echo "$expected") <(echo "$actual") || fail "AVX-512 gives other results"
echo "$actual"
