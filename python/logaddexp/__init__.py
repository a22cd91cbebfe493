"""Correctly rounded log(e**x + e**y), as NumPy ufuncs. For PyTorch, import logaddexp.torch."""

from typing import NamedTuple

from logaddexp import _native, _ufuncs, fast

__all__ = ["Info", "fast", "info", "logaddexp", "logaddexp2", "set_num_threads"]
__version__: str = _native.version()

logaddexp, logaddexp2 = _ufuncs.make(__name__, fast=False)


class Info(NamedTuple):
    version: str
    isa: str
    threads: int
    backends: tuple[str, ...]


def info() -> Info:
    """The version, the instruction set, the most threads a call uses, and the back ends built."""
    backends = ("cpu", "cuda") if _native.has_cuda() else ("cpu",)
    return Info(__version__, _native.isa(), _native.num_threads(), backends)


def set_num_threads(count: int) -> None:
    """Limits the threads that one call uses. 0 restores the default."""
    _native.set_num_threads(count)
