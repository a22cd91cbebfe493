"""Makes a front end take the route of a GPU, on the CPU."""

import contextlib

import pytest

from logaddexp.torch import _chain_operator


@contextlib.contextmanager
def composing(framework, can_retry=True):
    """Without a retry, it is the route of a CUDA graph or of `jax.export`."""
    with pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as stack:
        if framework == "torch":
            patch.setattr(_chain_operator, "has_kernel", lambda _: False)
            patch.setattr(_chain_operator, "can_wait_for", lambda _: can_retry)
        else:
            jax, module = map(pytest.importorskip, ["jax", "logaddexp.jax._primitive"])
            route = "_off_cpu" if can_retry else "_exported"
            patch.setattr(module.Primitive, "_for", lambda self, _: getattr(self, route))
            jax.clear_caches()
            stack.callback(jax.clear_caches)
        yield
