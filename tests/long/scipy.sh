#!/usr/bin/env bash
# SciPy's own tests of its functions, and of the code that calls them, with ours in their place.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_python
need_python test
export PYTHONPATH=$PYTHONPATH:$PWD/tests/long
cd "$(python -c 'import scipy; print(scipy.__path__[0])')"

run() { pytest -q -c /dev/null --rootdir . -p no:cacheprovider -p in_scipy "$@"; }

run special/tests/test_logsumexp.py::Test{LogSumExp,Softmax,LogSoftmax}
run integrate/tests/test_{quadrature,tanhsinh}.py stats/tests/test_{continued_fraction,continuous}.py
run stats/tests -k 'boxcox or dpareto or gumbel or hypergeom or loguniform or reciprocal or truncnorm'
