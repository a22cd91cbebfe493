#!/usr/bin/env bash
# usage: tests/st/run_performance.sh [cpu|ascend-sim|npu] [options]
# The device defaults to $LOGADDEXP_DEVICE, then to the NPU if there is one, and else to the CPU.
# The options go to its benchmark; try --help.
#   cpu         times the library beside PyTorch
#   ascend-sim  reports the cost model's figures
#   npu         times the package on the device
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh
source tools/cann.sh

if [[ $# -gt 0 && $1 != -* ]]; then
  choose_device "$1"
  shift
else
  choose_device
fi

if [[ $LOGADDEXP_DEVICE == npu ]]; then
  need_npu
  build_for_npu build/npu/aclnn_timing bench/aclnn_timing.cpp
  exec build/npu/aclnn_timing "$@"
fi
need_build_tools
configure build
if [[ $LOGADDEXP_DEVICE == ascend-sim ]]; then
  compile build ascend_model
  exec build/bench/ascend_model "$@"
fi
build_python
if (($# == 0)); then
  compile build pair
  build/bench/pair
fi
need_python bench torch
[[ $* != *--headline* ]] || need_python unedited
PYTHONPATH+=:$PWD/examples
# Inductor would reuse graphs from an older build, or for another width of vector.
TORCHINDUCTOR_CACHE_DIR=$(mktemp -d)
export TORCHINDUCTOR_CACHE_DIR
trap 'rm -rf "$TORCHINDUCTOR_CACHE_DIR"' EXIT
python bench/cpu.py "$@"
