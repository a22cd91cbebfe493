"""What each operation should give: reference values from mpmath, and the contract's bounds."""

import importlib
import math
from dataclasses import dataclass

import numpy as np
from mpmath import mp, mpf

mp.prec = 400


def ulp(value, dtype):
    is_numpys = np.issubdtype(dtype, np.floating)  # a GPU machine may lack ml_dtypes
    info = (np if is_numpys else importlib.import_module("ml_dtypes")).finfo(dtype)
    binade = max(mp.frexp(value)[1] - 1, info.minexp) if value else info.minexp
    return mp.ldexp(1, int(binade - info.nmant))


@dataclass(frozen=True)
class Operation:
    """log(base**x + sign * base**y), to that base."""

    name: str
    ln_base: mpf
    sign: int
    weight_error: float  # the bound on a weight's relative error, in units of 2**-precision

    def __str__(self):
        return self.name

    def ordered(self, x, y):
        """These arrays or tensors, with the pairs exchanged that lie outside the domain."""
        if self.sign > 0:
            return x, y
        library = np if isinstance(x, np.ndarray) else importlib.import_module("torch")
        with np.errstate(invalid="ignore"):
            return library.where(x < y, y, x), library.where(x < y, x, y)

    def special(self, x, y):
        """The result if it needs no arithmetic, and otherwise None."""
        if math.isnan(x) or math.isnan(y):
            return math.nan
        if self.sign < 0 and x <= y:
            return -math.inf if x == y != math.inf else math.nan
        return max(x, y) if math.isinf(x) or math.isinf(y) else None

    def is_defined(self, x, y):
        return not math.isnan(self.special(x, y) or 0)

    def term(self, x, y):
        """The result less the larger of two finite operands."""
        gap = mp.fsub(min(x, y), max(x, y), exact=True) * self.ln_base
        if self.sign < 0 and gap > -1:
            return mp.log(-mp.expm1(gap)) / self.ln_base
        return mp.log1p(self.sign * mp.exp(gap)) / self.ln_base

    def check(self, x, y, result, dtype, fast=False):
        x, y, result = float(x), float(y), float(result)
        special = self.special(x, y)
        if special is not None:
            assert result == special or (math.isnan(result) and math.isnan(special)), (x, y)
            return
        term = self.term(x, y)
        exact = max(x, y) + term
        if np.dtype(dtype).itemsize == 2 or not fast:
            assert abs(result - exact) <= ulp(exact, dtype) / 2, (x, y)
            assert (math.copysign(1, result) < 0) == (exact < 0), (x, y)
        else:
            bound = 4 * ulp(max(abs(exact), abs(term)), dtype)
            assert abs(result - exact) < bound, (x, y)

    def roughly(self, x, y):
        """By NumPy in float64: enough to tell that moderate operands were paired correctly."""
        x, y, ln_base = np.asarray(x, float), np.asarray(y, float), float(self.ln_base)
        if self.sign > 0:
            return np.logaddexp(x * ln_base, y * ln_base) / ln_base
        with np.errstate(all="ignore"):
            return x + np.log(-np.expm1((y - x) * ln_base)) / ln_base

    def weights(self, x, y):
        """The two first derivatives, where the result is defined."""
        if x == y and self.sign > 0:
            return mpf(0.5), mpf(0.5)
        if x == y != -math.inf:
            return mp.inf, -mp.inf
        if math.isinf(x) or math.isinf(y):
            return (mpf(1), mpf(0)) if x >= y else (mpf(0), mpf(1))
        t = self.sign * mp.exp(mp.fsub(y, x, exact=True) * self.ln_base)
        return 1 / (1 + t), t / (1 + t)

    def derivative(self, x, y, variables):
        """Up to the fourth order. `variables` has 0 for each derivative in x, and 1 in y."""
        wx, wy = self.weights(x, y)
        order = len(variables)
        if order == 1:
            return float((wx, wy)[variables[0]])
        in_x = wx * wy * [1, wy - wx, 1 - 6 * wx * wy][order - 2]
        return float(in_x * (-1) ** sum(variables) * self.ln_base ** (order - 1))


LOGADDEXP = Operation("logaddexp", mpf(1), 1, 3.5)
LOGADDEXP2 = Operation("logaddexp2", +mp.ln2, 1, 3.5)
LOGSUBEXP = Operation("logsubexp", mpf(1), -1, 6.4)
OPERATIONS = [LOGADDEXP, LOGADDEXP2, LOGSUBEXP]


def rounded(exact, dtype):
    if not mp.isfinite(exact):
        return float(exact)
    with np.errstate(over="ignore"):
        return float(
            np.dtype(dtype).type(float(mp.nint(exact / ulp(exact, dtype)) * ulp(exact, dtype)))
        )


def exact_sum(values, weights=None, ln_base=1):
    """log|sum| of finite terms."""
    terms = list(zip(values, [1] * len(values) if weights is None else weights, strict=True))
    top = max(float(v) for v, w in terms if w)
    powers = [float(w) * mp.exp(mp.fsub(float(v), top, exact=True) * ln_base) for v, w in terms]
    if weights is None:  # so that a small rest keeps its digits
        powers.remove(1)
        return top + mp.log1p(mp.fsum(powers)) / ln_base
    return top + mp.log(abs(mp.fsum(powers))) / ln_base


def rounded_sum(values, dtype, weights=None, ln_base=1):
    """Correctly rounded. Ties in base 2 are beyond it."""
    return rounded(exact_sum(values, weights, ln_base), dtype)
