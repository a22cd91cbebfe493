"""The functions have the bits of NumPy's front, under every transform that moves data."""

import subprocess
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import P
from numpy.testing import assert_array_equal

import logaddexp
from logaddexp import jax as front

RANDOM = np.random.default_rng(0)
X, Y = (3 * RANDOM.standard_normal((2, 4, 60))).astype(np.float32)
X[0, :4], Y[0, :4] = [-np.inf, 0, np.nan, np.inf], [-np.inf, -100, 1, 2]

# Each takes a library and two matrices, and keeps their rows apart.
CALLS = {
    "pair": lambda f, x, y: f.logaddexp(x, y),
    "sum": lambda f, x, y: f.logsumexp(x, -1, y, True),
    "scan": lambda f, x, y: f.logcumsumexp(x, -1, reverse=True),
    "softmax": lambda f, x, y: f.softmax(x + y, -1, where=y > 0.5, temperature=0.7),
    "product": lambda f, x, y: f.logmatmulexp(x[..., None, :], y[..., None]),
    "tokens": lambda f, x, y: f.selective_log_softmax(x + y, (x + y > 1) * 7, temperature=0.7),
    "entropy": lambda f, x, y: f.softmax_entropy(x + y)[..., None],
    "kl": lambda f, x, y: f.softmax_kl(x + y, 2 * y + x)[..., None],
}


def assert_bits(actual, expected):
    for ours, numpys in zip(jax.tree.leaves(actual), jax.tree.leaves(expected), strict=True):
        assert ours.dtype == numpys.dtype
        assert_array_equal(np.asarray(ours).astype(float), numpys.astype(float), strict=True)


def test_pairs_broadcast(op):
    for operands in ((X[:, :1], Y[0]), (X, 0)):
        assert_bits(*(getattr(f, op.name)(*operands) for f in (front, logaddexp)))


def test_sums_scans_and_products(dtype):
    x, y = X.astype(dtype), Y.astype(dtype)
    for name, operands, options in [
        ("logsumexp", (x,), {}),
        ("logsumexp", (x, 1), {"mode": "fast"}),
        ("logsumexp", (x, (0,), y[1], True, True), {}),
        ("logsumexp", (x, 1, y), {"where": Y > 0}),
        ("logsumexp", (x, -1), {"where": Y[1] > 0, "dtype": np.float64}),
        ("logsumexp", (x[:, :0], 1), {}),
        ("logcumsumexp", (x[1:],), {}),
        ("logcumsumexp", (x, 0), {"reverse": True, "dtype": np.float64}),
        ("logmatmulexp", (x[None], y.T), {}),
        ("logmatmulexp", (x[1], y[1]), {}),
    ]:
        assert_bits(*(getattr(f, name)(*operands, **options) for f in (front, logaddexp)))


@pytest.mark.parametrize("name", CALLS)
def test_transforms(name):
    call, whole = partial(CALLS[name], front), partial(CALLS[name], logaddexp)
    mesh = jax.make_mesh((2,), ("rows",), (jax.sharding.AxisType.Auto,))
    sharded = jax.shard_map(call, mesh=mesh, in_specs=(P("rows"), P()), out_specs=P("rows"))
    assert_bits(jax.vmap(call, (1, 0))(X.T, Y), whole(X, Y))
    assert_bits(jax.vmap(call, (0, None))(X, Y[1]), whole(X, Y[1]))
    assert_bits(jax.lax.scan(lambda _, rows: (None, call(*rows)), None, (X, Y))[1], whole(X, Y))
    assert_bits(jax.jit(sharded)(X, Y[1]), whole(X, Y[1]))
    gradients = (jax.grad(lambda *xy, f=f: f(*xy).sum(), (0, 1)) for f in (sharded, call))
    for pair in zip(*(jax.jit(g)(X[2:], abs(Y[1])) for g in gradients), strict=True):
        np.testing.assert_allclose(*pair, rtol=1e-5)


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("spec", [P("i"), P(None, "i")])
def test_explicit_shardings_are_kept(name, spec):
    call, operands = partial(CALLS[name], front), (X[2:], abs(Y[2:]))
    gradient = jax.grad(lambda x, y: call(x, y).sum())
    expected = call(*operands), gradient(*operands)
    with jax.set_mesh(jax.make_mesh((2,), ("i",), (jax.sharding.AxisType.Explicit,))):
        x, y = jax.device_put(operands, spec)
        assert_bits((call(x, y), gradient(x, y)), jax.tree.map(np.asarray, expected))
        assert jax.typeof(call(x, y)).sharding.spec[0] == spec[0]
        assert jax.typeof(gradient(x, y)) == jax.typeof(x)


def test_types_follow_jax():
    with jax.disable_jit():
        assert front.logaddexp2(jnp.float16(3), 3.0) == 4
    for x, y in [
        (1, 2),
        (jnp.int8(1), 2),
        (jnp.bfloat16(1), 0.5),
        (jnp.float16(1), jnp.bfloat16(1)),
    ]:
        assert front.logaddexp(x, y).dtype == jnp.logaddexp(x, y).dtype


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: front.logsubexp(1j, 1), TypeError, "not complex"),
        (lambda: front.logaddexp(X, Y.T), TypeError, "incompatible shapes"),
        (lambda: front.logaddexp(X, Y, mode="quick"), ValueError, "unknown mode"),
        (lambda: front.logsumexp(X, 2), ValueError, "out of bounds"),
        (lambda: front.logsumexp(X, where=Y), TypeError, "must hold bools"),
        (lambda: front.logsumexp(X, where=Y[None] > 0), ValueError, "where has shape"),
        (lambda: front.logsumexp(X, b=Y.T), ValueError, "b has shape"),
        (lambda: front.logsumexp(X, b="1"), TypeError, "b is a str that JAX cannot read"),
        (lambda: front.logsumexp(X, 1.0), TypeError, "axis must be an integer"),
        (lambda: front.logcumsumexp(X, 0.0), TypeError, "axis must be an integer"),
        (lambda: front.logsumexp(Y[1] * 1j, dtype=float), TypeError, "dtype must be complex"),
        (lambda: front.logmatmulexp(X[:, None, :1], Y[:2, None]), ValueError, r"\(2, 1, 60\)"),
        (lambda: front.logcumsumexp(X, dtype=int), TypeError, "dtype must be"),
        (lambda: front.logmatmulexp(X, Y), ValueError, "60"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_handler_reports_its_errors():
    call = jax.ffi.ffi_call("logaddexp_pair", jax.ShapeDtypeStruct(X.shape, X.dtype))
    with pytest.raises(Exception, match=r"INVALID_ARGUMENT.*no such operation"):
        call(X, Y, options=np.array([99, 0])).block_until_ready()


def test_our_declarations_match_xlas():
    here = Path(__file__).parent
    folders = (f"-I{f}" for f in (jax.ffi.include_dir(), here.parents[2] / "python/native/jax"))
    subprocess.run(["c++", "-fsyntax-only", "-xc++", *folders, here / "layouts.h"], check=True)
