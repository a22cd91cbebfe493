"""The rows that docs/performance.md quotes."""

from collections.abc import Iterator

from calls import cases
from cases import Case

FLOAT32, FLOAT64, FAST = "float32", "float64", "float32 fast"
TYPES = {
    "dense 1M": ["bfloat16", FLOAT32, FAST, FLOAT64],
    "dense 32M": [FLOAT32],
    "x transposed": [FLOAT32],
    "backward 1M": [FLOAT32],
    "logsubexp dense 1M": [FLOAT32],
    "ufunc 1M": [FLOAT32, FLOAT64],
    "logsumexp [256,1024]": [FLOAT32],
    "logsumexp [256,128256]": [FLOAT32],
    "logsumexp rows of 4": [FLOAT32],
    "logsumexp 1M": [FLOAT64],
    "logcumsumexp inner axis": [FLOAT32, FLOAT64],
    "logcumsumexp inner axis, both passes": [FLOAT32],
    "logcumsumexp one row of 1M": [FLOAT32],
    "log_softmax [32,128256]": [FLOAT32, FAST],
    "log_softmax [32,128256], both passes": [FLOAT32],
    "log_softmax [256,1024]": [FLOAT64],
    "log_softmax rows of 64": [FLOAT32],
    "log_softmax [100000,8]": [FLOAT64],
    "softmax [32,128256]": [FLOAT32, FAST],
    "logmatmulexp [256,256], both passes": [FLOAT32],
    "logmatmulexp [256,256], shifted": [FLOAT32],
    "logmatmulexp [32,9]": [FLOAT32],
    "cliff: product, matrix by vector": [FLOAT32],
    "logsumexp normalised [256,1024]": [FLOAT32, FLOAT64],
    "cliff: logsumexp normalised rows of 1000": [FLOAT64],
    "cliff: logsumexp 1000000 that cancel": [FLOAT64],
    "cliff: logcumsumexp binomial": [FLOAT64],
    "cliff: logsubexp.accumulate of 100000": [FLOAT64],
    "logmatmulexp [256,256], entries near 0": [FLOAT64],
    "hard: (-inf, 0)": [FLOAT32],
    "hard: logsigmoid of z and -z": [FLOAT32, FLOAT64],
    "hard: its kind, varied": [FLOAT32],
    "call of 16": [FLOAT32],
    "call of 1024": [FLOAT32],
    "both passes, call of 16": [FLOAT32],
    "compiled step of 1024": [FLOAT32],
    "compiled step of 65536": [FLOAT32],
    "ufunc, call of 16": [FLOAT64],
    "logsumexp call of 10": [FLOAT64],
    "JAX logaddexp 1M": [FLOAT32],
    "JAX logaddexp 1M, in a chain": [FLOAT32],
    "JAX scan step of 16": [FLOAT32],
    "JAX logsumexp [1024,1024]": [FLOAT32],
    "JAX logcumsumexp [1024,1024]": [FLOAT32],
}


def manual_cases(text: str) -> Iterator[Case]:
    """Those whose work has the text in its name."""
    works = [work for work in TYPES if text in work]
    return (case for case in cases(*works) if case.work in works and case.dtype in TYPES[case.work])
