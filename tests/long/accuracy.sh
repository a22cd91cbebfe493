#!/usr/bin/env bash
# The figures of docs/accuracy.md: every 16-bit pair, 10^10 float32 pairs, and the worst errors of the
# rest, beside PyTorch's and NumPy's. On each vector instruction set that this machine has.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests accuracy
accuracy=build/tests/accuracy
for isa in avx512 avx2 neon; do
  if [[ $($accuracy --isa $isa --count 1 2>&1) == *"does not run"* ]]; then
    say "skipped: $isa, which this machine does not run"
    continue
  fi
  for base in e 2; do
    $accuracy --isa $isa --base $base --type float16 --region every-pair
    $accuracy --isa $isa --base $base --type bfloat16 --region every-pair
    $accuracy --isa $isa --base $base --count 5e9
  done
done
for base in e 2; do
  $accuracy --base $base --type float64 --count 1e8
  for type in float32 float64; do $accuracy --base $base --type $type --mode fast --count 1e8; done
done
$accuracy --device ascend-sim --count 1e8
need_python test torch
python tests/accuracy/peers.py $accuracy --count 1e8
