"""The JAX front end on a real GPU, against its CPU kernels. run.sh runs this."""

import os

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from logaddexp import jax as front

# Without a GPU, TEST_DEVICE=cpu tries these tests themselves.
DEVICE = jax.devices(os.environ.get("TEST_DEVICE", "cuda"))[-1]  # with several, not the default
CPU = jax.devices("cpu")[0]

CALLS = {
    "logaddexp": lambda x: front.logaddexp(x, x[0]),
    "logsumexp": lambda x: front.logsumexp(x, 1),
    "log_softmax": lambda x: front.log_softmax(x, 1),
    "logcumsumexp": lambda x: front.logcumsumexp(x, 1),
    "tokens": lambda x: front.selective_log_softmax(x, jnp.zeros(len(x), jnp.int32)),
}


def normal(shape, seed, dtype=jnp.float32):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def on_both(function, x):
    return (np.asarray(function(jax.device_put(x, d)), np.float32) for d in (DEVICE, CPU))


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("shape", [(1000, 8), (2, 300_000)])
@pytest.mark.parametrize("dtype", [jnp.bfloat16, jnp.float32])
def test_values(name, shape, dtype):
    np.testing.assert_array_equal(*on_both(jax.jit(CALLS[name]), normal(shape, 0, dtype)))


@pytest.mark.parametrize("name", CALLS)
def test_gradients(name):
    gradient = jax.jit(jax.grad(lambda x: CALLS[name](x).sum()))
    np.testing.assert_allclose(*on_both(gradient, normal((30, 1031), 0)), rtol=1e-5, atol=1e-5)


def test_replays_see_new_values():
    """XLA puts a long enough chain of calls into a command buffer."""

    @jax.jit
    def chain(x):
        for _ in range(8):
            x = front.logaddexp(x, x[::-1])
        return front.logsumexp(x, 1)

    for seed in range(4):
        np.testing.assert_array_equal(*on_both(chain, normal((4, 100_000), seed)))
