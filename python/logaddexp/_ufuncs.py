"""Makes an operation into a NumPy ufunc."""

import numpy as np

from logaddexp import _methods, _native

# For each operation: what it computes, and an example.
_DESCRIPTIONS = {
    "logaddexp": (
        "log(e**x1 + e**x2): the sum of two probabilities that are held as logarithms.",
        ">>> logaddexp([1000, 0], [1000, -np.inf])\narray([1000.69314718,    0.        ])",
    ),
    "logaddexp2": (
        "log2(2**x1 + 2**x2): the sum of two probabilities that are held as base-2 logarithms.",
        ">>> logaddexp2([3, 0], [3, -np.inf])\narray([4., 0.])",
    ),
    "logsubexp": (
        "log(e**x1 - e**x2): the difference of two probabilities. It is NaN if x1 < x2.",
        ">>> logsubexp(0, [-1e-20, -50])  # log(1 - p) from log p\n"
        "array([-4.60517019e+01, -1.92874985e-22])",
    ),
}
_DOCSTRING = """{name}(x1, x2, /, out=None, *, where=True, dtype=None, ...)

{summary}

{accuracy} It is a ufunc, so it has `reduce`, `accumulate`, `reduceat`, `at` and `outer`.

Args:
    x1, x2: Logarithms, which broadcast together.
    out, where, dtype: As for any ufunc, like the other keywords that those take.

{example}
"""


def _docstring(name: str, fast: bool) -> str:
    summary, example = _DESCRIPTIONS[name]
    accuracy = "It allows 4 ULP in float32 and float64." if fast else "It is correctly rounded."
    return _DOCSTRING.format(name=name, summary=summary, accuracy=accuracy, example=example)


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
    vars(ufunc).update(__doc__=_docstring(name, fast))
    _methods.install(ufunc, _methods.Options(operation.is_sum, operation.ln_base != 1, fast))
    return ufunc
