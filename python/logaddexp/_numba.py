"""Teaches Numba the ufuncs. It calls `register` through the package's entry point."""

import ctypes
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba import types
from numba.core.errors import TypingError
from numba.extending import overload
from numba.np import numpy_support

import logaddexp
from logaddexp import _native

_REAL = types.Boolean, types.Integer, types.Float


def _teach(ufunc: np.ufunc, symbol: str) -> None:
    # Called by name, since an address could not be cached.
    functions = {}
    for real, name in ((types.float32, f"{symbol}f"), (types.float64, symbol)):
        address = ctypes.cast(ctypes.CDLL(_native.__file__)[name], ctypes.c_void_p)
        binding.add_symbol(name, address.value)
        functions[real] = types.ExternalFunction(name, real(real, real))

    def element(x: Any, y: Any) -> Any:
        return ufunc(x, y)

    elementwise = numba.vectorize(element)

    def choose(x: Any, y: Any, out: Any = None) -> Any:
        if not all(isinstance(getattr(each, "dtype", each), _REAL) for each in (x, y)):
            return None
        if isinstance(out, types.Array):
            if not isinstance(out.dtype, (types.Float, types.Complex)):
                raise TypingError(f"{ufunc.__name__} cannot write its results to {out.dtype}")
            return lambda x, y, out=None: elementwise(x, y, out)
        if out is not None:
            return None
        if isinstance(x, types.Array) or isinstance(y, types.Array):
            return lambda x, y, out=None: elementwise(x, y)
        given = numpy_support.as_dtype(x), numpy_support.as_dtype(y), None
        # Numba has no float16, so the smallest integers give float32.
        is_double = ufunc.resolve_dtypes(given)[2] == np.float64
        function = functions[types.float64 if is_double else types.float32]
        return lambda x, y, out=None: function(x, y)

    overload(ufunc, strict=False)(choose)  # or the lambdas would need its annotations


def register() -> None:
    for name in _native.OPERATIONS:
        _teach(getattr(logaddexp, name), f"lae_{name}")
        _teach(getattr(logaddexp.fast, name), f"lae_fast_{name}")
