"""Approximations of small relative error whose coefficients are floating-point numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from mpmath import mp, mpf

mp.prec = 512

Function = Callable[[mpf], mpf]


@dataclass(frozen=True)
class Fit:
    coefficients: list[mpf]  # constant term first
    error: mpf  # bound on the relative error, after rounding


def rounded(value: mpf, bits: int) -> mpf:
    with mp.workprec(bits):
        return +value


def chebyshev_points(start: mpf, end: mpf, count: int) -> list[mpf]:
    angles = (mp.pi * i / (count - 1) for i in range(count))
    return [start + (end - start) * (1 - mp.cos(angle)) / 2 for angle in angles]


def fit(function: Function, start: mpf, end: mpf, bits: Sequence[int]) -> Fit:
    """Fits one coefficient per entry of `bits`, rounded to that many bits.

    Least squares on Chebyshev points is close to minimax for functions as smooth as ours. The
    constant term is function(0). Each coefficient is rounded before the higher ones are fitted
    again, so that they make up for its rounding.
    """
    count = len(bits)
    samples = [(x, function(x)) for x in chebyshev_points(start, end, 64)]
    moments = [mp.fsum(x**k / value**2 for x, value in samples) for k in range(2 * count)]
    targets = [mp.fsum(x**k / value for x, value in samples) for k in range(count)]
    coefficients = [rounded(function(mpf(0)), bits[0])]
    for first in range(1, count):
        free = range(first, count)
        gram = [[moments[i + j] for j in free] for i in free]
        wanted = [targets[i] - mp.fdot(coefficients, moments[i : i + first]) for i in free]
        coefficients.append(rounded(mp.lu_solve(gram, wanted)[0], bits[first]))
    return Fit(
        coefficients, error_bound(lambda x: horner(coefficients, x) / function(x), start, end)
    )


def fit_exp_ratio(ln_base: mpf, reach: mpf, degree: int, bits: int) -> Fit:
    """The coefficients of p with base^r ~ p(r) / p(-r), for |r| <= reach.

    The odd part of p over its even part must be tanh(r ln(base) / 2), which is linear in them. We
    make that hold at the positive zeros of the Chebyshev polynomial of degree 2 degree + 1.
    """
    powers = range(1, degree + 1)
    nodes = [reach * mp.sinpi(mpf(i) / (2 * degree + 1)) for i in powers]
    tanh = [mp.tanh(r * ln_base / 2) for r in nodes]
    rows = [
        [r**k if k % 2 else -t * r**k for k in powers] for r, t in zip(nodes, tanh, strict=True)
    ]
    c = [mpf(1)] + [rounded(value, bits) for value in mp.lu_solve(rows, tanh)]

    def ratio(r: mpf) -> mpf:
        return horner(c, r) / horner(c, -r) / mp.exp(r * ln_base)

    return Fit(c, error_bound(ratio, -reach, reach))


def horner(coefficients: list[mpf], x: mpf) -> mpf:
    return reduce(lambda total, c: total * x + c, reversed(coefficients))


def error_bound(ratio: Function, start: mpf, end: mpf) -> mpf:
    """The largest |ratio - 1| on a fine grid, plus 1% for what lies between its points.

    But for a negligible rest, the error is a polynomial of degree n < 40. On m Chebyshev points
    that exceeds its largest sample by a factor of at most 1 / cos(n pi / 2m) < 1.006.
    """
    return max(abs(ratio(x) - 1) for x in chebyshev_points(start, end, 600)) * mpf("1.01")
