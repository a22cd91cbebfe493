#!/usr/bin/env bash
# The unit tests with Clang and the current Highway, under the address and undefined-behaviour
# sanitizers; then those with threads under the thread sanitizer.
#
# That Highway comes from conda-forge where there is micromamba, and otherwise CMake downloads it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

need_build_tools
need_test_tools
need_packages clang libclang-rt-dev git
if command -v micromamba >/dev/null; then
  prefix=$PWD/build/highway
  [[ -d $prefix ]] || micromamba create -qy -p "$prefix" -c conda-forge libhwy=1.4.0
  highway=-DCMAKE_PREFIX_PATH=$prefix
else
  highway=-DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON
fi

# sanitize <folder> <sanitizers> <test filter>
sanitize() {
  configure "$1" -DLOGADDEXP_BUILD_TESTS=ON -DLOGADDEXP_CUDA=OFF -DCMAKE_CXX_COMPILER=clang++ \
    "$highway" -DCMAKE_CXX_FLAGS_RELEASE="-O1 -fsanitize=$2 -fno-sanitize-recover=all"
  compile "$1" log_add_exp_ut
  "$1/tests/ut/log_add_exp_ut" --gtest_brief=1 --gtest_filter="$3"
}

# Sanitizers reserve more address space than the starvation tests allow, and enlarge stack frames.
ASAN_OPTIONS=allocator_may_return_null=1 \
  sanitize build/address address,undefined '-*Starved*:Stack*'
TSAN_OPTIONS=die_after_fork=0 sanitize build/thread thread '*Thread*:*Forked*-*Starved*:*_cuda*:*_ascend'
