#!/usr/bin/env bash
# Cross-compiles for aarch64 and runs the conformance suite on NEON under qemu-user.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

if [[ $(uname -m) == aarch64 ]]; then
  say "skipped: on this machine the ordinary tests run on NEON"
  exit
fi
need_build_tools
dpkg --print-foreign-architectures | grep -qx arm64 || as_root dpkg --add-architecture arm64
need_packages g++-aarch64-linux-gnu qemu-user {libhwy,libgtest,libgmock,libmpfr}-dev:arm64
configure build/neon -DLOGADDEXP_BUILD_TESTS=ON -DLOGADDEXP_CUDA=OFF \
  -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
compile build/neon log_add_exp_ut
# Just the suites that reach the NEON kernels, since emulated floating point is slow.
EXPECTED_ISA=neon qemu-aarch64 build/neon/tests/ut/log_add_exp_ut \
  --gtest_filter='*_neon:*_scalar:Chains.*:Queues.*:HardCases.*:Stack.*:FloatEnvironment.*:Settings.*'
