#!/usr/bin/env bash
# A folder that was configured for the default GPUs can be configured again with CUDAARCHS, as
# happens when .ci/run follows build.sh.
# usage: reconfigure_test.sh <source folder> <nvcc>
set -euo pipefail
source_dir=$1 nvcc=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

env -u CUDAARCHS cmake -S "$source_dir" -B "$work" -DCMAKE_CUDA_COMPILER="$nvcc"
CUDAARCHS=86 cmake -S "$source_dir" -B "$work"
grep -q sm_86 "$work/compile_commands.json"
