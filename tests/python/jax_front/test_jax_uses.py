"""What works with JAX's own functions works with ours."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from reference import rounded_sum

from logaddexp import jax as front

inf = math.inf


@pytest.mark.parametrize("wrap", [lambda f: f, lambda f: jax.jit(lambda x, y: f(x, y))])
def test_a_pair_as_the_function_of_a_reduction(wrap):
    x, add, nothing = jnp.arange(4, dtype=jnp.float32), wrap(front.logaddexp), np.float32(-inf)
    with jax.enable_x64(False):
        assert jax.lax.reduce(x, nothing, add, [0]) == pytest.approx(3.4401898, 2e-7)
        windows = jax.lax.reduce_window(x, nothing, add, [2], [2], "VALID")
        assert_array_equal(windows, front.logaddexp(x[::2], x[1::2]))
        assert x.at[1].apply(lambda v: add(v, v))[1] == front.logaddexp(x[1], x[1])


def test_only_the_calls_inside_a_reduction_lose_the_kernel(op):
    function = getattr(front, op.name)

    @jax.jit
    def both(x):
        before = function(x[0], x[1])
        return before, x.at[0].apply(lambda v: function(v, v - 1))[0], function(x[0], x[1])

    x = jnp.array([0, -720.0])  # XLA would flush the result
    before, inside, after = map(float, both(x))
    assert before == after == float(function(x[0], x[1])) != 0
    assert inside == pytest.approx(op.roughly(0, -1), 1e-15)


def test_forward_mode_of_a_window():
    def windows(x):
        return jax.lax.reduce_window(x, -inf, front.logaddexp, [2], [1], "VALID")

    x = jnp.array([-inf, -inf, 0, 1, 40])
    expected = jax.jvp(lambda x: front.logaddexp(x[:-1], x[1:]), (x,), (jnp.arange(5.0),))[1]
    assert_allclose(jax.jvp(windows, (x,), (jnp.arange(5.0),))[1][1:], expected[1:], 1e-15)


def test_a_pairs_gradients_inside_a_reduction(op):
    values = jnp.array([-inf, -40, 0, 1e-9, 1, inf, math.nan])
    for argument in (0, 1):
        gradient = jax.grad(getattr(front, op.name), argument)
        for y in values[:-1].tolist():
            found = values.at[:].apply(lambda x, y=y, gradient=gradient: gradient(x, y))
            assert_allclose(found, jax.vmap(gradient, (0, None))(values, y), 1e-14)


def test_a_sum_inside_a_reduction_names_the_alternative():
    with pytest.raises(NotImplementedError, match="Use logaddexp"):
        jax.lax.reduce(jnp.zeros(4), 0.0, lambda *xy: front.logsumexp(jnp.stack(xy)), [0])


@pytest.mark.parametrize(
    "function",
    [
        lambda v: front.logsumexp(v[1:], b=v[1:] + 1) + front.logsumexp(v, where=v < 2),
        lambda v: front.logaddexp(v, -v)[1] + front.logsubexp(v, v - 1)[1],
        lambda v: front.logcumsumexp(v)[-1] + front.logmatmulexp(v, v),
    ],
)
def test_debug_nans_reports_no_false_ones(function):
    v = jnp.array([-inf, 1, 2])
    with jax.debug_nans(True), jax.disable_jit():
        assert np.isfinite(jax.jvp(jax.value_and_grad(function), (v,), (jnp.ones(3),))[1][1]).all()


def test_debug_nans_reports_a_true_one():
    with jax.debug_nans(True), jax.disable_jit(), pytest.raises(FloatingPointError):
        front.logsumexp(jnp.ones(2), b=-1)


def test_a_scans_higher_derivatives_without_x64():
    def last(x):
        return front.logcumsumexp(x)[-1]

    x = np.random.default_rng(0).standard_normal(4).astype(np.float32)
    p = np.exp(x.astype(float)) / np.exp(x.astype(float)).sum()
    with jax.enable_x64(False):
        second = jax.jit(jax.hessian(last))(x)
        third = jax.jit(jax.grad(lambda x: jax.hessian(last)(x)[0, 0]))(x)
    assert_array_equal(second, (np.diag(p) - np.outer(p, p)).astype(np.float32))
    assert_allclose(third[0], p[0] * (1 - p[0]) * (1 - 2 * p[0]), 1e-5)


def test_where_by_position():
    x = jnp.arange(4.0)
    assert front.logsumexp(x, 0, None, False, False, x > 1) == rounded_sum([2, 3], np.float64)


def test_symbolic_shapes():
    def function(a, b):
        scanned = front.logcumsumexp(front.logaddexp(front.logmatmulexp(a, b), 0), 1)
        scanned = front.log_softmax(scanned, where=scanned > 0) + 9
        return front.logsumexp(scanned, b=scanned, where=scanned > 0) + front.logmatmulexp(
            a[0], a[0]
        )

    n, k, m = jax.export.symbolic_shape("n, k, m")
    shapes = [jax.ShapeDtypeStruct(shape, jnp.float32) for shape in [(n, k), (k, m)]]
    targets = ["pair", "pair_gradients", "rows"]
    allowed = [jax.export.DisabledSafetyCheck.custom_call(f"logaddexp_{t}") for t in targets]
    both = jax.jit(jax.value_and_grad(function))
    exported = jax.export.export(both, disabled_checks=allowed)(*shapes)
    a, b = jnp.arange(6, dtype=jnp.float32).reshape(2, 3), jnp.ones((3, 4), jnp.float32)
    jax.tree.map(assert_allclose, exported.call(a, b), both(a, b))
    with pytest.raises(ValueError, match=r"\(n, k\) cannot be multiplied"):
        jax.eval_shape(front.logmatmulexp, shapes[0], shapes[0])


@pytest.mark.parametrize("dims", [(0, None), (None, 0)])
def test_a_batch_does_not_copy_the_operand_that_it_shares(dims):
    def loss(a, b):
        return jnp.square(front.logmatmulexp(a, b)).sum()

    def by_formula(a, b):
        return jnp.square(jnp.log(jnp.exp(a) @ jnp.exp(b))).sum()

    a, b = np.random.default_rng(0).standard_normal((2, 64, 64))
    for make in [
        lambda f: jax.grad(lambda *both: jax.vmap(f, dims)(*both).sum(), (0, 1)),
        lambda f: jax.vmap(jax.grad(f, dims.index(0)), dims),
    ]:
        compiled = jax.jit(make(loss)).lower(a, b).compile()
        assert compiled.memory_analysis().temp_size_in_bytes <= 4 * a.nbytes
        assert_allclose(compiled(a, b), make(by_formula)(a, b), 1e-12)
    each = (jax.vmap(jax.grad(f, (0, 1)), dims)(a, b) for f in (loss, by_formula))
    jax.tree.map(assert_allclose, *each)


def test_complex_input_gets_jaxs_arithmetic():
    z = jnp.array([[1 + 2j, -1j, 3], [0.5, 2, 1j]])
    for ours, theirs in [
        (front.logaddexp(z, 1), jnp.logaddexp(z, 1)),
        (front.logaddexp2(z.real, z[0]), jnp.logaddexp2(z.real, z[0])),
        (front.logsumexp(z, 1, z.real, True), jax.nn.logsumexp(z, 1, z.real, True)),
        (front.logsumexp(z.real, b=z), jax.nn.logsumexp(z.real, b=z)),
        (front.logsumexp(z, where=z.real > 0), jax.nn.logsumexp(z, where=z.real > 0)),
        (front.logsumexp(z, return_sign=True)[1], jax.nn.logsumexp(z, return_sign=True)[1]),
        (front.log_softmax(z), jax.nn.log_softmax(z)),
        (front.logcumsumexp(z, -1, reverse=True), jax.lax.cumlogsumexp(z, 1, True)),
    ]:
        assert_allclose(ours, theirs, 1e-14, strict=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("x64", [False, True])
@pytest.mark.parametrize(
    ("a", "b"),
    [
        (np.float32([-1, -2]), 1e-50),
        (np.float32([-1, -2]), 1e-40),
        (np.float16([-1, -2]), 10**50),
        (np.float16([-1, -2]), [70_000, 3]),
        (np.float32([0, 0]), np.int32([2**24 + 1, 1 - 2**24])),
        (np.float32([0, 0]), np.int64([2**40, 3])),
        (np.float16([0, 0]), np.int16([2049, -2047])),
    ],
)
def test_a_number_or_an_integer_that_is_a_weight_keeps_its_value(x64, a, b):
    weights = np.broadcast_to(b, a.shape).astype(float)
    terms = weights * np.exp(a.astype(float))
    with jax.enable_x64(x64):
        function = jax.jit(lambda a: front.logsumexp(a, b=b, where=True))
        for result in (front.logsumexp(a, b=b), function(a), jax.vmap(function)(a[None])[0]):
            assert (result, result.dtype) == (rounded_sum(a, a.dtype, weights), a.dtype)
        assert_allclose(jax.grad(function)(a), (terms / terms.sum()).astype(a.dtype), 1e-3)
        first = np.eye(len(a), dtype=a.dtype)[0]
        assert_allclose(jax.jvp(function, (a,), (first,))[1], terms[0] / terms.sum(), 1e-3)


@pytest.mark.parametrize("container", [list, np.array])
def test_weights_from_the_host_keep_their_values_without_x64(container):
    a, b = np.float32([-1, -2]), [1e-50, 3e-50]
    with jax.enable_x64(False):
        result = front.logsumexp(a, b=container(b))
    assert (result, result.dtype) == (rounded_sum(a, a.dtype, b), a.dtype)


def test_an_operand_that_jax_cannot_read_is_named():
    with pytest.raises(TypeError, match=r"b is a MaskedArray that JAX cannot read: .*filled"):
        front.logsumexp(jnp.ones(2), b=np.ma.array([1.0, 2], mask=[0, 1]))


def test_operands_of_two_ranks_pass_where_jaxs_own_functions_take_them():
    x, row = jnp.zeros((2, 3, 3)), jnp.ones(3)
    with jax.numpy_rank_promotion("raise"):
        for result in front.logsumexp(x, -1, where=row > 0), front.logmatmulexp(x, x[0]):
            assert_allclose(result, math.log(3), 1e-7)
