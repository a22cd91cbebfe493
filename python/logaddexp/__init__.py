"""Correctly rounded arithmetic on logarithms for NumPy. See also logaddexp.torch and .jax."""

from contextlib import suppress
from numbers import Integral
from typing import NamedTuple

from logaddexp import _native, _ufuncs, fast
from logaddexp._chains import chain_logsumexp, chain_marginals, chain_viterbi
from logaddexp._rows import logcumsumexp, logmatmulexp, logsumexp
from logaddexp._softmax import log_softmax, softmax
from logaddexp._switch import patch, unpatch
from logaddexp._tokens import selective_log_softmax, softmax_entropy, softmax_kl

with suppress(ImportError):
    from logaddexp import _threadpoolctl  # noqa: F401

__all__ = [
    "Info",
    "chain_logsumexp",
    "chain_marginals",
    "chain_viterbi",
    "fast",
    "info",
    "log_softmax",
    "logaddexp",
    "logaddexp2",
    "logcumsumexp",
    "logmatmulexp",
    "logsubexp",
    "logsumexp",
    "patch",
    "selective_log_softmax",
    "set_num_threads",
    "softmax",
    "softmax_entropy",
    "softmax_kl",
    "unpatch",
]
__version__: str = _native.version()

logaddexp = _ufuncs.make("logaddexp", __name__, fast=False)
logaddexp2 = _ufuncs.make("logaddexp2", __name__, fast=False)
logsubexp = _ufuncs.make("logsubexp", __name__, fast=False)


# Where pickle looks for them.
for _function in (
    logsumexp,
    logcumsumexp,
    logmatmulexp,
    log_softmax,
    softmax,
    selective_log_softmax,
    softmax_entropy,
    softmax_kl,
    chain_logsumexp,
    chain_marginals,
    chain_viterbi,
):
    _function.__module__ = __name__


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
    if not isinstance(count, Integral):
        raise TypeError(f"count must be an integer, not {type(count).__name__}")
    _native.set_num_threads(count)
