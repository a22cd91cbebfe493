#!/usr/bin/env bash
# Everything that needs a GPU, with no network: build, tests, compute-sanitizer and the benchmark.
# Needs nvcc, CMake, and a python3 with PyTorch and NumPy.
#
# `run.sh --fetch`, on a Debian machine with a network, puts the rest into build/carried. Take that
# folder along, unless Highway, nanobind and pytest are installed where the GPU is.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh
carried=$PWD/build/carried

fetch() {
  need_packages libhwy-dev
  need_python
  rm -rf "$carried"
  pip install -q --no-compile --target "$carried/python" nanobind pytest mpmath
  dpkg -L {libhwy-dev,libhwy1}:"$(dpkg --print-architecture)" | grep -E '^/usr/(include|lib)/.*\.' |
    xargs cp --parents --target-directory="$carried"
  say "take build/carried to the machine with the GPU"
}

case ${1:-} in
  "") ;;
  --fetch)
    fetch
    exit
    ;;
  *) fail "unknown option $1; the only one is --fetch" ;;
esac

command -v nvcc >/dev/null || fail "nvcc is not on the PATH"
python3 -c 'import torch; exit(not torch.cuda.is_available())' ||
  fail "there is no GPU that python3's PyTorch can use"
command -v compute-sanitizer >/dev/null || fail "compute-sanitizer is not on the PATH"

export PYTHONPATH=$PWD/build/gpu/python:$PWD/tests/python:$carried/python
configure build/gpu -DLOGADDEXP_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(command -v python3)" \
  -DCMAKE_PREFIX_PATH="$carried/usr" -DCMAKE_CUDA_ARCHITECTURES="$(
    python3 -c 'import torch; print("%d%d-real" % torch.cuda.get_device_capability())'
  )"
grep -qF cuda/kernels.cu build/gpu/compile_commands.json || fail "CMake left the CUDA back end out"
compile build/gpu _native

# stage <name> <seconds> <command>. A failure does not stop the later ones.
failed=()
stage() {
  say "$1"
  timeout "${@:2}" || failed+=("$1")
}

stage tests 170 python3 -m pytest -q tests/gpu
stage benchmark 170 python3 bench/gpu.py
for tool in memcheck racecheck; do
  # Without PyTorch's cache each tensor is an allocation of its own, so a stray access shows.
  stage $tool 75 env PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --tool $tool \
    --error-exitcode 1 --kernel-name kns=logaddexp python3 -m pytest -q tests/gpu -k 'layouts or table'
done
((${#failed[@]} == 0)) || fail "failed or ran out of time: ${failed[*]}"
