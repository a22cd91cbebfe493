"""The operators on rows. Saved programs hold these schemas, so none may change."""

from functools import partial

from logaddexp._calculus.chains import Chain
from logaddexp._calculus.matrices import Product
from logaddexp._calculus.scans import Scan
from logaddexp._calculus.softmax import LogSoftmax, Softmax
from logaddexp._calculus.sums import Sum, WeightedSum
from logaddexp._calculus.tokens import Kl, Selective
from logaddexp.torch import _onnx, _summary_rules
from logaddexp.torch._chain_operator import ChainOperator, without_derivatives
from logaddexp.torch._row_operator import OPERATORS
from logaddexp.torch._row_rules import define

SUM = define(
    Sum,
    "logsumexp(Tensor x, int[] dims, ScalarType dtype, bool fast) -> Tensor",
    "logsumexp_backward(Tensor grad, Tensor x, int[] dims) -> Tensor",
    onnx=_onnx.total,
)
WEIGHTED_SUM = define(
    WeightedSum,
    "weighted_logsumexp(Tensor x, Tensor b, int[] dims, ScalarType dtype) -> (Tensor, Tensor)",
    "weighted_logsumexp_backward(Tensor grad, Tensor x, Tensor b, int[] dims, bool want_x,"
    " bool want_b) -> (Tensor, Tensor)",
    onnx=_onnx.weighted_total,
    has_fast_twin=True,
)
SCAN = define(
    Scan,
    "logcumsumexp(Tensor x, int dim, bool reverse, ScalarType dtype) -> Tensor",
    "logcumsumexp_backward(Tensor vector, Tensor x, int dim, bool reverse) -> Tensor",
    "logcumsumexp_tangent(Tensor vector, Tensor x, int dim, bool reverse) -> Tensor",
    onnx=_onnx.scan,
    has_fast_twin=True,
)
FAST_WEIGHTED_SUM, FAST_SCAN = OPERATORS["fast_weighted_logsumexp"], OPERATORS["fast_logcumsumexp"]
PRODUCT = define(
    Product,
    "logmatmulexp(Tensor a, Tensor b, ScalarType dtype) -> Tensor",
    "logmatmulexp_backward(Tensor grad, Tensor a, Tensor b, bool want_a, bool want_b)"
    " -> (Tensor, Tensor)",
    onnx=_onnx.product,
)
SOFTMAX, LOG_SOFTMAX = (
    define(
        record,
        f"{record.forward}(Tensor x, Tensor? where, int[] dims, float temperature,"
        " ScalarType dtype, bool fast) -> Tensor",
        f"{record.backward}(Tensor grad, Tensor x, Tensor? where, int[] dims, float temperature)"
        " -> Tensor",
        onnx=partial(_onnx.normalised, record is LogSoftmax),
    )
    for record in (Softmax, LogSoftmax)
)
SELECTIVE, SELECTIVE_BACKWARD = _summary_rules.define(
    Selective,
    "selective_log_softmax(Tensor x, Tensor index, int dim, float temperature, int ignore_index,"
    " bool want_entropy, ScalarType dtype, bool fast) -> (Tensor, Tensor, Tensor)",
    "selective_log_softmax_backward(Tensor x, Tensor index, Tensor? summary, Tensor? grad,"
    " Tensor? grad_entropy, int dim, float temperature, int ignore_index) -> Tensor",
    onnx=_onnx.selective,
)
KL, KL_BACKWARD = _summary_rules.define(
    Kl,
    "softmax_kl(Tensor x, Tensor q, int dim, float temperature, ScalarType dtype)"
    " -> (Tensor, Tensor)",
    "softmax_kl_backward(Tensor x, Tensor q, Tensor? summary, Tensor grad, int dim,"
    " float temperature, bool want_grad_x, bool want_grad_q) -> (Tensor, Tensor)",
    onnx=_onnx.kl,
)

_CHAIN = "Tensor emissions, Tensor transitions, Tensor start, Tensor end, Tensor? lengths"
CHAIN = define(
    Chain,
    f"chain_logsumexp({_CHAIN}, ScalarType dtype) -> Tensor",
    f"chain_logsumexp_backward(Tensor grad, {_CHAIN}, bool want_emissions, bool want_transitions,"
    " bool want_start, bool want_end) -> (Tensor, Tensor, Tensor, Tensor)",
    kind=ChainOperator,
)
CHAIN_MARGINALS = without_derivatives(
    f"chain_marginals({_CHAIN}, ScalarType dtype) -> (Tensor, Tensor, Tensor)"
)
CHAIN_VITERBI = without_derivatives(
    f"chain_viterbi({_CHAIN}, ScalarType dtype) -> (Tensor, Tensor)"
)
