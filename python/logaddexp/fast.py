"""The ufuncs in `fast` mode: float32 and float64 within 4 ULP, the other types unchanged.

>>> fast.logaddexp([1000, 0], [1000, -np.inf])
array([1000.69314718,    0.        ])
"""

from logaddexp import _ufuncs

__all__ = ["logaddexp", "logaddexp2", "logsubexp"]

logaddexp = _ufuncs.make("logaddexp", __name__, fast=True)
logaddexp2 = _ufuncs.make("logaddexp2", __name__, fast=True)
logsubexp = _ufuncs.make("logsubexp", __name__, fast=True)
