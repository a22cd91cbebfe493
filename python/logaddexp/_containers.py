"""Reads whatever holds an operand as a plain array, and finds which elements are masked."""

import sys
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SEQUENCES = {list, tuple}
_PLAIN = {bool, int, float, complex, np.ndarray, *np.sctypeDict.values()}
_MAX_RANK = 64


def is_lazy(*operands: object) -> bool:
    """Whether any is a Dask array. If so, Dask has been imported."""
    lazy = getattr(sys.modules.get("dask.array"), "Array", None)
    return lazy is not None and lazy in map(type, operands)


def _may_hide_masks(items: Any) -> bool:
    for _ in range(_MAX_RANK):
        kinds = set(map(type, items))
        if kinds <= _PLAIN:
            return False
        if not kinds <= _SEQUENCES:
            return True
        items = list(chain.from_iterable(items))
    return False  # NumPy refuses such a depth


def _read_items(items: Any) -> tuple[Array, Array | None]:
    parts = [read(item) for item in items]
    values = np.array([part for part, _ in parts])
    if all(kept is None for _, kept in parts):
        return values, None
    return values, np.array([np.ones(v.shape, bool) if k is None else k for v, k in parts])


def _read_pandas(table: Any) -> tuple[Array, Array | None]:
    """A nullable type has a mask. In one of NumPy's types a NaN is only a NaN."""
    if table.ndim == 2:
        if all(isinstance(dtype, np.dtype) and dtype.kind != "b" for dtype in table.dtypes):
            return np.asarray(table), None
        values, kept = _read_items([column for _, column in table.items()])
        return values.T, None if kept is None else kept.T
    dtype = getattr(table.dtype, "numpy_dtype", None)
    if dtype is None or dtype.kind not in "biuf":
        return np.asarray(table), None
    missing = np.asarray(table.isna())
    return table.to_numpy(dtype, na_value=dtype.type(0)), ~missing if missing.any() else None


def _is_pandas(operand: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(
        operand,
        (pandas.Series, pandas.DataFrame, pandas.Index, pandas.api.extensions.ExtensionArray),
    )


def read(operand: Any) -> tuple[Array, Array | None]:
    """The elements, and which of them are kept; or None in place of that if all are."""
    if type(operand) in _PLAIN:
        return np.asarray(operand), None
    if isinstance(operand, (list, tuple)):
        return _read_items(operand) if _may_hide_masks(operand) else (np.asarray(operand), None)
    if _is_pandas(operand):
        return _read_pandas(operand)
    array = np.asanyarray(operand.compute() if is_lazy(operand) else operand)
    if type(array) is np.ndarray:
        return array, None
    hidden = np.ma.getmask(array)
    is_masked = hidden.dtype == bool and hidden.any()
    return np.asarray(array), np.asarray(~hidden) if is_masked else None


def filled(values: Array, kept: Array | None) -> Array:
    """Floating values, with -inf for each that is masked."""
    return values if kept is None else np.where(kept, values, values.dtype.type(-np.inf))


def is_overridden(*operands: Any) -> bool:
    """Whether any of them computes ufuncs in its own way."""
    ordinary = np.ndarray.__array_ufunc__
    return any(getattr(type(x), "__array_ufunc__", ordinary) is not ordinary for x in operands)


def without_mask(operand: Any) -> Any:
    """For a ufunc's method, with -inf for each masked element. pandas keeps its labels."""
    if type(operand) is np.ndarray or (is_overridden(operand) and not _is_pandas(operand)):
        return operand
    values, kept = read(operand)
    if kept is None and not (_is_pandas(operand) and operand.ndim == 2):
        return operand if hasattr(operand, "__array_wrap__") or _is_pandas(operand) else values
    if kept is not None and values.dtype.kind in "biu":  # as a ufunc promotes them
        values = values.astype(np.result_type(values.dtype, np.float16))
    values = filled(values, kept)
    if isinstance(operand, np.ma.MaskedArray):
        return np.ma.array(values)
    return (
        type(operand)(values, *operand.axes)
        if _is_pandas(operand) and hasattr(operand, "axes")
        else values
    )


def labels_of(operand: Any) -> list[Any]:
    if hasattr(operand, "get_index"):  # xarray
        return [operand.get_index(name) for name in operand.dims]
    return list(getattr(operand, "axes", ())) if _is_pandas(operand) else []


def check_aligned(a: Any, name: str, other: Any) -> None:
    """Operands are paired by position, so labels that call for another pairing are refused."""
    names, others = getattr(a, "dims", ())[::-1], getattr(other, "dims", ())[::-1]
    if any(dim in names and names.index(dim) != i for i, dim in enumerate(others)):
        raise ValueError(
            f"{name} has the dimensions {other.dims}, which do not line up with {a.dims} of a; "
            "use xarray.broadcast first"
        )
    for ours, theirs in zip(labels_of(a)[::-1], labels_of(other)[::-1], strict=False):
        if not ours.equals(theirs) and len(ours) == len(theirs) and ours.isin(theirs).all():
            raise ValueError(f"{name} has the labels of a in another order; align them first")
