#!/usr/bin/env bash
# The functions on tokens: compiled and differentiated twice on two ranks, and on GPT-2's logits.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_python
need_python bench test torch
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
rank() {
  GLOO_SOCKET_IFNAME=lo timeout 600 python tests/python/torch_front/tokens_on_two_ranks.py "$1" "$folder/meet"
}
rank 1 &
rank 0
wait $!
python examples/token_log_probs.py
