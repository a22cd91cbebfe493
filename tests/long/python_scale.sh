#!/usr/bin/env bash
# The Python front ends on more than 2^31 elements, which takes 5 GB, and on a Dask cluster.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_python
need_python test torch
pytest -q tests/long/test_huge.py
python examples/dask_cluster.py
