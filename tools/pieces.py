"""The term as a piecewise function of the distance, for src/math/shortcut-inl.h."""

from dataclasses import dataclass

from approximation import chebyshev_points, horner, rounded
from mpmath import mp, mpf

COUNT = 32
INDEX_SHIFT = 20
PER_BINADE = 2 ** (23 - INDEX_SHIFT)
DEGREE = 5
GRID_BITS = 12
GRID = mpf(2) ** -GRID_BITS
UNIT = mpf(2) ** -24

# The carry grows with the result and goes through three roundings. The shortcut adds
# ERROR_UNIT carry^2 to the error, and with CARRY_ERROR that is at least 3 UNIT |carry|.
ERROR_UNIT = mpf(2) ** -8
CARRY_ERROR = (3 * UNIT) ** 2 / (4 * ERROR_UNIT)


@dataclass(frozen=True)
class Piece:
    """term ~ intercept + slope position + residual(position - middle)."""

    intercept: mpf
    slope: mpf
    residual: list[mpf]  # constant term first
    error: mpf  # absolute

    def error_in_units(self) -> mpf:
        """With 1% for what lies between the samples, and for errors of the second order."""
        return (self.error + CARRY_ERROR) * mpf("1.01") / ERROR_UNIT


def to_multiple(value: mpf, step: mpf) -> mpf:
    return mp.nint(value / step) * step


def rounding_error(slope: mpf, residual: list[mpf], r: mpf) -> mpf:
    """Each rounded value of the shortcut, times the result's sensitivity to it, times 2^-24."""
    steps = [abs(horner(residual[k:], r) * r**k) for k in range(1, DEGREE)]
    in_r = abs(mp.fsum(k * c * r**k for k, c in enumerate(residual)))
    in_rest = 2 * abs(slope) * GRID
    small = GRID / 2 + abs(slope) * GRID + abs(residual[0])  # rounded in five operations
    return UNIT * (mp.fsum(steps) + in_r + in_rest + 5 * small + steps[0])


def fit_piece(ln_base: mpf, offset: mpf, start: mpf, end: mpf) -> Piece:
    def term(position: mpf) -> mpf:
        return mp.log1p(mp.exp((offset - position) * ln_base)) / ln_base

    # The line is the tangent, rounded so that its value is a float wherever position is on the grid.
    middle = (start + end) / 2
    step = UNIT * mpf(2) ** mp.ceil(mp.log(term(start), 2))
    slope = to_multiple(mp.diff(term, middle), step / GRID)
    intercept = rounded(to_multiple(term(middle) - slope * middle, step), 24)
    if max(abs(intercept + slope * position) for position in (start, end)) * UNIT > step:
        raise ArithmeticError(f"the line from {start} to {end} is not exact")

    def residual(r: mpf) -> mpf:
        return term(middle + r) - intercept - slope * (middle + r)

    reach = end - middle + GRID
    series = [rounded(c, 24) for c in reversed(mp.chebyfit(residual, [-reach, reach], DEGREE + 1))]
    error = max(
        abs(horner(series, r) - residual(r)) + rounding_error(slope, series, r)
        for r in chebyshev_points(-reach, reach, 200)
    )
    return Piece(intercept, slope, series, error)


def last_piece(ln_base: mpf, offset: mpf, start: mpf) -> Piece:
    """From here on the term is only known to lie between 0 and its first value."""
    half = rounded(mp.exp((offset - start + GRID) * ln_base) / ln_base / 2, 24)
    series = [half] + [mpf(0)] * DEGREE
    return Piece(mpf(0), mpf(0), series, half + rounding_error(mpf(0), series, mpf(0)))


def starts(offset: mpf) -> list[mpf]:
    """The positions where pieces begin: each binade is cut into equal parts."""
    positions = [offset]
    while len(positions) < COUNT:
        _, exponent = mp.frexp(positions[-1])
        positions.append(positions[-1] + mp.ldexp(1, exponent - 1) / PER_BINADE)
    return positions


def fit_pieces(ln_base: mpf, offset: mpf) -> list[Piece]:
    """In the order of their index, the five bits of a position from INDEX_SHIFT up."""
    edges = starts(offset)
    pieces = [fit_piece(ln_base, offset, *edges[i : i + 2]) for i in range(COUNT - 1)]
    pieces.append(last_piece(ln_base, offset, edges[-1]))
    at_two = edges.index(mpf(2))
    return pieces[at_two:] + pieces[:at_two]
