"""The term as a piecewise function of the distance, for src/math/shortcut-inl.h.

Each error is absolute: that of the fit, plus 2^-24 of every value that the shortcut rounds, times
the result's sensitivity to that value.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TypeVar

from approximation import Function, chebyshev_points, horner, rounded
from mpmath import mp, mpf

COUNT = 32
INDEX_SHIFT = 20
PER_BINADE = 2 ** (23 - INDEX_SHIFT)
DEGREE = 5
GRID_BITS = 12
GRID = mpf(2) ** -GRID_BITS
UNIT = mpf(2) ** -24

# The carry grows with the result and goes through three roundings. The fine shortcut adds
# ERROR_UNIT carry^2 to the error, and with CARRY_ERROR that is at least 3 UNIT |carry|.
ERROR_UNIT = mpf(2) ** -8
CARRY_ERROR = (3 * UNIT) ** 2 / (4 * ERROR_UNIT)

# Most of the fine error is in proportion to the curve, which is small in most of a piece.
CURVE_ERROR = 6 * UNIT
assert CURVE_ERROR % (2 * UNIT) == 0, "1 + CURVE_ERROR must be a float"

Piece = TypeVar("Piece")


@dataclass(frozen=True)
class Coarse:
    """term ~ cubic(position)."""

    cubic: list[mpf]  # constant term first
    error: mpf


@dataclass(frozen=True)
class Fine:
    """term ~ intercept + slope position + r series(r), with r = position - root."""

    intercept: mpf
    slope: mpf
    root: mpf
    series: list[mpf]
    error: mpf  # beyond CURVE_ERROR r series(r)


def fit_absolute(function: Function, start: mpf, end: mpf, degree: int) -> list[mpf]:
    return list(reversed(mp.chebyfit(function, [start, end], degree + 1)))


def bound(error: Function, start: mpf, end: mpf) -> mpf:
    """With 1% for what lies between the samples, and for errors of the second order."""
    return max(map(error, chebyshev_points(start, end, 200))) * mpf("1.01")


def horner_steps(coefficients: list[mpf], x: mpf) -> list[mpf]:
    """What each step's result adds to the value, the last step first."""
    return [abs(horner(coefficients[k:], x) * x**k) for k in range(len(coefficients) - 1)]


def fine_roundings(slope: mpf, series: list[mpf], r: mpf) -> mpf:
    in_rest = 2 * abs(slope) * GRID
    in_r = abs(mp.fsum(k * c * r**k for k, c in enumerate(series, 1)))
    in_series = abs(r) * mp.fsum(horner_steps(series, r))
    small = GRID / 2 + abs(slope) * GRID  # rounded three times, and then in the addend
    in_addend = 2 * abs(r * horner(series, r)) + 4 * small
    return UNIT * (in_rest + in_r + in_series + in_addend) + CARRY_ERROR


@dataclass(frozen=True)
class Table:
    ln_base: mpf
    offset: mpf  # position = distance + offset

    def term(self, position: mpf) -> mpf:
        return mp.log1p(mp.exp((self.offset - position) * self.ln_base)) / self.ln_base

    def slope(self, position: mpf) -> mpf:
        return -1 / (1 + mp.exp((position - self.offset) * self.ln_base))

    def starts(self) -> list[mpf]:
        """The positions where pieces begin: each binade is cut into equal parts."""
        positions = [self.offset]
        while len(positions) < COUNT:
            _, exponent = mp.frexp(positions[-1])
            positions.append(positions[-1] + mp.ldexp(1, exponent - 1) / PER_BINADE)
        return positions

    def half_of_tail(self) -> mpf:
        """In the last piece, the term is only known to lie between 0 and twice this."""
        return rounded(self.term(self.starts()[-1] - GRID) / 2, 24)

    def by_index(self, fit: Callable[[mpf, mpf], Piece], last: Piece) -> list[Piece]:
        """The index is the five bits of a position from INDEX_SHIFT up, which are 0 at 2."""
        pieces = [*(fit(start, end) for start, end in pairwise(self.starts())), last]
        first = self.starts().index(mpf(2))
        return pieces[first:] + pieces[:first]

    def coarse(self) -> list[Coarse]:
        half = self.half_of_tail()
        return self.by_index(self.fit_coarse, Coarse([half] + [mpf(0)] * 3, half * mpf("1.01")))

    def fine(self) -> list[Fine]:
        zero, half = mpf(0), self.half_of_tail()
        series = [zero] * DEGREE
        error = (half + fine_roundings(zero, series, zero)) * mpf("1.01")
        return self.by_index(self.fit_fine, Fine(half, zero, zero, series, error))

    def fit_coarse(self, start: mpf, end: mpf) -> Coarse:
        cubic = [rounded(c, 24) for c in fit_absolute(self.term, start, end, 3)]

        def error(position: mpf) -> mpf:
            in_position = abs(self.slope(position)) * (2 * position - self.offset)
            in_ends = 2 * self.term(position)
            roundings = in_position + mp.fsum(horner_steps(cubic, position)) + in_ends
            return abs(horner(cubic, position) - self.term(position)) + UNIT * roundings

        return Coarse(cubic, bound(error, start, end))

    def fit_fine(self, start: mpf, end: mpf) -> Fine:
        # The line is the tangent in the middle, rounded so that its values on the grid are
        # multiples of `step`. It is raised to cross the term, so a series there has no constant.
        middle = (start + end) / 2
        step = UNIT * mpf(2) ** mp.ceil(mp.log(self.term(start), 2))
        slope = mp.nint(self.slope(middle) * GRID / step) * step / GRID
        exact = self.term(middle) - slope * middle
        spacing = max(step, UNIT * mpf(2) ** mp.ceil(mp.log(exact, 2)))
        intercept = (mp.ceil(exact / spacing) + 1) * spacing
        if max(abs(intercept + slope * position) for position in (start, end)) * UNIT > step:
            raise ArithmeticError(f"the line from {start} to {end} does not fit a float")

        def beyond_line(position: mpf) -> mpf:
            return self.term(position) - intercept - slope * position

        reach = start - GRID, end + GRID
        fit = partial(horner, fit_absolute(beyond_line, *reach, DEGREE))
        root = rounded(mp.findroot(fit, (middle, end), solver="bisect", tol=UNIT**2), 24)
        series = [rounded(c, 24) for c in mp.taylor(fit, root, DEGREE)[1:]]

        def error(position: mpf) -> mpf:
            r = position - root
            curve = r * horner(series, r)
            whole = abs(curve - beyond_line(position)) + fine_roundings(slope, series, r)
            return whole - CURVE_ERROR * curve * mpf("0.99")

        return Fine(intercept, slope, root, series, bound(error, *reach))
