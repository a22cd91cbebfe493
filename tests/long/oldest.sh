#!/usr/bin/env bash
# The Python tests on the oldest supported PyTorch, NumPy, ml_dtypes and Dask.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_python
VENV=build/venv-oldest need_python oldest
pytest -q
