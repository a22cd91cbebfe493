"""Teaches Numba the ufuncs and logsumexp. It calls `register` through the package's entry point."""

import ctypes
from typing import Any

import numba
import numpy as np
from llvmlite import binding
from numba import types
from numba.core.errors import TypingError
from numba.extending import intrinsic, overload
from numba.np import numpy_support

import logaddexp
from logaddexp import _native

_REAL = types.Boolean, types.Integer, types.Float
_SUFFIXES = {types.float32: "f", types.float64: ""}


def _external(name: str, signature: Any) -> Any:
    """It is called by name, since an address could not be cached."""
    address = ctypes.cast(ctypes.CDLL(_native.__file__)[name], ctypes.c_void_p)
    binding.add_symbol(name, address.value)
    return types.ExternalFunction(name, signature)


def _teach(ufunc: np.ufunc, symbol: str) -> None:
    functions = {real: _external(symbol + end, real(real, real)) for real, end in _SUFFIXES.items()}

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


def _teach_logsumexp() -> None:
    functions = {
        real: _external(f"lae_logsumexp{end}", real(types.CPointer(real), types.intp, types.intp))
        for real, end in _SUFFIXES.items()
    }

    def choose(a: Any) -> Any:
        if not isinstance(a, types.Array) or not isinstance(a.dtype, _REAL):
            raise TypingError(f"in Numba, logsumexp takes only an array of real numbers, not {a}")
        if a.dtype not in functions:
            return lambda a: logaddexp.logsumexp(a.astype(np.float64))
        if a.ndim != 1 or not a.aligned:
            return lambda a: logaddexp.logsumexp(a.flatten())
        function = functions[a.dtype]

        def of_vector(a: Any) -> Any:
            values = a.copy() if a.strides[0] % a.itemsize else a  # as a field of records may be
            result = function(values.ctypes, values.size, values.strides[0] // values.itemsize)
            _keep(values)
            return result

        return of_vector

    overload(logaddexp.logsumexp, strict=False)(choose)


@intrinsic  # type: ignore[untyped-decorator]
def _keep(_: Any, array: Any) -> Any:
    """Numba frees an array after its last use, though its address may still be needed."""
    return types.none(array), lambda context, *_: context.get_dummy_value()


def register() -> None:
    _teach_logsumexp()
    for name in _native.OPERATIONS:
        _teach(getattr(logaddexp, name), f"lae_{name}")
        _teach(getattr(logaddexp.fast, name), f"lae_fast_{name}")
