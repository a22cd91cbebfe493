"""Derivatives in both modes and every nesting: against mpmath, and at special values."""

import itertools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from mpmath import mp
from numpy.testing import assert_allclose, assert_array_equal

from logaddexp import jax as front

inf = math.inf
MODES = jax.jacfwd, jax.jacrev


def nested(function, modes):
    for mode in modes:
        function = mode(function)
    return jax.jit(function)


def test_pairs_to_the_third_order(op):
    points = [(0.5, -1), (0, -50), (2, 2), (2, -inf), (-inf, -inf), (inf, 1), (-1e10, -1e10)]
    for order in (1, 2, 3):
        for modes in ([MODES[0]] * order, [MODES[1]] * order, [*MODES, MODES[0]][:order]):
            derivative = nested(lambda v: getattr(front, op.name)(v[0], v[1]), modes)
            for point in points:
                actual = np.asarray(derivative(jnp.array(point, float)))
                for index in np.ndindex(actual.shape):
                    assert_allclose(actual[index], op.derivative(*point, index), 1e-13, 1e-300)


def total(terms):
    return mp.log(abs(mp.fsum(terms)))


# Of four numbers: ours, and the same in mpmath.
ROWS = {
    "sum": (front.logsumexp, lambda *v: total(map(mp.exp, v))),
    "masked": (
        lambda v: front.logsumexp(v, where=jnp.arange(4) != 1),
        lambda a, _, c, d: total(map(mp.exp, (a, c, d))),
    ),
    "weighted": (
        lambda v: front.logsumexp(v[:2], b=v[2:], return_sign=True)[0],
        lambda x, y, a, b: total([a * mp.exp(x), b * mp.exp(y)]),
    ),
    "scan": (
        lambda v: front.logcumsumexp(v, reverse=True) @ jnp.arange(1.0, 5),
        lambda *v: mp.fsum((i + 1) * total(map(mp.exp, v[i:])) for i in range(4)),
    ),
    "product": (
        lambda v: front.logmatmulexp(v.reshape(2, 1, 2), v[1:3]).sum(),
        lambda a, b, c, d: total(map(mp.exp, (a + b, b + c))) + total(map(mp.exp, (c + b, d + c))),
    ),
}
NESTINGS = [*([mode] for mode in MODES), *itertools.product(MODES, repeat=2), [*MODES, MODES[1]]]


@pytest.mark.parametrize("name", ROWS)
def test_rows_to_the_third_order(name):
    ours, exact = ROWS[name]
    point = [0.3, -1.25, 0.0, -2.0]
    for modes in NESTINGS:
        derivative = nested(ours, modes)
        actual = np.asarray(derivative(jnp.array(point)))
        for index in itertools.combinations_with_replacement(range(4), len(modes)):
            expected = mp.diff(exact, point, [index.count(i) for i in range(4)])
            assert_allclose(actual[index], float(expected), 1e-12, 1e-14)
        for masked in ([-inf, -inf, 1, 2], *([[-inf] * 4] if name != "weighted" else [])):
            assert np.isfinite(derivative(jnp.array(masked))).all()


def test_ties_share_equally_and_dropped_terms_get_nothing(dtype):
    row = jnp.array([-inf, -inf, math.nan, -inf, -inf], dtype)
    gradient = jax.grad(lambda x: front.logsumexp(x, where=~jnp.isnan(row)))(row)
    assert (gradient.dtype, gradient.tolist()) == (dtype, [0.25, 0.25, 0, 0.25, 0.25])


def test_zero_times_anything_is_zero():
    x, y = jnp.array([1.0, 1, 2]), jnp.array([1, 2, -inf])  # a pole, a NaN, and a weight of 0
    assert_array_equal(
        jax.vjp(front.logsubexp, x, y)[1](jnp.array([0, 0, inf])), [[0, 0, inf], [0] * 3]
    )
    assert jax.jvp(front.logaddexp, (2.0, -inf), (1.0, math.nan))[1] == 1


def test_a_products_slopes_come_from_unrounded_terms():
    a, b = jnp.float32([4096, 4096]), jnp.float32([1e-4, -1e-4])
    for mode in MODES:
        assert_allclose(mode(front.logmatmulexp)(a, b), [0.50005, 0.49995], rtol=1e-6)
        masked = mode(front.logmatmulexp)(jnp.float32([-2e9, -2e9]), jnp.float32([-60, -64]))
        assert_allclose(masked, [1 / (1 + math.exp(-4)), 1 / (1 + math.exp(4))], rtol=1e-6)
