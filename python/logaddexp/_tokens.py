"""Token log-probabilities, entropy and KL divergence of arrays."""

from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from logaddexp import _indices, _native
from logaddexp._arguments import (
    DType,
    Mode,
    axis_of,
    floating,
    has_kernel,
    is_fast,
    readable,
    result_type,
    temperature_of,
)
from logaddexp._containers import Array, check_aligned, filled, read
from logaddexp._numpy_arithmetic import integer_gaps

_SELECTIVE, _KL = (_native.ROW_OPERATIONS[name] for name in ("selective_log_softmax", "softmax_kl"))


def _read_logits(axis: Any, dtype: Any, **given: Any) -> tuple[list[Array], int, DType]:
    """As the kernels can read them, with -inf for what is masked; the axis; the result's type."""
    parts = [read(each) for each in given.values()]
    types = {floating(n, v.dtype, given[n]) for n, (v, _) in zip(given, parts, strict=True)}
    is_mixed = len(types) > 1 and all(each.itemsize == 2 for each in types)
    chosen = result_type(np.dtype(np.float32) if is_mixed else np.result_type(*types), dtype, None)
    if not has_kernel(chosen):
        raise TypeError(f"the kernels take float16, bfloat16, float32 and float64, not {chosen}")
    _indices.check_same_shape(parts[0][0].shape, parts[-1][0].shape)
    along = axis_of(axis, parts[0][0].ndim, "an integer")

    def plain(values: Array, kept: Array | None) -> Array:
        if values.dtype.kind in "iu":
            return filled(integer_gaps(values, (along,), kept, np.dtype(float)), kept)
        return filled(readable(values, chosen), kept)

    return [plain(*part) for part in parts], along, chosen


def _read_index(given: Any, length: int, ignore_index: int) -> Array:
    index, kept = read(given)
    is_empty_list = index.size == 0 and isinstance(given, (list, tuple))
    _indices.check_integers(index.dtype.kind in "iu" or is_empty_list, index.dtype)
    if index.dtype.kind == "u" and index.itemsize == 8:  # which the cast could make negative
        _indices.check_range(index if kept is None else index[kept], length, ignore_index)
    index = np.require(index, np.int64, "A")
    return index if kept is None else np.where(kept, index, ignore_index)


def _check_labels(logits: Any, index: Any, axis: int, lacks_axis: bool) -> None:
    """Rows are paired with indices by position, whatever pandas' or xarray's labels say."""
    if all(hasattr(each, "axes") or hasattr(each, "dims") for each in (logits, index)):
        first = (*[slice(None)] * axis, 0 if lacks_axis else slice(0))
        check_aligned(getattr(logits, "iloc", logits)[first], "index", index)


def _one_for_each_row(x: Array, axis: int, dtype: DType) -> Array:
    return np.empty(x.shape[:axis] + x.shape[axis + 1 :], dtype)


@overload
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: Literal[False] = ...,
    dtype: DTypeLike | None = ...,
    mode: Mode = ...,
) -> Array: ...
@overload
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: Literal[True],
    dtype: DTypeLike | None = ...,
    mode: Mode = ...,
) -> tuple[Array, Array]: ...
@overload
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = ...,
    *,
    temperature: float = ...,
    ignore_index: int = ...,
    return_entropy: bool,
    dtype: DTypeLike | None = ...,
    mode: Mode = ...,
) -> Array | tuple[Array, Array]: ...
def selective_log_softmax(
    logits: ArrayLike,
    index: ArrayLike,
    axis: int = -1,
    *,
    temperature: float = 1.0,
    ignore_index: int = _indices.IGNORE_INDEX,
    return_entropy: bool = False,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Array | tuple[Array, Array]:
    """`log_softmax` at the given indices, correctly rounded, without computing the rest.

    Args:
        logits: A term of -inf or a masked element has a probability of 0.
        index: Integers, in the logits' shape without the axis or with any length along it.
        axis: The axis of the vocabulary.
        temperature: Divides the logits, exactly.
        ignore_index: This index gives 0, as a masked one does. A row with no other is not read, and
            its entropy is 0. Any other index outside the row is an IndexError.
        return_entropy: Whether to return each row's `softmax_entropy` too, from the same pass.
        dtype: The results' type. A wider one costs no copy.
        mode: "fast" never computes a row again in order to round it correctly.

    Returns:
        The log-probabilities, in the index's shape; or those and the entropies.

    >>> selective_log_softmax(np.float32([[-100, -113], [0, 0]]), [0, -100])
    array([-2.260327e-06,  0.000000e+00], dtype=float32)
    """
    fast, temperature = is_fast(mode), temperature_of(temperature)
    ignore_index = _indices.ignore_index_of(ignore_index)
    (x,), axis, chosen = _read_logits(axis, dtype, logits=logits)
    indices = _read_index(index, x.shape[axis], ignore_index)
    _check_labels(logits, index, axis, _indices.lacks_axis(indices.shape, x.shape, axis))
    out = np.empty(indices.shape, chosen)
    entropy = _one_for_each_row(x, axis, chosen) if return_entropy else None
    operands = x, indices, out, entropy, None
    _native.run(
        _SELECTIVE, operands, (axis,), fast, temperature=temperature, ignore_index=ignore_index
    )
    return out[()] if entropy is None else (out[()], entropy[()])


def softmax_entropy(
    logits: ArrayLike, axis: int = -1, *, temperature: float = 1.0, dtype: DTypeLike | None = None
) -> Array:
    """-sum(p log p), where p = softmax(logits / temperature). Even a tiny entropy keeps its digits.

    Args:
        logits: A term of -inf or a masked element adds nothing.
        axis: The axis of the vocabulary, which the result lacks.
        temperature: Divides the logits, exactly.
        dtype: The result's type. A wider one costs no copy.

    >>> softmax_entropy(np.float32([1.5, -np.inf, 0.25]))
    np.float32(0.53030425)
    """
    temperature = temperature_of(temperature)
    (x,), axis, chosen = _read_logits(axis, dtype, logits=logits)
    out = _one_for_each_row(x, axis, chosen)
    _native.run(_SELECTIVE, (x, None, None, out, None), (axis,), temperature=temperature)
    return out[()]


def softmax_kl(
    p_logits: ArrayLike,
    q_logits: ArrayLike,
    axis: int = -1,
    *,
    temperature: float = 1.0,
    dtype: DTypeLike | None = None,
) -> Array:
    """KL(p, q) = sum(p log(p / q)) of two softmaxes. It is never negative, and 0 for equal rows.

    Args:
        p_logits: A term of -inf or a masked element adds nothing.
        q_logits: Of the same shape. If it masks a term that p has, the result is +inf.
        axis: The axis of the vocabulary, which the result lacks.
        temperature: Divides both, exactly.
        dtype: The result's type. A wider one costs no copy.

    >>> softmax_kl([0.0, -np.inf], [0.0, 0.0])
    np.float64(0.6931471805599453)
    """
    temperature = temperature_of(temperature)
    (p, q), axis, chosen = _read_logits(axis, dtype, p_logits=p_logits, q_logits=q_logits)
    check_aligned(p_logits, "q_logits", q_logits)
    out = _one_for_each_row(p, axis, chosen)
    _native.run(_KL, (p, q, out, None), (axis,), temperature=temperature)
    return out[()]
