#!/usr/bin/env bash
# The figures of docs/accuracy.md: every 16-bit pair, aimed float32 and float64 pairs, and
# the worst errors of `fast`, beside PyTorch's and NumPy's. On each vector instruction set here.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_with_tests accuracy
accuracy=build/tests/accuracy
operations=$(sed -nE 's/^  X\((\w+),.*/\1/p' src/ops/all.h)
for isa in avx512 avx2 neon; do
  if [[ $($accuracy --isa $isa --count 1 2>&1) == *"does not run"* ]]; then
    say "skipped: $isa, which this machine does not run"
    continue
  fi
  for op in $operations; do
    $accuracy --isa $isa --op "$op" --type float16 --region every-pair
    $accuracy --isa $isa --op "$op" --type bfloat16 --region every-pair
    $accuracy --isa $isa --op "$op" --count 5e9
    $accuracy --isa $isa --op "$op" --type float64 --count 4e8
  done
done
for op in $operations; do
  for type in float32 float64; do $accuracy --op "$op" --type $type --mode fast --count 1e8; done
done
for type in float16 bfloat16 float32 float64; do
  for base in e 2; do $accuracy --op logsumexp --type $type --base $base --count 5e5; done
  $accuracy --op logsumexp --type $type --region long
done
for type in float32 float64; do $accuracy --op logsumexp --type $type --mode fast --count 5e5; done
need_python test torch
python tests/accuracy/peers.py $accuracy --count 1e8
