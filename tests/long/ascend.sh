#!/usr/bin/env bash
# The Ascend figures of docs/accuracy.md, on the simulator with errors injected: every 16-bit pair
# whose term can matter, every float32 pair that cancels far, and samples of the rest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests accuracy ascend_pairs
for op in logaddexp logaddexp2; do
  for mode in accurate fast; do
    build/tests/accuracy --device ascend-sim --op $op --mode $mode --count 2e7
  done
done
build/tests/ascend_pairs
