#!/usr/bin/env bash
# Builds and runs the aclnn system test, on the device that the argument or $LOGADDEXP_DEVICE
# names. Otherwise it uses the NPU if there is one, and else the CPU.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh
source tools/cann.sh

[[ $# -le 1 && ${1:-} != -* ]] || fail "usage: tests/st/run.sh [cpu|ascend-sim|npu]"
choose_device "$@"

if [[ $LOGADDEXP_DEVICE == npu ]]; then
  need_npu
  has_builtins || fail "the test copies and casts inputs, so it needs $builtins_needed"
  has_mpfr() { "${CXX:-c++}" -E -x c++ -include mpfr.h /dev/null &>/dev/null; }
  has_mpfr || need_packages libmpfr-dev
  has_mpfr || fail "the test needs MPFR's headers: libmpfr-dev, or mpfr-devel on RPM systems"
  mkdir -p build/npu
  report=$PWD/build/npu/report.txt
  trap 'echo "exit status $?" >>"$report"; say "all of this is in $report"' EXIT
  {
    print_versions
    build_for_npu build/npu/test_aclnn_log_add_exp \
      tests/st/test_aclnn_log_add_exp.cpp tests/support/reference.cpp -Itests -lmpfr
    build/npu/test_aclnn_log_add_exp
  } 2>&1 | tee "$report"
  exit
fi
build_with_tests test_aclnn_log_add_exp
exec build/tests/st/test_aclnn_log_add_exp
