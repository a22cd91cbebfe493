"""A call of a public function: from the caller's arguments to a kernel or an operator."""

from typing import Any, Literal

import torch
from torch import Tensor

from logaddexp.torch import _kernels, _operands, _out
from logaddexp.torch._autograd import record_result
from logaddexp.torch._eager import is_plain
from logaddexp.torch._kernels import native
from logaddexp.torch._pairwise import Pairwise

Mode = Literal["accurate", "fast"]


def call(
    op: Pairwise, x: Any, y: Any, out: Tensor | None, mode: Mode, names: _operands.Names
) -> Tensor:
    fast = mode == "fast"
    if not fast and mode != "accurate":
        raise ValueError(f"unknown mode {mode!r}; the choices are 'accurate' and 'fast'")
    in_place = out is x or out is y  # before promotion replaces them
    plain = is_plain(x, y)
    if not plain:
        x, y = _operands.promote(x, y, names)
        plain = is_plain(x, y)
    forward = _eager if plain else _dispatch
    if out is None:
        return forward(op, x, y, fast)
    _out.check(x, y, out)
    if not (plain and _out.write_directly(op.operation, x, y, out, fast)):
        _out.copy(forward(op, x, y, fast), out, in_place)
    return out


def _dispatch(op: Pairwise, x: Tensor, y: Tensor, fast: bool) -> Tensor:
    return op.forward(x, y, *op.selector, fast)


def _eager(op: Pairwise, x: Tensor, y: Tensor, fast: bool) -> Tensor:
    """What the dispatcher would do with plain tensors."""
    if native.same_layout(x, y):
        result = torch.empty_like(x)
        native.forward(op.operation, x, y, result, fast)
    else:
        result = _kernels.forward(op.operation, x, y, fast)
    if x.requires_grad or y.requires_grad:
        result = record_result((result, op), x, y)
    return result
