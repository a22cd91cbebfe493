"""Drop-ins for torch.logaddexp and torch.logaddexp2, with gradients that never invent NaN."""

from typing import Any, Literal

from torch import Tensor

from logaddexp.torch import _operands, _operators, _out
from logaddexp.torch._eager import is_plain

__all__ = ["logaddexp", "logaddexp2"]


def logaddexp(
    x: Tensor | float,
    y: Tensor | float,
    *,
    out: Tensor | None = None,
    mode: Literal["accurate", "fast"] = "accurate",
) -> Tensor:
    """log(e**x + e**y), elementwise.

    `accurate` rounds correctly, and is within 1 ULP in float64. `fast` allows 4 ULP in float32 and
    float64. Integers and Python numbers take the other operand's floating type, or the default one.
    """
    return _call(x, y, out, mode, False)


def logaddexp2(
    x: Tensor | float,
    y: Tensor | float,
    *,
    out: Tensor | None = None,
    mode: Literal["accurate", "fast"] = "accurate",
) -> Tensor:
    """log2(2**x + 2**y), elementwise; otherwise like `logaddexp`."""
    return _call(x, y, out, mode, True)


def _call(x: Any, y: Any, out: Tensor | None, mode: str, base2: bool) -> Tensor:
    fast = mode == "fast"
    if not fast and mode != "accurate":
        raise ValueError(f"unknown mode {mode!r}; the choices are 'accurate' and 'fast'")
    in_place = out is x or out is y  # before promotion replaces them
    plain = is_plain(x, y)
    if not plain:
        x, y = _operands.promote(x, y)
        plain = is_plain(x, y)
    forward = _operators.eager_forward if plain else _operators.dispatch_forward
    if out is None:
        return forward(x, y, base2, fast)
    _out.check(x, y, out)
    if not (plain and _out.write_directly(x, y, out, base2, fast)):
        _out.copy(forward(x, y, base2, fast), out, in_place)
    return out
