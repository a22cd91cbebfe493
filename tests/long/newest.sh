#!/usr/bin/env bash
# The Python tests on the newest Python, which gets newer versions of JAX and NumPy than the
# system's may. The arguments go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

if ! command -v micromamba >/dev/null; then
  say "skipped: the newest Python comes from micromamba"
  exit
fi
work=build/newest
[[ -d $work/interpreter ]] || micromamba create -qy -p "$PWD/$work/interpreter" -c conda-forge python pip
PATH=$PWD/$work/interpreter/bin:$PATH
VENV=$work/venv need_python package test torch
need_build_tools
configure "$work/build" -DLOGADDEXP_BUILD_PYTHON=ON -DLOGADDEXP_CUDA=OFF \
  -DPython_EXECUTABLE="$PWD/$work/venv/bin/python"
compile "$work/build" _native
PYTHONPATH=$PWD/$work/build/python pytest -q "$@"
