"""Makes an operation into a NumPy ufunc."""

import numpy as np

from logaddexp import _methods, _native


def _bfloat16_type() -> int:
    """NumPy's number for the type, or -1 without ml_dtypes."""
    try:
        import ml_dtypes
    except ImportError:
        return -1
    return int(np.dtype(ml_dtypes.bfloat16).num)


def make(name: str, module: str, *, fast: bool) -> np.ufunc:
    """The operation's ufunc, to be kept under that name in `module`."""
    operation = _native.OPERATIONS[name]
    ufunc = operation.make_ufunc(fast, _bfloat16_type())
    # Tells pickle where to look. Before NumPy 2.2 a ufunc has no attributes; pickle searches.
    getattr(ufunc, "__dict__", {}).update(__module__=module, __qualname__=name)
    if operation.is_sum:
        _methods.install(ufunc, base2=operation.ln_base != 1, fast=fast)
    return ufunc
