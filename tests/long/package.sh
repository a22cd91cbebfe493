#!/usr/bin/env bash
# Installs the Python package in each way, into a bare environment, and uses it outside the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

need_build_tools
need_packages git
need_python test
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH

# check <what pip installs> [requirements]
check() {
  say "pip install $*"
  python -m venv --clear bare
  bare/bin/pip install -q "$@"
  bare/bin/python - <<'PYTHON'
import pathlib, pickle
import numpy as np
import logaddexp
from logaddexp import fast

assert logaddexp.logaddexp(np.float32(-20), 0) == np.float32(2.0611537e-9)
assert logaddexp.logsubexp(np.float32(0), -30) == np.float32(-9.357623e-14)
assert pickle.loads(pickle.dumps(fast.logaddexp2)) is fast.logaddexp2
folder = pathlib.Path(logaddexp.__file__).parent
assert all((folder / name).exists() for name in ("py.typed", "torch/__init__.py"))
assert "class Operation" in (folder / "_native.pyi").read_text()
PYTHON
  if ldd bare/lib/python*/site-packages/logaddexp/_native*.so | grep -E 'libhwy|liblogaddexp'; then
    fail "the extension needs a library that the wheel lacks"
  fi
}

python -m build --outdir dist "$root" >/dev/null # the sdist, then a wheel from the sdist
check dist/*.whl
check dist/*.whl 'numpy==2.2.*' # the oldest supported
check "$root"
check "git+file://$root"
