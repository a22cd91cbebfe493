"""Derivatives of every operation, in both modes and both frameworks, against mpmath."""

import itertools
import math
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from frameworks import Jax, PyTorch
from mpmath import mp, mpf
from numpy.testing import assert_allclose
from reference import OPERATIONS
from row_operations import log_softmax

inf = math.inf
TOLERANCE = {np.float32: {"rtol": 1e-5, "atol": 1e-30}, np.float64: {"rtol": 1e-13, "atol": 1e-90}}


@pytest.fixture(scope="module", params=[PyTorch, Jax])
def framework(request):
    return request.param()


@pytest.fixture(params=TOLERANCE)
def kind(request):
    return request.param


def total(*terms):
    """A sum of powers. Each exponent adds up the variables that its term lists."""
    return [(None, term) for term in terms]


def product(n, k, m):
    """Its operands are the variables in order."""
    return [
        total(*([i * k + step, n * k + step * m + j] for step in range(k)))
        for i, j in itertools.product(range(n), range(m))
    ]


# Of eight variables: our function, and the sums whose logarithms it returns. A sum is a list of
# terms, each with the variable that is its weight, and those that make its exponent.
ROWS = {
    "sum": (
        lambda f, v: f.logsumexp(v.reshape(2, 4), 1),
        [total([0], [1], [2], [3]), total([4], [5], [6], [7])],
    ),
    "weighted": (lambda f, v: f.logsumexp(v[:4], b=v[4:]), [[(4 + i, [i]) for i in range(4)]]),
    "scan": (
        lambda f, v: f.logcumsumexp(v, 0),
        [total(*([i] for i in range(j + 1))) for j in range(8)],
    ),
    "reverse scan": (
        lambda f, v: f.logcumsumexp(v.reshape(4, 2), 0, reverse=True),
        [total(*([i] for i in range(j, 8, 2))) for j in range(8)],
    ),
    "product": (
        lambda f, v: f.logmatmulexp(v[:4].reshape(2, 2), v[4:].reshape(2, 2)),
        product(2, 2, 2),
    ),
}


def masked_points(kind, size, count):
    """Each has one kind of mask in about half its places, and the last ones mix the kinds."""
    random = np.random.default_rng(size)
    masks = np.array([-inf, -1e9, -1e30, np.finfo(kind).min])
    values = random.normal(0, 1, (5, count, size)) * random.choice([1, 10], (5, count, 1))
    fills = [np.full((count, size), mask) for mask in masks] + [random.choice(masks, (count, size))]
    is_masked = random.random(values.shape) < np.linspace(0, 1, count)[:, None]
    return np.where(is_masked, fills, values).reshape(-1, size).astype(kind)


def powers(terms, point):
    """Relative to the largest, from exact exponents. Terms that are all -inf count as equal."""
    exponents = [
        None if -inf in (values := [point[i] for i in variables]) else sum(map(Fraction, values))
        for _, variables in terms
    ]
    top = max((e for e in exponents if e is not None), default=None)
    gaps = [0 if top is None else -inf if e is None else e - top for e in exponents]
    return [mpf(0) if gap < -5000 else mp.exp(mpf(gap.numerator) / gap.denominator) for gap in gaps]


def derivatives(sums, point):
    """The gradient and the Hessian of the total of the sums' logarithms."""
    gradient, hessian = np.zeros(len(point), object), np.zeros((len(point),) * 2, object)
    for terms in sums:
        whole, first, second = 0, np.zeros_like(gradient), np.zeros_like(hessian)
        for (weight, variables), power in zip(terms, powers(terms, point), strict=True):
            term = power * (1 if weight is None else point[weight])
            whole += term
            first[variables] += term
            second[np.ix_(variables, variables)] += term
            if weight is not None:
                first[weight] += power
                second[weight, variables] += power
                second[variables, weight] += power
        gradient += first / whole
        hessian += second / whole - np.outer(first, first) / whole**2
    return gradient.astype(float), hessian.astype(float)


def check(framework, function, points, gradients, hessians):
    nestings = [m for order in (1, 2) for m in itertools.product(framework.modes, repeat=order)]

    def value(v):
        return function(framework.front, v).sum()

    def every_derivative(v):
        return [reduce(lambda f, mode: mode(f), modes, value)(v) for modes in nestings]

    results = framework.run(framework.vmap(every_derivative), points)
    for modes, found in zip(nestings, results, strict=True):
        expected, names = gradients if len(modes) == 1 else hessians, [m.__name__ for m in modes]
        assert_allclose(found, expected, **TOLERANCE[points.dtype.type], err_msg=str(names))


@pytest.mark.parametrize("op", OPERATIONS, ids=str)
def test_pairs_with_masks(framework, kind, op):
    points = np.stack(op.ordered(*masked_points(kind, 2, 12).T), 1)
    gradients = [[op.derivative(*p, [i]) for i in (0, 1)] for p in points.tolist()]
    hessians = [
        [[op.derivative(*p, [i, j]) for j in (0, 1)] for i in (0, 1)] for p in points.tolist()
    ]
    check(framework, lambda f, v: getattr(f, op.name)(v[0], v[1]), points, gradients, hessians)


@pytest.mark.parametrize("name", ROWS)
def test_rows_with_masks(framework, kind, name):
    function, sums = ROWS[name]
    points = masked_points(kind, 8, 8)
    if name == "weighted":
        points[:, 4:] = np.random.default_rng(0).uniform(0.5, 3, (len(points), 4))
    check(
        framework,
        function,
        points,
        *zip(*(derivatives(sums, p) for p in points.tolist()), strict=True),
    )


def normalised_derivatives(point, name):
    """Of the first result, at a temperature of 2."""
    shares = np.array(powers(total(*([i] for i in range(len(point)))), [v / 2 for v in point]))
    p, is_kept = shares / shares.sum(), point[0] != -inf
    first, second = np.eye(len(p))[0] - p, np.outer(p, p) - np.diag(p)
    if name == "softmax":
        first, second = p[0] * first, p[0] * (np.outer(first, first) + second)
    return is_kept * (first / 2).astype(float), is_kept * (second / 4).astype(float)


@pytest.mark.parametrize("name", ["log_softmax", "softmax"])
@pytest.mark.parametrize("has_where", [False, True])
def test_normalisers_with_masks(framework, kind, name, has_where):
    points = masked_points(kind, 4, 8)

    def function(f, v):
        options = {"where": v != -inf} if has_where else {}
        return getattr(f, name)(v, 0, temperature=2, **options)[0]

    expected = (normalised_derivatives(p, name) for p in points.tolist())
    check(framework, function, points, *zip(*expected, strict=True))


def token_derivatives(point):
    """Of the first log-probability plus 3 times the entropy, at a temperature of 2."""
    first, second = normalised_derivatives(point, "log_softmax")
    p, logs = distribution(point)
    centred = logs - p @ logs
    of_entropy = np.outer(p, p) * (1 + centred[:, None] + centred) - np.diag(p * (1 + centred))
    return first - 1.5 * (p * centred).astype(float), second + 0.75 * of_entropy.astype(float)


def kl_derivatives(point):
    """Between the two halves, at a temperature of 2."""
    (p, logs), (q, others) = distribution(point[:3]), distribution(point[3:])
    centred = logs - others - p @ (logs - others)
    in_p = np.diag(p * (1 + centred)) - np.outer(p, p) * (1 + centred[:, None] + centred)
    mixed, in_q = np.outer(p, p) - np.diag(p), np.diag(q) - np.outer(q, q)
    hessian = np.block([[in_p, mixed], [mixed, in_q]]) / 4
    return (np.concatenate([p * centred, q - p]) / 2).astype(float), hessian.astype(float)


def distribution(point):
    """The probabilities, and their logarithms where those are finite."""
    logs = log_softmax(point, 2)
    return np.array([*map(mp.exp, logs)]), np.array([0 if v == -inf else v for v in logs])


def test_tokens_with_masks(framework, kind):
    def function(f, v):
        index = (v[0] > inf) * 1  # a 0, in either framework
        log, entropy = f.selective_log_softmax(v, index, temperature=2, return_entropy=True)
        return log + 3 * entropy

    points = masked_points(kind, 4, 8)
    expected = map(token_derivatives, points.tolist())
    check(framework, function, points, *zip(*expected, strict=True))


def test_divergences_with_masks(framework, kind):
    points = np.array(
        [
            [1, 2, 4, 3, 0, 1],
            [8, 0, 1, 0, 2, 1],
            *([1, mask, 3, 2, other, 0] for mask in (-inf, -1e30) for other in (1, -1e9, mask)),
        ],
        kind,
    )
    expected = zip(*map(kl_derivatives, points.tolist()), strict=True)
    check(framework, lambda f, v: f.softmax_kl(v[:3], v[3:], temperature=2), points, *expected)


def test_a_products_terms_are_not_rounded(framework, kind):
    points = np.array(  # a row, and then a column
        [
            *([mask, 0, 1, mask] for mask in (-1e18, -1e30, np.finfo(kind).min)),
            [0, 1, -1e30, -1e30],
            [-1e9, 0, 0.3, -1e9],
            [1.5 * 2.0**104, 0, np.finfo("f").min, 0],
            [2.0**48, 2.0**48 + 2**25, 2**24 - 1, 2 - 2**24],  # on both sides of a midpoint
        ],
        kind,
    )
    expected = zip(*(derivatives(product(1, 2, 1), p) for p in points.tolist()), strict=True)
    check(framework, lambda f, v: f.logmatmulexp(v[:2], v[2:]), points, *expected)


def test_a_dominant_term_keeps_a_scans_second_derivatives(framework, kind):
    points = np.array([[20, 0, -inf], [0, 0, 30], [-30, 30, 0], [1e4, 1e4 + 40, 1e4]], kind)
    expected = zip(*(derivatives([total([0], [1], [2])], p) for p in points.tolist()), strict=True)
    check(framework, lambda f, v: f.logcumsumexp(v, 0)[-1], points, *expected)


# Of two variables: a function with the derivatives of a pair, and a point.
HUGE_STEPS = {
    "logaddexp": (lambda f, v: f.logaddexp(v[0], v[1]), [0, 0]),
    "logsubexp": (lambda f, v: f.logsubexp(v[0], v[1]), [3, 0]),
    "sum": (lambda f, v: f.logsumexp(v), [0, 0]),
    "dominated sum": (lambda f, v: f.logsumexp(v), [3, 0]),
    "weighted": (lambda f, v: f.logsumexp(v, b=2), [0, 0]),
    "scan": (lambda f, v: f.logcumsumexp(v, 0)[1], [0, 0]),
    "product": (lambda f, v: f.logmatmulexp(v / 2, v / 2), [0, 0]),
}


@pytest.mark.parametrize("name", HUGE_STEPS)
def test_tangents_near_the_largest_float(framework, kind, name):
    function, point = HUGE_STEPS[name]
    op, size = OPERATIONS[2 if name == "logsubexp" else 0], 0.75 * float(np.finfo(kind).max)
    directions = np.array([[1, 1], [1, -1], [-1, 0]])
    gradient = [op.derivative(*point, [i]) for i in (0, 1)]
    hessian = [[op.derivative(*point, [i, j]) for j in (0, 1)] for i in (0, 1)]

    def value(v):
        return function(framework.front, v)

    def changes(v, step):
        return [framework.jvp(f, (v,), (step,))[1] for f in (value, framework.modes[1](value))]

    operands = np.array([point] * 3, kind), (size * directions).astype(kind)
    results = framework.run(framework.vmap(changes), *operands)
    for found, expected in zip(results, (gradient, hessian), strict=True):
        assert_allclose(found.astype(float) / size, directions @ expected, 1e-6, 1e-7)


def test_a_scans_cotangents_near_the_largest_float(framework, kind):
    def pull_back(x, cotangent):
        return framework.vjp(lambda x: framework.front.logcumsumexp(x, 0), x)[1](cotangent)

    size = 0.75 * float(np.finfo(kind).max)
    (found,) = framework.run(
        pull_back, np.array([0, -1, -inf], kind), np.array([0, size, size], kind)
    )
    assert_allclose(found[1:], [size * (2 / (1 + math.e)), 0], 1e-6)


@pytest.mark.parametrize(
    ("b", "dx", "db", "expected"),
    [
        ([1, 2, -3], [1, 0, 0], [0, 0, 0], inf),
        ([1, 2, -3], [1, 1, 2], [0, 0, 0], -inf),
        ([1, 2, -3], [5, 5, 5], [0, 0, 0], 5),
        ([1, 2, -3], [0, 0, 0], [2, -1, 0], inf),
        ([0, 0, 0], [1, 2, 3], [-2, 1, 0], -inf),
    ],
)
def test_forward_mode_at_a_sum_of_exactly_zero(framework, kind, b, dx, db, expected):
    def change(x, b, dx, db):
        def magnitude(x, b):
            return framework.front.logsumexp(x, b=b, return_sign=True)[0]

        return framework.jvp(magnitude, (x, b), (dx, db))[1:]

    assert framework.run(change, *np.array([[0, 0, 0], b, dx, db], kind)) == [expected]
