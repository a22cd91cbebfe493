#!/usr/bin/env bash
# Builds the portable wheel, and runs every front end from it on two Pythons that have no compiler.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

if ! command -v micromamba >/dev/null; then
  say "skipped: the wheel's toolchain needs micromamba"
  exit
fi
bash tools/wheel.sh
wheel=$(echo "$PWD"/build/wheel/dist/*.whl)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for version in 3.12 3.14; do
  say "Python $version"
  micromamba create -qy -p "$work/python" -c conda-forge "python=$version" pip
  python=(env -u PYTHONPATH PATH="$work/python/bin" python)
  "${python[@]}" -m pip install -q --no-compile --only-binary :all: "${wheel}[bfloat16,jax,torch]" \
    'dask[array]' numba threadpoolctl
  "${python[@]}" tests/long/installed.py
  rm -rf "$work/python"
done
