"""The functions on tokens: from the caller's arguments to an operator."""

from collections.abc import Callable
from typing import Any, Literal, overload

import torch
from torch import Tensor
from torch.overrides import handle_torch_function, has_torch_function_variadic

from logaddexp import _indices
from logaddexp._arguments import Mode, is_fast, temperature_of
from logaddexp.torch import _call, _operands, _sharded_tokens
from logaddexp.torch._options import asked_for, autocast, from_the_end, narrowed
from logaddexp.torch._schemas import KL, SELECTIVE
from logaddexp.torch._sharded import has_cut_rows


def _takers(*operands: Any) -> list[Any]:
    return _call.takers(*operands) if has_torch_function_variadic(*operands) else []


def _logits(name: str, given: Any, dtype: torch.dtype | None) -> tuple[Tensor, torch.dtype]:
    """As the kernels can read them, and the result's type."""
    if not isinstance(given, Tensor):
        raise TypeError(f"{name} must be a tensor, not {type(given).__name__}")
    if given.ndim == 0:
        raise IndexError(f"{name} has no dimension for the vocabulary")
    asked = asked_for(dtype, None)
    x, natural = _operands.values(given, asked)
    return narrowed(x, dtype), asked or autocast(x, natural)


def _dim(dim: int, axis: int | None, rank: int) -> int:
    if axis is not None and dim != -1:
        raise TypeError("dim and axis are two names for one argument; pass only one")
    return from_the_end(dim if axis is None else axis, rank)


def _temperature(given: Any) -> float:
    is_symbol = isinstance(given, (torch.SymInt, torch.SymFloat))
    return temperature_of(float(given) if is_symbol else given)  # which fixes its value in a graph


def _check_device(name: str, other: Tensor, x: Tensor) -> None:
    if other.device != x.device:
        raise RuntimeError(f"the logits are on {x.device}, but {name} is on {other.device}")


def index_of(given: Any, x: Tensor) -> Tensor:
    """In int64."""
    if not isinstance(given, Tensor):
        raise TypeError(f"index must be a tensor, not {type(given).__name__}")
    _operands.check_dense("index", given)
    dtype = given.dtype
    is_integer = not (dtype.is_floating_point or dtype.is_complex or dtype == torch.bool)
    _indices.check_integers(is_integer, dtype)
    _check_device("index", given, x)
    index = given if dtype == torch.int64 else given.long()
    return index.masked_fill(index < 0, 2**63 - 1) if dtype == torch.uint64 else index


def _selective(x: Tensor, index: Tensor, dim: int, *options: Any) -> tuple[Tensor, Tensor]:
    run = _sharded_tokens.selective if has_cut_rows(x, [dim]) else SELECTIVE
    out, entropy, *_ = run(x, index, dim, *options)
    return out, entropy


@overload
def selective_log_softmax(
    logits: Tensor,
    index: Tensor,
    dim: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: Literal[False] = ...,
    dtype: torch.dtype | None = ...,
    mode: Mode = ...,
    axis: int | None = ...,
) -> Tensor: ...
@overload
def selective_log_softmax(
    logits: Tensor,
    index: Tensor,
    dim: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: Literal[True],
    dtype: torch.dtype | None = ...,
    mode: Mode = ...,
    axis: int | None = ...,
) -> tuple[Tensor, Tensor]: ...
@overload
def selective_log_softmax(
    logits: Tensor,
    index: Tensor,
    dim: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: bool,
    dtype: torch.dtype | None = ...,
    mode: Mode = ...,
    axis: int | None = ...,
) -> Tensor | tuple[Tensor, Tensor]: ...
def selective_log_softmax(
    logits: Tensor,
    index: Tensor,
    dim: int = -1,
    *,
    temperature: float = 1.0,
    ignore_index: int = _indices.IGNORE_INDEX,
    return_entropy: bool = False,
    dtype: torch.dtype | None = None,
    mode: Mode = "accurate",
    axis: int | None = None,
) -> Tensor | tuple[Tensor, Tensor]:
    """`log_softmax` at the given indices, correctly rounded, without computing the rest.

    Args:
        logits: A term of -inf has a probability of 0 and no gradient.
        index: Integers, in the logits' shape without `dim` or with any length along it.
        dim: The dimension of the vocabulary. `axis` is another name for it.
        temperature: Divides the logits, exactly.
        ignore_index: This index gives 0, with no gradient. A row with no other is not read, and its
            entropy is 0. Any other index outside the row is an IndexError, or gives NaN on a GPU.
        return_entropy: Whether to return each row's `softmax_entropy` too, from the same pass.
        dtype: The results' type. A wider one costs no copy.
        mode: "fast" never computes a row again in order to round it correctly.

    Returns:
        The log-probabilities, in the index's shape; or those and the entropies.

    >>> selective_log_softmax(torch.tensor([[-100.0, -113], [0, 0]]), torch.tensor([0, -100]))
    tensor([-2.2603e-06,  0.0000e+00])
    """
    if others := _takers(logits, index):
        options: Any = {"temperature": temperature, "ignore_index": ignore_index, "dtype": dtype}
        options |= {"return_entropy": return_entropy, "mode": mode, "axis": axis}
        function: Callable[..., Tensor | tuple[Tensor, Tensor]] = selective_log_softmax
        return handle_torch_function(function, others, logits, index, dim, **options)
    x, result_type = _logits("logits", logits, dtype)
    index, dim = index_of(index, x), _dim(dim, axis, x.ndim)
    is_single = _indices.lacks_axis(index.shape, x.shape, dim, RuntimeError)
    out, entropy = _selective(
        x,
        index.unsqueeze(dim) if is_single else index,
        dim,
        _temperature(temperature),
        _indices.ignore_index_of(ignore_index),
        bool(return_entropy),
        result_type,
        is_fast(mode),
    )
    out = out.squeeze(dim) if is_single else out
    return (out, entropy.squeeze(dim)) if return_entropy else out


def softmax_entropy(
    logits: Tensor,
    dim: int = -1,
    *,
    temperature: float = 1.0,
    dtype: torch.dtype | None = None,
    axis: int | None = None,
) -> Tensor:
    """-sum(p log p), where p = softmax(logits / temperature). Even a tiny entropy keeps its digits.

    Args:
        logits: A term of -inf adds nothing, and has no gradient.
        dim: The dimension of the vocabulary, which the result lacks. `axis` is another name for it.
        temperature: Divides the logits, exactly.
        dtype: The result's type. A wider one costs no copy.

    >>> softmax_entropy(torch.tensor([1.5, -torch.inf, 0.25]))
    tensor(0.5303)
    """
    result: Tensor
    if others := _takers(logits):
        options: Any = {"temperature": temperature, "dtype": dtype, "axis": axis}
        result = handle_torch_function(softmax_entropy, others, logits, dim, **options)
        return result
    x, result_type = _logits("logits", logits, dtype)
    dim = _dim(dim, axis, x.ndim)
    shape = [0 if own == dim else n for own, n in enumerate(x.shape, -x.ndim)]
    nothing = x.new_empty(shape, dtype=torch.int64)
    options = _temperature(temperature), _indices.IGNORE_INDEX, True, result_type, False
    result = _selective(x, nothing, dim, *options)[1]
    return result.squeeze(dim)


def softmax_kl(
    p_logits: Tensor,
    q_logits: Tensor,
    dim: int = -1,
    *,
    temperature: float = 1.0,
    dtype: torch.dtype | None = None,
    axis: int | None = None,
) -> Tensor:
    """KL(p, q) = sum(p log(p / q)) of two softmaxes. It is never negative, and 0 for equal rows.

    Args:
        p_logits: A term of -inf adds nothing, and has no gradient.
        q_logits: Of the same shape. If it masks a term that p has, the result is +inf, and the
            row's gradients are 0.
        dim: The dimension of the vocabulary, which the result lacks. `axis` is another name for it.
        temperature: Divides both, exactly.
        dtype: The result's type. A wider one costs no copy.

    >>> softmax_kl(torch.tensor([0, -torch.inf]), torch.zeros(2))
    tensor(0.6931)
    """
    result: Tensor
    if others := _takers(p_logits, q_logits):
        options: Any = {"temperature": temperature, "dtype": dtype, "axis": axis}
        result = handle_torch_function(softmax_kl, others, p_logits, q_logits, dim, **options)
        return result
    p, of_p = _logits("p_logits", p_logits, dtype)
    q, of_q = _logits("q_logits", q_logits, dtype)
    _indices.check_same_shape(p.shape, q.shape, RuntimeError)
    _check_device("q_logits", q, p)
    dim = _dim(dim, axis, p.ndim)
    run = _sharded_tokens.kl if has_cut_rows(p, [dim]) or has_cut_rows(q, [dim]) else KL
    dtype = torch.promote_types(of_p, of_q)
    divergence: Tensor = run(p, q, dim, _temperature(temperature), dtype)[0]
    return divergence.squeeze(dim)
