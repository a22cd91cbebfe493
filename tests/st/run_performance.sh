#!/usr/bin/env bash
# Builds the library and times it beside PyTorch. Options go to bench/cpu.py; try --help.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

need_build_tools
configure build
compile build logaddexp_bench_bridge
need_python bench
exec python bench/cpu.py build/liblogaddexp_bench_bridge.so "$@"
