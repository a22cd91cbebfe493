"""The ufuncs in `fast` mode: float32 and float64 within 4 ULP, the other types unchanged."""

from logaddexp import _ufuncs

__all__ = ["logaddexp", "logaddexp2"]

logaddexp, logaddexp2 = _ufuncs.make(__name__, fast=True)
