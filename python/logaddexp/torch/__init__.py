"""Correctly rounded arithmetic on logarithms for PyTorch, with gradients that never invent NaN."""

from torch import Tensor

from logaddexp.torch import _call, _operators
from logaddexp.torch._call import Mode

__all__ = ["logaddexp", "logaddexp2", "logsubexp"]

_LOGADDEXP, _LOGADDEXP2 = _operators.define("logaddexp", "logaddexp2", flag="base2")
(_LOGSUBEXP,) = _operators.define("logsubexp")


def logaddexp(
    x: Tensor | float, y: Tensor | float, *, out: Tensor | None = None, mode: Mode = "accurate"
) -> Tensor:
    """log(e**x + e**y), elementwise.

    `accurate` rounds correctly, and is within 1 ULP in float64. `fast` allows 4 ULP in float32 and
    float64. Integers and Python numbers take the other operand's floating type, or the default one.
    """
    return _call.call(_LOGADDEXP, x, y, out, mode, ("x", "y"))


def logaddexp2(
    x: Tensor | float, y: Tensor | float, *, out: Tensor | None = None, mode: Mode = "accurate"
) -> Tensor:
    """log2(2**x + 2**y), elementwise; otherwise like `logaddexp`."""
    return _call.call(_LOGADDEXP2, x, y, out, mode, ("x", "y"))


def logsubexp(
    input: Tensor | float,
    other: Tensor | float,
    *,
    out: Tensor | None = None,
    mode: Mode = "accurate",
) -> Tensor:
    """log(e**input - e**other), elementwise: NaN if input < other. Otherwise like `logaddexp`."""
    return _call.call(_LOGSUBEXP, input, other, out, mode, ("input", "other"))
