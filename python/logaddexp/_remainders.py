"""logsubexp.accumulate: what is left of the first term as the others are taken from it.

No kernel scans with signs, so this brackets each result with those that we have. A float64 scan
gives the sum that has been taken, with an error. That error is itself a running sum: of what each
step gained or lost by rounding, which a weighted sum finds exactly. So scanning those losses
gives two more terms, and about 40 more bits. That is repeated until few brackets are uncertain.
"""

from typing import Any

import numpy as np

from logaddexp import _kernels
from logaddexp._arguments import DType
from logaddexp._containers import Array

_DOUBLE = np.dtype(float)
_MOST_ROUNDS = 4
# Costs, in units of one term of a sum. They only choose the faster of two exact ways.
_COST_OF_A_CALL, _COST_OF_A_ROUND = 1000, 50

Term = tuple[Array, int]  # logarithms, and the sign of their powers


def _scan(logs: Array) -> Array:
    return _kernels.scan(logs, logs.ndim - 1, False, _DOUBLE, True, None)


def _total(terms: list[Term], dtype: DType, is_signed: bool = False) -> Any:
    values = np.stack(np.broadcast_arrays(*(logs for logs, _ in terms)))
    signs = np.array([sign for _, sign in terms], float).reshape(-1, *[1] * (values.ndim - 1))
    rows = values, signs, None, values.shape, (0,)
    return _kernels.add_up(rows, False, dtype, True, None, is_signed=is_signed)


def _error_of(logs: Array) -> Array:
    """The logarithm of a bound on the error of their powers. It is several times too large."""
    step = abs(logs) * 2.0**-50 + 2.0**-1070
    return np.where(np.isfinite(logs), logs + step + np.log(-np.expm1(-step)), -np.inf)


def _delayed(logs: Array) -> Array:
    return np.concatenate([np.full_like(logs[..., :1], -np.inf), logs[..., :-1]], -1)


def _refined(taken: list[Term], steps: Array) -> tuple[list[Term], list[Array]]:
    """With two more terms, so that they add up to the scan of the steps; and the errors left."""
    growth = [*taken, *[(_delayed(logs), -sign) for logs, sign in taken]]
    losses, signs = _total([(steps, -1), *growth], _DOUBLE, is_signed=True)
    losses[~np.isfinite(losses)] = -np.inf  # the first scan already has that infinity or NaN
    over, under = (_scan(np.where(signs == sign, losses, -np.inf)) for sign in (1, -1))
    errors = [_scan(_error_of(losses)), _error_of(over), _error_of(under)]
    return [*taken, (over, -1), (under, 1)], errors


@np.errstate(all="ignore")
def correctly_rounded(values: Array, dtype: DType) -> Array:
    """Along the last axis of float64 values."""
    first, steps = values[..., :1], values.copy()
    steps[..., :1] = -np.inf
    taken = [(_scan(steps), 1)]
    errors = [_error_of(taken[0][0])]
    for rounds in range(1, _MOST_ROUNDS + 1):
        left = [(first, 1), *[(logs, -sign) for logs, sign in taken]]
        low, high = (_total(left + [(e, side) for e in errors], dtype) for side in (-1, 1))
        uncertain = np.nonzero((low != high) & ~np.isnan(high))
        cost = (uncertain[-1] + _COST_OF_A_CALL).sum()
        if cost <= _COST_OF_A_ROUND * rounds * values.size or rounds == _MOST_ROUNDS:
            break
        taken, errors = _refined(taken, steps)

    signs = np.append(1.0, np.full(values.shape[-1], -1.0))
    for *row, i in zip(*uncertain, strict=True):
        if i and np.isnan(low[(*row, i - 1)]):  # a negative remainder stays so
            low[(*row, i)] = np.nan
        else:
            prefix = values[tuple(row)][: i + 1], signs[: i + 1], None, (i + 1,), (0,)
            low[(*row, i)] = _kernels.add_up(prefix, False, dtype, True, None)
    return np.asarray(low)
