"""softmax and log_softmax: from the caller's arguments to a kernel or an operator."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import handle_torch_function, has_torch_function_variadic

from logaddexp._arguments import Mode, is_fast, temperature_of
from logaddexp.torch import _call, _operands, _out
from logaddexp.torch._host import DTYPES
from logaddexp.torch._options import Dims, alone, asked_for, autocast, dims_of, mask_of, narrowed
from logaddexp.torch._row_operator import RowOperator
from logaddexp.torch._schemas import LOG_SOFTMAX, SOFTMAX


def _normalise(
    function: Callable[..., Tensor],
    op: RowOperator,
    input: Tensor,
    dim: Dims,
    dtype: torch.dtype | None,
    where: Tensor | None,
    temperature: float,
    out: Tensor | None,
    mode: Mode,
) -> Tensor:
    result: Tensor
    if has_torch_function_variadic(input, where, out) and (
        others := _call.takers(input, where, out)
    ):
        options: Any = {"where": where, "temperature": temperature, "out": out, "mode": mode}
        result = handle_torch_function(function, others, input, dim, dtype, **options)
        return result
    if dim is None:
        raise TypeError(f"{function.__name__}() needs a dim")
    fast, asked = is_fast(mode), asked_for(dtype, out)
    if dtype is not None and isinstance(input, Tensor) and input.dtype not in DTYPES:
        input = input.to(dtype)  # as PyTorch does, with its warning for a complex type
    if isinstance(temperature, (torch.SymInt, torch.SymFloat)):
        temperature = float(temperature)  # which fixes its value in the graph
    x, natural = _operands.values(input, asked)
    mask = None if where is None else mask_of(where, x.shape, x.device)
    if out is not None:
        _out.check(x, x, out)
    dims, result_type = dims_of(dim, x.ndim), asked or autocast(x, natural)
    result = op(narrowed(x, dtype), mask, dims, temperature_of(temperature), result_type, fast)
    return result if out is None else _out.copy(result, out, out is input)


def log_softmax(
    input: Tensor,
    dim: Dims = None,
    dtype: torch.dtype | None = None,
    *,
    where: Tensor | None = None,
    temperature: float = 1.0,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: Dims = None,
) -> Tensor:
    """Log-probabilities, z - logsumexp(z) with z = input / temperature, correctly rounded.

    Args:
        input: The logits. A term of -inf has a probability of 0, and no gradient.
        dim: The dimension or dimensions whose probabilities add up to 1. It is required.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        where: Bools that broadcast to the terms. False drops a term.
        temperature: A positive, finite number that divides the logits, exactly.
        out: A tensor to write the result into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.
        axis: Another name for `dim`, as in PyTorch.

    >>> log_softmax(torch.tensor([30.0, 5, 4]), 0)
    tensor([-1.8997e-11, -2.5000e+01, -2.6000e+01])
    """
    dim = dim if axis is None else alone(axis, dim)
    return _normalise(log_softmax, LOG_SOFTMAX, input, dim, dtype, where, temperature, out, mode)


def softmax(
    input: Tensor,
    dim: Dims = None,
    dtype: torch.dtype | None = None,
    *,
    where: Tensor | None = None,
    temperature: float = 1.0,
    out: Tensor | None = None,
    mode: Mode = "accurate",
    axis: Dims = None,
) -> Tensor:
    """Probabilities, e**z / sum(e**z) with z = input / temperature, correctly rounded.

    Args:
        input: The logits. A term of -inf has a probability of 0, and no gradient.
        dim: The dimension or dimensions whose probabilities add up to 1. It is required.
        dtype: The result's type. A wider one costs no copy and no second rounding.
        where: Bools that broadcast to the terms. False drops a term.
        temperature: A positive, finite number that divides the logits, exactly.
        out: A tensor to write the result into.
        mode: "accurate" rounds correctly. "fast" allows a small error, and never takes longer on
            data that is hard to round.
        axis: Another name for `dim`, as in PyTorch.

    >>> softmax(torch.tensor([[1, 1], [-torch.inf, -torch.inf]]), 1)
    tensor([[0.5000, 0.5000],
            [0.0000, 0.0000]])
    """
    dim = dim if axis is None else alone(axis, dim)
    return _normalise(softmax, SOFTMAX, input, dim, dtype, where, temperature, out, mode)
