"""The ufuncs' `at`."""

import tracemalloc

import numpy as np
import pytest
from reference import rounded_sum

from logaddexp import logaddexp

pytestmark = pytest.mark.filterwarnings("error")


def test_a_slot_does_not_drift():
    a = np.full(2, -np.inf, np.float32)
    logaddexp.at(a, np.zeros(20_001, int), np.float32([16] + [2] * 20_000))
    assert a.tolist() == [np.float32(16.016494), -np.inf]
    a = np.full(1, -np.inf, np.float16)
    logaddexp.at(a, [0] * 1000, 0)
    assert a[0] == 6.90625


@pytest.mark.parametrize("order", ["=", "S"])
@pytest.mark.parametrize("of_terms", [None, np.float64, np.int8])
def test_each_slot_is_correctly_rounded(op, ufunc, dtype, of_terms, order):
    random = np.random.default_rng(0)
    indices = random.geometric(0.3, 120) - 1
    terms = random.standard_normal(120).astype(of_terms or dtype)
    a = np.full(40, 6, dtype).astype(np.dtype(dtype).newbyteorder(order))
    ufunc.at(a, indices, terms)
    for i, result in enumerate(a.astype(float)):
        own = terms[indices == i]
        assert result == rounded_sum([6, *own], dtype, [1] + [op.sign] * len(own), op.ln_base)


@pytest.mark.parametrize("dtype", [np.float64, np.longdouble])
@pytest.mark.parametrize(
    "indices",
    [
        1,
        [],
        (),
        [2, -1, 0, 2],
        np.uint64([1, 1]),
        ([[0], [0]], [1, -1, 1]),
        (1, 2, 3),
        (slice(None, None, -2), [0, 0]),
        ([0, 0], ..., None, [1, 1]),
        np.arange(12).reshape(3, 4) % 5 == 0,
        True,
    ],
)
def test_indices_are_numpys(indices, dtype):
    ours, numpys = (np.arange(60, dtype=dtype).reshape(5, 4, 3).T / 9 for _ in range(2))
    terms = np.random.default_rng(0).standard_normal(ours[indices].shape)
    logaddexp.at(ours, indices, terms)
    np.logaddexp.at(numpys, indices, terms)
    np.testing.assert_allclose(ours, numpys, 1e-15)


def test_the_cost_does_not_grow_with_the_target():
    a = np.zeros(1 << 22, np.float16)
    tracemalloc.start()
    logaddexp.at(a, [5, 5, -1], a[:3])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


@pytest.mark.parametrize(
    ("dtype", "indices", "b", "error", "text"),
    [
        (float, [0, 3], 1, IndexError, "out of bounds"),
        (float, [0.0], 1, IndexError, "integer"),
        (float, [0, 1], [1, 2, 3], ValueError, "b has shape"),
        (float, [0], 1j, TypeError, "b must hold real numbers"),
        (float, np.ma.array([0, 1], mask=[0, 1]), 1, ValueError, "indices has masked"),
        (int, [0], 1.5, TypeError, "a has the type int64"),
    ],
)
def test_bad_input(dtype, indices, b, error, text):
    a = np.zeros(3, dtype)
    with pytest.raises(error, match=text):
        logaddexp.at(a, indices, b)
    assert not a.any()
