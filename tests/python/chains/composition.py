"""Makes a front end take the route of a GPU, on the CPU."""

import contextlib

import pytest

from logaddexp.torch import _chain_operator


@contextlib.contextmanager
def composing(framework):
    with pytest.MonkeyPatch.context() as patch, contextlib.ExitStack() as stack:
        if framework == "torch":
            patch.setattr(_chain_operator, "has_kernel", lambda _: False)
        else:
            jax, module = map(pytest.importorskip, ["jax", "logaddexp.jax._primitive"])
            patch.setattr(module.Primitive, "_for", lambda self, _: self._off_cpu)
            jax.clear_caches()
            stack.callback(jax.clear_caches)
        yield
