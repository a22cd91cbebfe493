"""The rows for logaddexp.jax, beside JAX's own functions. Both are jitted."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from cases import SIDE, Case, N


def jax_cases() -> Iterator[Case]:
    import jax
    import jax.numpy as jnp

    from logaddexp import jax as ours

    def row(
        work: str, make: Callable[[Any], Any], pair: Any, *operands: Any, units: int = N
    ) -> Case:
        first, second = (jax.jit(make(function)) for function in pair)
        return Case(
            f"JAX {work}",
            "float32",
            units,
            lambda: jax.block_until_ready(first(*operands)),
            lambda: jax.block_until_ready(second(*operands)),
            "JAX",
            check=lambda: np.testing.assert_allclose(
                first(*operands), second(*operands), 1e-3, 1e-3
            ),
        )

    x, y = jax.random.normal(jax.random.key(0), (2, SIDE, SIDE))
    adds = ours.logaddexp, jnp.logaddexp
    sums = ours.logsumexp, jax.nn.logsumexp
    scans = ours.logcumsumexp, jax.lax.cumlogsumexp
    yield row("logaddexp 1M", lambda f: f, adds, x, y)
    yield row("logaddexp 1M, gradient", lambda f: jax.grad(lambda a, b: f(a, b).sum()), adds, x, y)
    yield row("logaddexp 1M, in a chain", lambda f: lambda a, b: f(a / 2, b + 1) * a, adds, x, y)
    for name, pair in (("logsumexp", sums), ("logcumsumexp", scans)):
        yield row(f"{name} [1024,1024]", lambda f: lambda a: f(a, 1), pair, x)
        yield row(f"{name} one row of 1M", lambda f: lambda a: f(a, 0), pair, x.ravel())
    yield row(
        "scan step of 16",
        lambda f: lambda a: jax.lax.scan(lambda c, e: (f(c / 2, e), None), a[0], a)[0],
        adds,
        x[:, :16],
        units=SIDE,
    )
