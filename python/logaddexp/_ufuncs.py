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
    vars(ufunc).update(__module__=module, __qualname__=name)  # where pickle looks for it
    _methods.install(ufunc, _methods.Options(operation.is_sum, operation.ln_base != 1, fast))
    return ufunc
