#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
source tools/setup.sh
source tools/cann.sh

usage() {
  cat <<'TEXT'
usage: bash build.sh [option]

  (none)       build the Ascend package if CANN is here, then the libraries
  --package    build only the Ascend package, build/custom_opp_<os>_<arch>.run
  --libraries  build only the libraries and examples, into build/
  --example    build the libraries without CUDA, then run the aclnn example
  --test       build the libraries, then run the tests
  --test-long  run the slow checks

The Ascend package needs no network. All else installs the Debian packages that it needs, and Python
packages into build/venv.
TEXT
}

build() {
  need_build_tools
  configure build -DLOGADDEXP_BUILD_TESTS=OFF -DLOGADDEXP_BUILD_PYTHON=OFF
  compile build
}

run_tests() {
  build_with_tests all
  build_python
  need_packages sollya
  need_python test torch
  say "checking that the constants are what their generator writes"
  python tools/generate_constants.py --check
  say "running the tests"
  ctest --test-dir build --output-on-failure --parallel "$(nproc)"
  say "running the Python tests"
  pytest -q --numprocesses "$(nproc)" --maxprocesses 4 --dist loadfile
}

run_long_tests() {
  local script
  for script in tests/long/*.sh; do
    say "$script"
    bash "$script"
  done
}

(($# <= 1)) || fail "give one option at most, not: $*"
case ${1:-} in
  "")
    if find_cann; then
      build_package
      # A machine with CANN may have no network, or no C++20. The package needs neither.
      bash build.sh --libraries || say "the CPU libraries could not be built: see the error above"
      say "the Ascend package is ready:" build/custom_opp_*.run
    else
      build
      say "left out the Ascend package. $why_no_cann"
    fi
    ;;
  --libraries) build ;;
  --package)
    need_cann
    build_package
    ;;
  --example)
    # The example runs on the CPU. A folder of its own leaves build/ free to have CUDA.
    need_build_tools
    configure build/without_cuda -DLOGADDEXP_CUDA=OFF
    compile build/without_cuda aclnn_example
    say "running build/without_cuda/examples/aclnn_example"
    build/without_cuda/examples/aclnn_example
    ;;
  --test) run_tests ;;
  --test-long) run_long_tests ;;
  -h | --help) usage ;;
  *)
    usage >&2
    fail "unknown option $1"
    ;;
esac
