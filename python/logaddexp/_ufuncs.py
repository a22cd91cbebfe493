import numpy as np

from logaddexp import _native


def _bfloat16_type() -> int:
    """NumPy's number for the type, or -1 without ml_dtypes."""
    try:
        import ml_dtypes
    except ImportError:
        return -1
    return int(np.dtype(ml_dtypes.bfloat16).num)


def make(module: str, *, fast: bool) -> tuple[np.ufunc, np.ufunc]:
    """logaddexp and logaddexp2, to be kept under those names in `module`."""
    ufuncs = _native.make_ufuncs(fast, _bfloat16_type())
    for ufunc in ufuncs:
        # Tells pickle where to look. Before NumPy 2.2 a ufunc has no attributes; pickle searches.
        getattr(ufunc, "__dict__", {}).update(__module__=module, __qualname__=ufunc.__name__)
    return ufuncs
