"""Reference values from mpmath, and the contract's bounds."""

import importlib
import math

import numpy as np
from mpmath import mp, mpf

mp.prec = 400


def power(exponent, base2):
    return mp.exp(exponent * mp.ln2 if base2 else exponent)


def term(values, base2):
    """What the logarithm of the sum of powers adds to the largest of these finite values."""
    *others, largest = sorted(map(float, values))
    total = mp.fsum(power(mp.fsub(v, largest, exact=True), base2) for v in others)
    return mp.log1p(total) / (mp.ln2 if base2 else 1)


def ulp(value, dtype):
    is_numpys = np.issubdtype(dtype, np.floating)  # a GPU machine may lack ml_dtypes
    info = (np if is_numpys else importlib.import_module("ml_dtypes")).finfo(dtype)
    binade = max(mp.frexp(value)[1] - 1, info.minexp) if value else info.minexp
    return mp.ldexp(1, int(binade - info.nmant))


def check_pair(x, y, result, dtype, base2=False, fast=False):
    x, y, result = float(x), float(y), float(result)
    if math.isnan(x) or math.isnan(y):
        assert math.isnan(result)
    elif math.isinf(x) or math.isinf(y):
        assert result == max(x, y)
    else:
        added = term([x, y], base2)
        exact = max(x, y) + added
        size = np.dtype(dtype).itemsize
        if size == 2 or (size == 4 and not fast):
            assert abs(result - exact) <= ulp(exact, dtype) / 2
        else:
            assert abs(result - exact) < (4 if fast else 1) * ulp(max(abs(exact), added), dtype)


def check_reduction(values, result, dtype, base2=False):
    added = term(values, base2)
    exact = float(max(values)) + added
    bound = 0.501 * ulp(exact, dtype) + added * mpf(2) ** -49 + len(values) * mpf(2) ** -1074
    assert abs(float(result) - exact) <= bound


def derivative(x, y, order, base2=False):
    """In x, for finite operands; the order is 1, 2 or 3."""
    gap = mpf(x) - y
    of_x, of_y = 1 / (1 + power(-gap, base2)), 1 / (1 + power(gap, base2))
    value = [of_x, of_x * of_y, of_x * of_y * (of_y - of_x)][order - 1]
    return float(value * (mp.ln2 if base2 else 1) ** (order - 1))
