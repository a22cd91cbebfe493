"""The functions of `lax.reduce` and its relatives, in which a kernel would make XLA abort."""

import traceback
from collections.abc import Sequence
from typing import Any

from jax import Array
from jax.extend.mlir.dialects import stablehlo

_OWNERS = stablehlo.ReduceOp, stablehlo.ReduceWindowOp, stablehlo.ScatterOp


def is_being_lowered() -> bool:
    """Whether JAX is lowering such a function, or one that it calls.

    JAX does not tell a lowering rule, and a jitted function is lowered apart from its caller. So
    this looks for the unfinished operation among the variables of JAX's own rules.
    """
    return any(
        isinstance(variable, _OWNERS)
        for frame, _ in traceback.walk_stack(None)
        if frame.f_globals.get("__name__", "").startswith("jax.")
        for variable in frame.f_locals.values()
    )


def refuse(*operands: Array, **options: Any) -> Sequence[Array]:
    raise NotImplementedError(
        "XLA cannot call this function inside that of lax.reduce, lax.reduce_window or "
        ".at[].apply. Use logaddexp there, or call logsumexp on the whole array"
    )
