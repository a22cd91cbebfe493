"""logsumexp and logcumsumexp in both front ends: values, and what may not change them."""

import math

import numpy as np
import pytest
import torch
from front_ends import as_array, as_tensor
from hypothesis import given
from hypothesis import strategies as st
from mpmath import mp
from reference import rounded_sum

import logaddexp
import logaddexp.torch

inf, nan = math.inf, math.nan


class Torch:
    """With NumPy's arrays and positional arguments."""

    @staticmethod
    def logsumexp(a, axis=None, b=None, **keywords):
        b = None if b is None else as_tensor(b)
        result = logaddexp.torch.logsumexp(as_tensor(a), axis, b=b, **keywords)
        return tuple(map(as_array, result)) if isinstance(result, tuple) else as_array(result)

    @staticmethod
    def logcumsumexp(a, axis, **keywords):
        return as_array(logaddexp.torch.logcumsumexp(as_tensor(a), axis, **keywords))


@pytest.fixture(scope="module", params=[logaddexp, Torch], ids=["numpy", "torch"])
def library(request):
    return request.param


@pytest.mark.parametrize(
    ("kind", "a", "b", "expected", "sign"),
    [
        ("d", [-900, 5], [2, 0], -899.3068528194401, 1),
        ("d", [-900, inf], [2, 0], -899.3068528194401, 1),
        ("d", [-900, nan], [2, 0], -899.3068528194401, 1),
        ("d", [2, 2.5], [3, -1], 2.3010513510217643, 1),
        ("d", [1, inf], [1, -2], inf, -1),
        ("d", [inf, inf], [1, -2], nan, nan),
        ("d", [1e-20, 0], [1, -1], -46.051701859880914, 1),
        ("d", [5e-324, 0], [-1, 1], -744.4400719213812, -1),
        ("d", [2.0**-999, 2.0**-1000, 0], [1, -2, 1], float(-2000 * mp.ln2), 1),
        ("d", [1e9, 1e9, -3], [1e300, -1e300, 1], -3, 1),
        ("d", [1, 2, 1, 2], [1, 1, -1, -1], -inf, 0),
        ("d", [0, 0], [1.5 * 2.0**1023] * 2, float(mp.log(3) + 1023 * mp.ln2), 1),
        ("f", [-0.5, -1.5, -1.7699636], None, 5.1567715e-9, 1),
        (
            "d",
            [-0.5, -1.5, float.fromhex("-0x1.c51c5682061e9p+0")],
            None,
            1.8822129254588418e-17,
            1,
        ),
        ("d", [0, -200], None, 1.3838965267367376e-87, 1),
        ("d", [0, -745], None, 5e-324, 1),
        ("f", [0, -100], None, 3.8e-44, 1),
        ("f", [-inf, -inf], None, -inf, 0),
        ("f", [inf, nan], None, nan, nan),
        ("e", [-2] * 70_000, None, 9.15625, 1),
    ],
)
def test_inputs_that_others_get_wrong(library, kind, a, b, expected, sign):
    a, b, expected = (None if v is None else np.array(v, kind) for v in (a, b, expected))
    np.testing.assert_equal(library.logsumexp(a, None, b, return_sign=True), (expected, sign))
    np.testing.assert_equal(library.logsumexp(a, None, b), nan if sign < 0 else expected)


def test_no_terms(library):
    assert library.logsumexp(np.ones((2, 0)), 1).tolist() == [-inf, -inf]
    assert library.logsumexp(np.ones((2, 0))) == -inf
    assert library.logsumexp(np.ones((2, 0)), 0).shape == (0,)
    assert library.logcumsumexp(np.ones((2, 0)), 1).shape == (2, 0)


def test_each_prefix_has_its_own_shift(library):
    a = np.array([-inf, -inf, -150, 60, 59], "f")
    expected = np.array([-inf, -inf, -150, 60, 60.313263], "f").tolist()
    assert library.logcumsumexp(a, 0).tolist() == expected
    assert library.logcumsumexp(a[::-1].copy(), 0, reverse=True).tolist() == expected[::-1]


@given(
    terms=st.lists(
        st.tuples(st.floats(-60, 60), st.sampled_from([1, -1, 0.5, 3])),
        min_size=1,
        max_size=9,
        unique_by=lambda t: round(t[0]),
    )
)
def test_weighted_sums_are_correctly_rounded(library, dtype, terms):
    a, b = np.array(terms).astype(dtype).T
    if len(set(a.tolist())) == len(a):
        assert library.logsumexp(a, 0, b, return_sign=True)[0] == rounded_sum(a, dtype, b)


@pytest.mark.parametrize("is_normalised", [False, True])
def test_nothing_but_the_terms_changes_a_bit(library, dtype, is_normalised):
    random = np.random.default_rng(0)
    logits = torch.from_numpy(3 * random.standard_normal(3000))
    row = (logits.log_softmax(0) if is_normalised else logits).numpy().astype(dtype)
    expected = rounded_sum(row, dtype)
    padded = np.full((20, 9000), -inf, dtype)
    padded[:, :3000] = row
    padded = random.permuted(padded, axis=1)
    for threads in (1, 3):
        logaddexp.set_num_threads(threads)
        results = [
            library.logsumexp(row),
            *library.logsumexp(padded, 1),
            *library.logsumexp(padded.T.copy(), 0),
            *library.logsumexp(padded.reshape(20, 90, 100).transpose(2, 0, 1), (0, 2)),
            *library.logsumexp(padded, 1, np.ones(9000, dtype)),
            library.logsumexp(np.append(np.full(200_000, -inf, dtype), row)),
            *library.logcumsumexp(padded, 1)[:, -1],
            *library.logcumsumexp(padded.T.copy(), 0, reverse=True)[0],
            library.logcumsumexp(np.insert(row, 1500, np.full(200_000, -inf, dtype)), 0)[-1],
        ]
        assert set(map(float, results)) == {expected}


def test_every_result_of_a_scan_is_the_sum_of_its_prefix(library, dtype):
    a = np.append([-0.5, -1.5, -1.7699636], np.random.default_rng(1).normal(-30, 9, 300)).astype(
        dtype
    )
    prefixes = np.where(np.tri(len(a), dtype=bool), a, dtype(-inf))
    assert library.logcumsumexp(a, 0).tolist() == library.logsumexp(prefixes, 1).tolist()


@pytest.mark.parametrize("kind", ["e", "f"])
def test_two_terms_give_the_bits_of_logaddexp(library, kind):
    bits = np.random.default_rng(2).integers(
        0, 256, (30_000, 2 * np.dtype(kind).itemsize), np.uint8
    )
    p = np.linspace(0.001, 0.999, 30_000)
    for pairs in (bits.view(kind), np.log([p, 1 - p]).T.astype(kind)):
        np.testing.assert_equal(library.logsumexp(pairs, 1), logaddexp.logaddexp(*pairs.T))


@pytest.mark.parametrize("kind", ["f", "d"])
def test_fast_depends_on_neither_threads_nor_other_rows(library, kind):
    rows = np.random.default_rng(3).standard_normal((9, 150_000)).astype(kind)
    results = []
    for threads in (1, 3):
        logaddexp.set_num_threads(threads)
        results.append(library.logsumexp(rows, 1, mode="fast").tolist())
        results.append([library.logsumexp(row, mode="fast") for row in rows])
    assert results == [results[0]] * 4
    np.testing.assert_allclose(results[0], library.logsumexp(rows, 1), rtol=2 * np.finfo(kind).eps)
