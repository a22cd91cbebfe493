"""Uses each front end of an installed wheel. The expected values are from mpmath."""

import shutil
from importlib import metadata

import dask.array as da
import jax
import numba
import numpy as np
import threadpoolctl
import torch

import logaddexp
import logaddexp.jax
import logaddexp.torch

assert not any(map(shutil.which, ("cc", "c++", "gcc", "clang")))
assert logaddexp.__version__ == metadata.version("logaddexp")
assert {"highway.txt", "nanobind.txt"} <= {file.name for file in metadata.files("logaddexp")}

pair, expected = np.float32([-1.2039728, -0.35667494]), np.float32(-4.6109008e-10)
for front, convert in (
    (logaddexp, np.asarray),
    (logaddexp, lambda a: da.from_array(a, 2)),
    (logaddexp.torch, torch.from_numpy),
    (logaddexp.jax, jax.numpy.asarray),
):
    x, y = (convert(np.full(100, each)) for each in pair)
    for result in (
        front.logaddexp(x, y)[50],
        front.logsumexp(convert(pair), 0),
        front.logcumsumexp(convert(pair), 0)[1],
        front.logmatmulexp(convert(pair), convert(0 * pair)),
    ):
        assert np.asarray(result) == expected, front

masked = torch.full((2,), -torch.inf, requires_grad=True)
assert torch.autograd.grad(logaddexp.torch.logsumexp(masked), masked)[0].tolist() == [0.5, 0.5]
assert jax.grad(logaddexp.jax.logaddexp)(-np.inf, -np.inf) == 0.5
assert numba.njit(lambda x, y: logaddexp.logaddexp(x, y))(*pair) == expected
with threadpoolctl.threadpool_limits(1):
    assert logaddexp.info().threads == 1
print(logaddexp.info())
