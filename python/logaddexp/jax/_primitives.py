"""The primitives that the functions on rows call."""

from typing import Any

import jax.numpy as jnp
from jax import Array

from logaddexp._calculus.matrices import Product
from logaddexp._calculus.scans import Scan
from logaddexp._calculus.softmax import LogSoftmax, Softmax
from logaddexp._calculus.sums import Sum, WeightedSum
from logaddexp._calculus.tokens import Kl, Selective
from logaddexp.jax._chain_rules import ChainOperation, without_derivatives
from logaddexp.jax._primitive import Primitive
from logaddexp.jax._reducers import refuse
from logaddexp.jax._row_rules import RowOperation
from logaddexp.jax._summary_rules import SummaryOperation

_WEIGHTED = RowOperation(WeightedSum)
WEIGHTED_SUM = _WEIGHTED.result
SUM, SCAN, PRODUCT, SOFTMAX, LOG_SOFTMAX = (
    RowOperation(record).result for record in (Sum, Scan, Product, Softmax, LogSoftmax)
)
SELECTIVE, KL = (SummaryOperation(record).result for record in (Selective, Kl))
CHAIN = ChainOperation().result
CHAIN_MARGINALS, CHAIN_VITERBI = map(without_derivatives, ("chain_marginals", "chain_viterbi"))


def _masked_sum(x: Array, mask: Array, **options: Any) -> Any:
    return SUM(jnp.where(mask != 0, x, -jnp.inf), **options)


# A mask is a weight of 0 or 1. Only the derivatives of tied infinities need to see it as one.
masked_sum = Primitive("masked_sum", _masked_sum, in_reducer=refuse)
masked_sum.jvp(_WEIGHTED.result_jvp)

# It keeps the derivatives of the magnitude's logarithm. Adding a NaN would flush subnormals.
nan_if_negative = Primitive("nan_if_negative", lambda y, sign: [jnp.where(sign < 0, jnp.nan, y)])
nan_if_negative.jvp(lambda operands, steps, results: steps[:1])
