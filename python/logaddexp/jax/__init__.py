"""Correctly rounded arithmetic on logarithms for JAX, with gradients that never invent NaN."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike, DTypeLike
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from logaddexp import _native
from logaddexp._arguments import Axes, Mode, has_kernel, is_fast
from logaddexp.jax import _matrices, _pairs, _scans, _sums
from logaddexp.jax._sharding import call_whole

__all__ = ["logaddexp", "logaddexp2", "logcumsumexp", "logmatmulexp", "logsubexp", "logsumexp"]


def _floating(*operands: Any) -> Any:
    """The result's type, by JAX's rules."""
    dtype = jnp.result_type(*operands)
    if jnp.isdtype(dtype, ("bool", "integral")):
        dtype = jax.eval_shape(jnp.exp, jax.ShapeDtypeStruct((), dtype)).dtype
    if not has_kernel(dtype):
        raise TypeError(f"the kernels take float16, bfloat16, float32 and float64, not {dtype}")
    return dtype


def _result_type(dtype: DTypeLike | None, *operands: Any) -> Any:
    natural = _floating(*operands)
    if dtype is not None and not has_kernel(jnp.dtype(dtype)):
        raise TypeError(f"dtype must be float16, bfloat16, float32 or float64, not {dtype}")
    return natural if dtype is None else jax.dtypes.canonicalize_dtype(dtype)


def _readable(array: Array, dtype: Any) -> Array:
    """A narrower floating type is read as it is."""
    is_narrower = has_kernel(array.dtype) and array.dtype.itemsize < dtype.itemsize
    return array if is_narrower else array.astype(dtype)


def _arrays(*operands: Any) -> list[Any]:
    return [None if operand is None else jnp.asarray(operand) for operand in operands]


@partial(jax.jit, static_argnums=(0, 1))
def _pair(name: str, fast: bool, x1: ArrayLike, x2: ArrayLike) -> Array:
    given = jnp.asarray(x1), jnp.asarray(x2)
    x, y = (each.astype(_floating(*given)) for each in given)
    return call_whole(_pairs.pair, x + y, x, y, name=name, fast=fast)[0]


def logaddexp(x1: ArrayLike, x2: ArrayLike, /, *, mode: Mode = "accurate") -> Array:
    """log(e**x1 + e**x2), elementwise. `accurate` rounds correctly, and `fast` allows 4 ULP."""
    result: Array = _pair("logaddexp", is_fast(mode), x1, x2)
    return result


def logaddexp2(x1: ArrayLike, x2: ArrayLike, /, *, mode: Mode = "accurate") -> Array:
    """log2(2**x1 + 2**x2), elementwise; otherwise like `logaddexp`."""
    result: Array = _pair("logaddexp2", is_fast(mode), x1, x2)
    return result


def logsubexp(x1: ArrayLike, x2: ArrayLike, /, *, mode: Mode = "accurate") -> Array:
    """log(e**x1 - e**x2), elementwise: NaN if x1 < x2. Otherwise like `logaddexp`."""
    result: Array = _pair("logsubexp", is_fast(mode), x1, x2)
    return result


@partial(jax.jit, static_argnums=range(3, 8))
def _sum(
    a: Array,
    b: Array | None,
    where: Array | None,
    axis: Axes,
    keepdims: bool,
    return_sign: bool,
    dtype: Any,
    fast: bool,
) -> Any:
    dtype = _result_type(dtype, a, *([] if b is None else [b]))
    x = _readable(jnp.atleast_1d(a), dtype)
    shape = x.shape if b is None else jnp.broadcast_shapes(x.shape, b.shape)
    rank = len(shape)
    listed = range(rank) if axis is None else normalize_axis_tuple(axis, rank)
    axes = tuple(each - rank for each in listed)
    options = {"axes": axes, "dtype": dtype, "fast": fast and where is None}
    if where is not None and where.dtype != bool:
        raise TypeError(f"where must hold bools, not {where.dtype}")
    mask = None if where is None else jnp.broadcast_to(where, shape)
    total, terms = _sums.total, [x]
    if b is not None or return_sign:
        weights = jnp.ones((), dtype) if b is None else _readable(b, dtype)
        terms.append(weights if mask is None else jnp.where(mask, weights, 0))
    elif mask is not None:
        total, terms = _sums.masked_total, [x, mask.astype(x.dtype)]
    model = jnp.equal(x, terms[-1].astype(x.dtype)).any(axes, keepdims=True)
    results = call_whole(total, model, *terms, **options)
    result, *sign = results if keepdims else (each.squeeze(axes) for each in results)
    if return_sign:
        return result, *sign
    return call_whole(_sums.nan_if_negative, result, result, *sign)[0] if sign else result


def logsumexp(
    a: ArrayLike,
    axis: Axes = None,
    b: ArrayLike | None = None,
    keepdims: bool = False,
    return_sign: bool = False,
    *,
    where: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Any:
    """log(sum(b * e**a)) over the axes, correctly rounded; in place of jax.nn.logsumexp.

    A weight of 0 or a false `where` drops its term. A negative sum gives NaN, unless `return_sign`
    asks for the logarithm of its magnitude and its sign. A wider `dtype` costs no copy.
    """
    axes = tuple(axis) if isinstance(axis, list) else axis
    return _sum(*_arrays(a, b, where), axes, keepdims, return_sign, dtype, is_fast(mode))


@partial(jax.jit, static_argnums=(1, 2, 3))
def _scan(a: Array, axis: int | None, reverse: bool, dtype: Any) -> Array:
    dtype = _result_type(dtype, a)
    x = _readable(a.ravel() if axis is None or not a.ndim else a, dtype)
    along = normalize_axis_index(axis or 0, x.ndim) - x.ndim
    return call_whole(_scans.scan, x, x, axis=along, reverse=reverse, dtype=dtype)[0]


def logcumsumexp(
    a: ArrayLike,
    axis: int | None = None,
    *,
    reverse: bool = False,
    dtype: DTypeLike | None = None,
    mode: Mode = "accurate",
) -> Array:
    """The logsumexp of each prefix along the axis, or in `reverse` of each suffix.

    With no axis the array is flattened first. Both modes round correctly.
    """
    is_fast(mode)
    result: Array = _scan(jnp.asarray(a), axis, bool(reverse), dtype)
    return result


@jax.jit
def _product(a: Array, b: Array) -> Array:
    shape, dtype = _native.product_shape(a.shape, b.shape), _floating(a, b)
    rows, columns = jnp.atleast_2d(a).astype(dtype), (b if b.ndim > 1 else b[:, None]).astype(dtype)
    model = rows.sum(-1, keepdims=True) + columns.sum(-2, keepdims=True)
    return call_whole(_matrices.product, model, rows, columns)[0].reshape(shape)


def logmatmulexp(a: ArrayLike, b: ArrayLike, *, mode: Mode = "accurate") -> Array:
    """The logsumexp over k of a[..., i, k] + b[..., k, j], with the shapes of `matmul`.

    It is correctly rounded up to float32, and the same in both modes.
    """
    is_fast(mode)
    result: Array = _product(*_arrays(a, b))
    return result
