"""Correctly rounded arithmetic on logarithms for PyTorch, with gradients that never invent NaN."""

from torch import Tensor
from torch.compiler import is_dynamo_compiling

from logaddexp._arguments import Mode
from logaddexp.torch import _call, _operators
from logaddexp.torch._chains import chain_logsumexp, chain_marginals, chain_viterbi
from logaddexp.torch._cross_entropy import cross_entropy
from logaddexp.torch._rows import logcumsumexp, logmatmulexp, logsumexp
from logaddexp.torch._softmax import log_softmax, softmax
from logaddexp.torch._tokens import selective_log_softmax, softmax_entropy, softmax_kl

__all__ = [
    "chain_logsumexp",
    "chain_marginals",
    "chain_viterbi",
    "cross_entropy",
    "log_softmax",
    "logaddexp",
    "logaddexp2",
    "logcumsumexp",
    "logmatmulexp",
    "logsubexp",
    "logsumexp",
    "selective_log_softmax",
    "softmax",
    "softmax_entropy",
    "softmax_kl",
]
# Where pickle and torch.fx look for them.
for _function in (
    logsumexp,
    logcumsumexp,
    logmatmulexp,
    log_softmax,
    softmax,
    selective_log_softmax,
    softmax_entropy,
    softmax_kl,
    cross_entropy,
    chain_logsumexp,
    chain_marginals,
    chain_viterbi,
):
    _function.__module__ = __name__

_LOGADDEXP, _LOGADDEXP2 = _operators.define("logaddexp", "logaddexp2", flag="base2")
(_LOGSUBEXP,) = _operators.define("logsubexp")


def logaddexp(
    input: Tensor | float,
    other: Tensor | float,
    *,
    out: Tensor | None = None,
    mode: Mode = "accurate",
) -> Tensor:
    """log(e**input + e**other), elementwise.

    `accurate` rounds correctly. `fast` allows 4 ULP in float32 and float64. Integers and Python
    numbers take the other operand's floating type, or the default one.
    """
    direct = (
        None if is_dynamo_compiling() else _LOGADDEXP.native.call_directly(input, other, out, mode)
    )
    return _call.call(logaddexp, _LOGADDEXP, input, other, out, mode) if direct is None else direct


def logaddexp2(
    input: Tensor | float,
    other: Tensor | float,
    *,
    out: Tensor | None = None,
    mode: Mode = "accurate",
) -> Tensor:
    """log2(2**input + 2**other), elementwise; otherwise like `logaddexp`."""
    direct = (
        None if is_dynamo_compiling() else _LOGADDEXP2.native.call_directly(input, other, out, mode)
    )
    return (
        _call.call(logaddexp2, _LOGADDEXP2, input, other, out, mode) if direct is None else direct
    )


def logsubexp(
    input: Tensor | float,
    other: Tensor | float,
    *,
    out: Tensor | None = None,
    mode: Mode = "accurate",
) -> Tensor:
    """log(e**input - e**other), elementwise: NaN if input < other. Otherwise like `logaddexp`."""
    direct = (
        None if is_dynamo_compiling() else _LOGSUBEXP.native.call_directly(input, other, out, mode)
    )
    return _call.call(logsubexp, _LOGSUBEXP, input, other, out, mode) if direct is None else direct
