"""An `out` that shares memory with an operand gets what copies of the operands would give."""

import numpy as np
import pytest
from front_ends import FRONT_ENDS
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.fixture(scope="module", params=["numpy", "torch"])
def front(request):
    """JAX has no `out`."""
    return FRONT_ENDS[request.param]


def check(front, op, size, choose):
    """`choose` takes x, y and out from an array, all of which is compared."""
    actual = np.sin(np.arange(size, dtype=np.float32))
    expected = actual.copy()
    x, y, out = choose(expected)
    out[...] = front(op, x.copy(), y.copy())
    front(op, *choose(actual))
    assert np.array_equal(actual, expected, equal_nan=True)


@pytest.mark.parametrize("size", [3, 50, 300_000])
@settings(max_examples=40)
@given(data=st.data())
def test_slices_of_one_array(front, op, size, data):
    slices = [data.draw(st.tuples(st.integers(0, 3), st.sampled_from(front.steps))) for _ in "xyo"]
    check(front, op, 2 * size + 6, lambda a: [a[::step][i : i + size] for i, step in slices])


@pytest.mark.parametrize(
    "choose",
    [
        lambda a: (a, np.zeros_like(a), a),
        lambda a: (np.zeros_like(a), a, a),
        lambda a: (a[:-2:2], np.zeros((), a.dtype), a[2::2]),
        lambda a: (a[1:], a[:-1], a[:-1]),
        lambda a: (a[:-1], a[1:], a[:-1]),
        lambda a: (a[:1], a, a),
        lambda a: (a.reshape(300, -1), a.reshape(300, -1).T, a.reshape(300, -1)),
    ],
)
def test_common_overlaps(front, op, choose):
    check(front, op, 90_000, choose)
