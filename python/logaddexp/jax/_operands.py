"""Checks the caller's operands, and settles their types."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import DTypeLike

from logaddexp._arguments import check_where, fits_float32, has_kernel


def array(name: str, operand: Any) -> Array:
    if isinstance(operand, Array):
        return operand
    try:
        return jnp.asarray(operand)
    except (TypeError, ValueError) as error:
        kind = type(operand).__name__
        raise TypeError(f"{name} is a {kind} that JAX cannot read: {error}") from None


def is_at_hand(operand: Any) -> bool:
    """Whether its values can be read without waiting for a device."""
    return not any(
        isinstance(each, jax.core.Tracer)
        or (
            isinstance(each, Array)
            and not (each.is_fully_addressable and all(d.platform == "cpu" for d in each.devices()))
        )
        for each in jax.tree.leaves(operand)
    )


def mask_of(where: Any, shape: tuple[int, ...]) -> Array | None:
    if where is None:
        return None
    mask = array("where", where)
    check_where(mask.dtype, mask.shape, shape)
    return mask


def is_complex(*operands: Array) -> bool:
    return any(operand.dtype.kind == "c" for operand in operands)


def floating(*operands: Array) -> Any:
    """The result's type, by JAX's rules."""
    dtype = jnp.result_type(*operands)
    if jnp.isdtype(dtype, ("bool", "integral")):
        dtype = jax.eval_shape(jnp.exp, jax.ShapeDtypeStruct((), dtype)).dtype
    if not has_kernel(dtype):
        raise TypeError(f"the kernels take float16, bfloat16, float32 and float64, not {dtype}")
    return dtype


def result_type(dtype: DTypeLike | None, *operands: Array) -> Any:
    """Of a sum or a scan, which may be complex."""
    chosen = None if dtype is None else jax.dtypes.canonicalize_dtype(dtype)
    if is_complex(*operands):
        if chosen is not None and chosen.kind != "c":
            raise TypeError(f"dtype must be complex, as the operands are, not {chosen}")
        return jnp.result_type(*operands) if chosen is None else chosen
    natural = floating(*operands)
    if chosen is not None and not has_kernel(chosen):
        raise TypeError(f"dtype must be float16, bfloat16, float32 or float64, not {chosen}")
    return natural if chosen is None else chosen


def readable(values: Array, dtype: Any) -> Array:
    """A narrower floating type is read as it is."""
    is_narrower = has_kernel(values.dtype) and values.dtype.itemsize < dtype.itemsize
    return values if is_narrower else values.astype(dtype)


def weights(given: Any) -> tuple[Any, Any]:
    """As an operand that settles the result's type; and again if that would change their values.

    The second may be float64 even without x64.
    """
    if isinstance(given, (int, float)):  # a 0 stands in, as it may not fit the default type
        exact = np.float32(given) if fits_float32(given) else _with_x64(float(given), jnp.float64)
        return type(given)(), exact
    b = array("b", given)
    if b.dtype.kind in "iu":
        return b, _with_x64(given, jnp.float32 if b.itemsize <= 2 else jnp.float64)
    if b.dtype == jnp.float32 and not isinstance(given, Array):  # JAX may have narrowed it
        return b, _with_x64(given, None)
    return b, b.astype(b.dtype) if b.weak_type else None


def _with_x64(given: Any, dtype: DTypeLike | None) -> Array:
    with jax.enable_x64(True):
        return jnp.asarray(given, dtype)
