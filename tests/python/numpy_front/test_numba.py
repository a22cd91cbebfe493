"""The ufuncs in Numba. Its entry point is offered as an installed package would offer it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("numba")

PROGRAM = """
import numba
import numpy as np
import logaddexp
from logaddexp import fast, logsubexp

@numba.njit(cache=True)
def every(x, y):
    return (
        logaddexp.logaddexp(x, y), logaddexp.logaddexp2(x, y), logsubexp(x, y),
        fast.logaddexp(x, y), fast.logaddexp2(x, y), fast.logsubexp(x, y),
    )

@numba.njit(cache=True)
def into(x, y, out):
    return logsubexp(x, y, out)

@numba.njit(cache=True)
def totals(a):
    return logaddexp.logsumexp(a), logaddexp.logsumexp(a[::-2]), logaddexp.logsumexp(a[:0])

p = np.random.default_rng(0).random(30)
x, y = np.log1p(-p).astype("f4"), np.log(p).astype("f4")
y[0] = -np.inf
for function, *operands in [
    (every, x[0], y[0]), (every, 2, 0.5), (every, x[:, None], y), (into, 0.0, p - 1, p.copy()),
    (totals, x), (totals, p.reshape(5, 6)), (totals, np.arange(5)),
]:
    for ours, numpys in zip(function(*operands), function.py_func(*operands), strict=True):
        np.testing.assert_array_equal(ours, numpys)
        assert np.ndim(ours) == 0 or ours.dtype == numpys.dtype
for function, *operands, text in [
    (every, 1j, 1, "complex128"), (into, p, p, p.astype("i8"), "cannot write its results to int64")
]:
    with np.testing.assert_raises_regex(numba.TypingError, text):
        function(*operands)
print(len(every.stats.cache_hits) + len(into.stats.cache_hits) + len(totals.stats.cache_hits))
"""


def test_scalars_and_arrays_have_numpys_bits_and_are_cached(tmp_path):
    project = (Path(__file__).parents[3] / "pyproject.toml").read_text()
    group, name, target = re.search(r'entry-points\.(\w+)]\n(\w+) = "(.+)"', project).groups()
    (info := tmp_path / "entry-0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: entry\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\n")
    (tmp_path / "program.py").write_text(PROGRAM)
    for hits in (0, 7):
        command = [sys.executable, "-W", "error", tmp_path / "program.py"]
        run = subprocess.run(command, capture_output=True, text=True)
        assert run.stdout == f"{hits}\n", run.stderr
