"""Every operation on rows, through every front end, against mpmath."""

import itertools
import math
import os
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from front_ends import FRONT_ENDS
from mpmath import mp
from numpy.testing import assert_array_equal
from reference import rounded, ulp
from row_operations import ROW_OPERATIONS

import logaddexp
from logaddexp import _native

inf, nan = math.inf, math.nan


def each_operation(*options):
    """Those that take these options, on each front end that has them."""
    cases = [
        pytest.param(op, front, id=f"{op}-{name}")
        for op, (name, front) in itertools.product(ROW_OPERATIONS, FRONT_ENDS.items())
        if op.options >= set(options) and (name == "numpy" or not op.only_numpy)
    ]
    return pytest.mark.parametrize(("op", "front"), cases)


@cache
def some_rows(dtype):
    """Of the kinds that users bring, and then special ones."""
    random = np.random.default_rng(0)
    z = random.standard_normal((8, 11))
    normalised = z[:2] - np.log(np.exp(z[:2]).sum(1, keepdims=True))
    masked = np.where(z[:3] < 0, [[-inf], [-1e4], [-6e4]], z[3:6])
    special = [[-inf] * 11, [-inf] * 10 + [2], [inf, inf, 1] + [-inf] * 8, [1, nan] + [-inf] * 9]
    return np.concatenate(
        [z[:2], 30 * z[2:4], 2e4 + 40 * z[4:6], normalised, masked, special]
    ).astype(dtype)


def check(op, found, exact, dtype, mode="accurate"):
    assert (found.dtype, found.shape) == (dtype, exact.shape)
    is_wide = dtype == np.float64
    for result, value in zip(found.astype(float).flat, exact.flat, strict=True):
        if result == rounded(value, dtype) or (math.isnan(result) and mp.isnan(value)):
            continue
        if op.name == "logmatmulexp" and is_wide:
            assert abs(result - value) <= 2**-40 * abs(value)
        elif op.name == "softmax_kl":
            bound = (2**-80 if is_wide else 2**-38) * (1 + value)
            assert result >= 0 and abs(result - value) <= ulp(value, dtype) / 2 + bound
        else:  # the C++ tests hold `fast` to each operation's own bound
            assert mode == "fast", (result, value)
            unit = 2**-53 if is_wide else 2**-24
            assert abs(result - value) <= ulp(value, dtype) + 8 * unit * max(abs(value), 1)


def test_every_kernel_has_a_reference():
    derived = ("_backward", "_tangent", "partial_sum")
    kernels = {name for name in _native.ROW_OPERATIONS if not name.endswith(derived)}
    chains = {name for name in kernels if name.startswith("chain_")}  # ../chains has theirs
    assert kernels - chains <= {op.name for op in ROW_OPERATIONS}


@each_operation()
@pytest.mark.parametrize("mode", ["accurate", "fast"])
def test_values(op, front, dtype, mode):
    x = some_rows(dtype)
    exact = op.expected(x, 1)
    check(op, front.run(op.call, x, 1, mode=mode), exact, dtype, mode)
    check(op, front.run(op.call, x.T.copy(), 0, mode=mode), exact.T, dtype, mode)


@each_operation("where")
def test_a_false_where_drops_even_a_nan(op, front, dtype):
    x = some_rows(dtype)
    for where in (np.random.default_rng(0).random(x.shape) < 0.6, np.arange(11) != 1):
        exact = op.expected(np.where(where, x, dtype(-inf)), -1)
        check(op, front.run(op.call, x, -1, where=where), exact, dtype)


@each_operation("dtype")
@pytest.mark.parametrize("wide", [np.float32, np.float64])
def test_a_wider_result_is_rounded_once(op, front, wide):
    x = some_rows(np.float16)
    check(op, front.run(op.call, x, 1, dtype=wide), op.expected(x, 1), wide)


@each_operation("temperature")
@pytest.mark.parametrize("temperature", [0.7, 1e-30, 1e300])
def test_the_division_by_a_temperature_is_exact(op, front, dtype, temperature):
    x = some_rows(dtype)
    exact = op.expected(x, 1, temperature=temperature)
    check(op, front.run(op.call, x, 1, temperature=temperature), exact, dtype)


@each_operation()
def test_layout_batch_and_threads_change_no_bit(op, front, dtype):
    x = (3 * np.random.default_rng(0).standard_normal((6, 50, 700))).astype(dtype)
    results = []
    for threads, order in [(1, (0, 1, 2)), (3, (2, 0, 1)), (3, (1, 2, 0))]:
        logaddexp.set_num_threads(threads)
        stored = (
            np.repeat(x.transpose(order), 2, -1)[..., ::2]
            if order[0] == 1
            else x.transpose(order).copy()
        )
        results.append(front.run(op.call, stored, order.index(2)).transpose(np.argsort(order)))
    for result in results:
        assert_array_equal(result.astype(float), results[0].astype(float))
    assert front.run(op.call, x[4, 7:8], 1).tobytes() == results[0][4, 7].tobytes()


@each_operation()
@pytest.mark.parametrize("length", [5, 100])
def test_fast_never_retries(op, front, length):
    """The first stage cannot round results that are this near 0."""
    z = np.random.default_rng(0).standard_normal((50, length))
    base = 2 if op.only_numpy else math.e
    x = z - np.log(
        (3 if "weighted" in op.name else 1) * (base**z).sum(1, keepdims=True)
    ) / math.log(base)
    fast, accurate = (front.run(op.call, x.T.copy(), 0, mode=mode) for mode in ("fast", "accurate"))
    has_one_first_stage = op.name in ("logmatmulexp", "selective_log_softmax") or not op.has_mode
    assert np.array_equal(fast, accurate) == has_one_first_stage
    np.testing.assert_allclose(fast, accurate, 1e-14, 1e-15)


@each_operation()
def test_an_empty_batch(op, front):
    assert len(front.run(op.call, np.ones((0, 3), np.float32), 1)) == 0


@each_operation()
def test_a_bad_axis_or_mode(op, front):
    with pytest.raises((IndexError, ValueError)):
        front.run(op.call, np.ones((2, 3)), 2)
    if op.has_mode and not op.only_numpy:
        with pytest.raises(ValueError, match="unknown mode 'quick'"):
            front.run(op.call, np.ones((2, 3)), 1, mode="quick")


@each_operation("where", "dtype")
def test_a_bad_mask(op, front):
    with pytest.raises(TypeError, match="bools"):
        front.run(op.call, np.ones(3), 0, where=np.ones(3))
    with pytest.raises((ValueError, RuntimeError), match="where has shape"):
        front.run(op.call, np.ones(3), 0, where=np.ones((2, 3), bool))


@each_operation("temperature")
def test_a_bad_temperature(op, front):
    for temperature in (0, -1.0, inf, nan):
        with pytest.raises(ValueError, match="temperature must be positive and finite"):
            front.run(op.call, np.ones(3), 0, temperature=temperature)
    with pytest.raises(TypeError, match="temperature must be a number"):
        front.run(op.call, np.ones(3), 0, temperature=np.ones(()))


@pytest.mark.parametrize("isa", ["scalar", "avx2", "avx512", "neon"])
def test_the_values_on_another_instruction_set(isa):
    """A process chooses its instruction set once."""
    environment = {**os.environ, "LOGADDEXP_ISA": isa}
    probe = [sys.executable, "-c", "import logaddexp; print(logaddexp.info().isa, end='')"]
    chosen = subprocess.run(probe, env=environment, capture_output=True, text=True, check=True)
    if isa == logaddexp.info().isa or chosen.stdout != isa:
        pytest.skip(f"{isa} is the one in use, or this processor lacks it")
    tests = [sys.executable, "-m", "pytest", "-q", f"{__file__}::test_values", "-k", "not jax"]
    subprocess.run(tests, env=environment, check=True)
