#!/usr/bin/env bash
# Other packages' own tests, under the switch. One may fail only if it also fails without the
# switch, or if docs/switch.md lists it as pinning a less accurate value.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

build_python
need_python test unedited
manual=$PWD/docs/switch.md
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/without_jax" # pymbar would use it in place of SciPy
echo 'raise ImportError' >"$work/without_jax/jax.py"
export PYTHONPATH=$PYTHONPATH:$work/without_jax

# check <package> <pytest's arguments>
check() {
  say "$*"
  cd "$(python -c "from importlib.util import find_spec; print(find_spec('$1').origin)" | xargs dirname)"
  local pytest=(-m pytest -q -c /dev/null --rootdir . -p no:cacheprovider --disable-warnings --tb=line)
  local status=0 name
  python -m logaddexp --report "${pytest[@]}" -rfE "${@:2}" 2>&1 | tee "$work/log" || status=$?
  ((status <= 1)) || fail "pytest could not run the tests of $1"
  grep -q 'served by logaddexp' "$work/log" || fail "no test of $1 reached our functions"
  sed -nE 's/^(FAILED|ERROR) ([^[ ]+(\[[^]]*\])?).*/\2/p' "$work/log" >"$work/failed"
  while read -r name; do
    grep -qF "\`$1/${name%%\[*}\`" "$manual" && continue
    status=0
    python "${pytest[@]}" "$name" >/dev/null || status=$?
    ((status == 1)) || fail "$name fails under the switch, and not without it"
    say "$name also fails without the switch"
  done <"$work/failed"
}

check scipy special/tests/test_logsumexp.py integrate/tests/test_{quadrature,tanhsinh}.py \
  stats/tests/test_{continued_fraction,continuous}.py -m 'not slow and not xslow'
check scipy stats/tests/test_{distributions,morestats}.py -m 'not slow and not xslow' \
  -k 'boxcox or dpareto or gumbel or hypergeom or loguniform or reciprocal or truncnorm'
check pymbar tests/test_{mbar,mbar_solvers,utils}.py
check hmmlearn tests/test_{base,gmm_hmm,gmm_hmm_multisequence,gmm_hmm_new,utils}.py
check sklearn tests/test_naive_bayes.py decomposition/tests/test_online_lda.py
