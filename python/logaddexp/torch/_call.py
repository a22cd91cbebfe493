"""A call of a public function: from the caller's arguments to a kernel or an operator."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling
from torch.overrides import (
    handle_torch_function,
    has_torch_function,
    has_torch_function_variadic,
)

from logaddexp._arguments import Mode, is_fast
from logaddexp.torch import _library, _operands, _out
from logaddexp.torch._pairwise import Pairwise


def takers(*operands: Any) -> list[Any]:
    """What to give handle_torch_function; nothing if nobody takes the call itself.

    Function modes and objects that are not tensors do. Subclasses of Tensor get the operator.
    """
    others = [None if isinstance(a, Tensor) else a for a in operands]
    return others if has_torch_function(others) else []


def call(
    function: Callable[..., Any], op: Pairwise, x: Any, y: Any, out: Tensor | None, mode: Mode
) -> Tensor:
    """For what a direct call has declined."""
    in_place = out is x or out is y  # before promotion replaces them
    is_eager = not is_dynamo_compiling()
    if has_torch_function_variadic(x, y, out):
        if others := takers(x, y, out):
            return _hand_over(function, others, x, y, out, mode)
    elif (
        is_eager
        and type(x) is type(y) is Tensor
        and x.ndim
        and y.ndim
        and (cast := _operands.CASTS.get((x.dtype, y.dtype)))
    ):  # mixed types, at a fraction of the cost below
        x, y = cast(x), cast(y)
        direct: Tensor | None = op.native.call_directly(x, y, out, mode)
        if direct is not None:
            return direct

    fast = is_fast(mode)
    if function.__name__ == "logaddexp" and (_operands.is_complex(x) or _operands.is_complex(y)):
        return torch.logaddexp(*_operands.complex_pair(x, y), out=out)
    x, y = _operands.promote(x, y)
    if out is not None:
        _out.check(x, y, out)
        if is_eager and _out.write_directly(op, x, y, out, mode):
            return out
    result: Tensor | None = op.native.call_directly(x, y, None, mode) if is_eager else None
    if result is None:
        result = _library.call(op.forward, x, y, *op.selector, fast)
    return result if out is None else _out.copy(result, out, in_place)


def _hand_over(
    function: Callable[..., Any], others: list[Any], x: Any, y: Any, out: Any, mode: Mode
) -> Tensor:
    keywords: dict[str, Any] = {} if out is None else {"out": out}
    if mode != "accurate":
        keywords["mode"] = mode
    result: Tensor = handle_torch_function(function, others, x, y, **keywords)
    return result
