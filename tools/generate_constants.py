"""Writes the headers of constants, or with --check fails if one is out of date."""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import pieces
from approximation import Fit, Function, error_bound, fit, fit_exp_ratio, rounded
from mpmath import mp, mpf

SOURCES = Path(__file__).resolve().parent.parent / "src"
BITS = {"float": 24, "double": 53}
FIXED_POINT_LIMBS = 5


@dataclass(frozen=True)
class Shape:
    degree: int
    split: int = 0  # how many coefficients, from the constant term up, also have a low part


@dataclass(frozen=True)
class Grade:
    name: str
    real: str
    exp: Shape
    atanh: Shape
    exp_is_ratio: bool = False


GRADES = [
    Grade("Single", "float", Shape(6), Shape(4)),
    Grade("Double", "double", Shape(11), Shape(10)),
    Grade("SingleRatio", "float", Shape(3), Shape(4), exp_is_ratio=True),
    Grade("DoubleRatio", "double", Shape(4), Shape(6), exp_is_ratio=True),
    Grade("Faithful", "double", Shape(11, 2), Shape(10, 1)),
    Grade("Refined", "double", Shape(14, 6), Shape(13, 5)),
]

PREAMBLE = """\
// Written by tools/generate_constants.py: change that, not this.
//
// Each grade has two polynomials, constant term first, with their relative errors after rounding:
//   kExp(r)   ~ base^r                          for |r| <= 0.5001 log_base(2)
//   kAtanh(w) ~ atanh(s) / (s ln base), w = s^2, for 0 <= s <= 0.3334
// kExpLow and kAtanhLow hold low parts of the first coefficients. Two grades have a ratio instead:
//   base^r ~ (kExpEven(r^2) + r kExpOdd(r^2)) / (kExpEven(r^2) - r kExpOdd(r^2))
//
// Who uses which: Fast and Power (Single, Double), Screen (SingleRatio, DoubleRatio),
// AccurateDouble (Faithful), Refine (Refined).
#pragma once

#include <cstdint>

#include "core/base.h"

// clang-format off
namespace logaddexp::math {
"""

PIECES_PREAMBLE = """\
// Written by tools/generate_constants.py: change that, not this.
//
// The term in pieces, by position = |x - y| + kOffset. Its bits from kIndexShift up choose a piece:
//   coarse  the sum of kCubic[k] position^k
//   fine    kIntercept + kSlope position + curve, the sum of kSeries[k] (position - kRoot)^(k + 1)
// With the roundings of shortcut-inl.h, their absolute errors are at most
//   coarse  kCubicError
//   fine    kError kErrorUnit + kCurveError curve
#pragma once

#include "core/base.h"

// clang-format off
namespace logaddexp::math {

template <Base>
struct Pieces;
"""

EPILOGUE = "}  // namespace logaddexp::math\n// clang-format on\n"

ASCEND_TEMPLATE = """\
// Written by tools/generate_constants.py: change that, not this.
#ifndef LOGADDEXP_ARCH32_CONSTANTS_H
#define LOGADDEXP_ARCH32_CONSTANTS_H

namespace logaddexp {{
namespace ascend {{

// 2 atanh(s) ~ 2 s + s^3 scale ((s^2 + shift)^2 + offset) for 0 <= s <= 0.3334,
// with a relative error of {ulps:.1f} 2^-24.
constexpr float kSeriesScale = {scale};
constexpr float kSeriesShift = {shift};
constexpr float kSeriesOffset = {offset};

}}  // namespace ascend
}}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_CONSTANTS_H
"""


def literal(value: mpf, real: str) -> str:
    digits, exponent = float(rounded(value, BITS[real])).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{exponent}{'f' if real == 'float' else ''}"


def array(kind: str, name: str, values: list[str], indent: str = "  ") -> str:
    rows = (", ".join(values[i : i + 3]) for i in range(0, len(values), 3))
    body = "".join(f"{indent}    {row},\n" for row in rows)
    return f"{indent}static constexpr {kind} {name}[] = {{\n{body}{indent}}};\n"


def polynomial(name: str, function: Function, ends: list[mpf], shape: Shape, real: str) -> str:
    bits = BITS[real]
    widths = [2 * bits if i < shape.split else bits for i in range(shape.degree + 1)]
    result = fit(function, ends[0], ends[1], widths)
    text = array(real, name, [literal(c, real) for c in result.coefficients])
    if shape.split:
        lows = [c - rounded(c, bits) for c in result.coefficients[: shape.split]]
        text += array(real, name + "Low", [literal(c, real) for c in lows])
    return text + error_line(name, result)


def exp_ratio(ln_base: mpf, reach: mpf, degree: int, real: str) -> str:
    result = fit_exp_ratio(ln_base, reach, degree, BITS[real])
    literals = [literal(c, real) for c in result.coefficients]
    return (
        array(real, "kExpEven", literals[0::2])
        + array(real, "kExpOdd", literals[1::2])
        + error_line("kExp", result)
    )


def error_line(name: str, result: Fit) -> str:
    value = literal(rounded(result.error, 12), "double")
    exponent = float(mp.log(result.error, 2))
    return f"  static constexpr double {name}Error = {value};  // 2^{exponent:.1f}\n"


def atanh_over_s(w: mpf) -> mpf:
    return mp.atanh(mp.sqrt(w)) / mp.sqrt(w) if w else mpf(1)


def grade_in_base(grade: Grade, base: str, ln_base: mpf) -> str:
    def exp(r: mpf) -> mpf:
        return mp.exp(r * ln_base)

    def atanh(w: mpf) -> mpf:
        return atanh_over_s(w) / ln_base

    reach = mpf("0.5001") * mp.ln2 / ln_base
    text = f"template <>\nstruct {grade.name}<Base::{base}> {{\n"
    if grade.exp_is_ratio:
        text += exp_ratio(ln_base, reach, grade.exp.degree, grade.real)
    else:
        text += polynomial("kExp", exp, [-reach, reach], grade.exp, grade.real)
    text += polynomial("kAtanh", atanh, [mpf(0), mpf("0.3334") ** 2], grade.atanh, grade.real)
    return text + "};\n"


def ln2_in(real: str) -> str:
    ln2 = +mp.ln2
    high = rounded(ln2, BITS[real] - 3)  # on the grid of numbers up to 8
    values = {"kHigh": high, "kLow": ln2 - high, "kInverse": 1 / ln2}
    lines = (f"  static constexpr {real} {k} = {literal(v, real)};\n" for k, v in values.items())
    return f"template <>\nstruct Ln2<{real}> {{\n{''.join(lines)}}};\n"


def ln2_limbs() -> str:
    with mp.workprec(128 * FIXED_POINT_LIMBS):
        fixed = int(mp.floor(mp.ldexp(+mp.ln2, 64 * FIXED_POINT_LIMBS)))
    limbs = [f"0x{fixed >> (64 * i) & (2**64 - 1):016x}" for i in range(FIXED_POINT_LIMBS)]
    comment = f"// ln 2 times 2^{64 * FIXED_POINT_LIMBS}, rounded down, lowest limb first.\n"
    return comment + array("uint64_t", "kLn2Limbs", limbs, indent="")


def math_header() -> str:
    parts = [PREAMBLE, "template <class Real>\nstruct Ln2;\n", *map(ln2_in, BITS), ln2_limbs()]
    for grade in GRADES:
        parts.append(f"template <Base>\nstruct {grade.name};\n")
        parts += [grade_in_base(grade, "e", mpf(1)), grade_in_base(grade, "two", +mp.ln2)]
    return "\n".join([*parts, EPILOGUE])


def float_rows(values: list[mpf]) -> str:
    literals = [literal(value, "float") for value in values]
    return "".join(f"      {', '.join(literals[i : i + 4])},\n" for i in range(0, len(values), 4))


def polynomial_rows(polynomials: list[list[mpf]]) -> str:
    by_power = zip(*polynomials, strict=True)
    return "".join(f"    {{\n{float_rows(list(values))}    }},\n" for values in by_power)


def pieces_in_base(base: str, ln_base: mpf, offset: mpf) -> str:
    table = pieces.Table(ln_base, offset)
    coarse, fine = table.coarse(), table.fine()
    integers = {"kGridBits": pieces.GRID_BITS, "kIndexShift": pieces.INDEX_SHIFT}
    reals = {
        "kOffset": offset,
        "kLastStart": table.starts()[-1],
        "kCubicError": max(piece.error for piece in coarse),
        "kCurveError": pieces.CURVE_ERROR,
        "kErrorUnit": pieces.ERROR_UNIT,
    }
    tables = {
        "kCubic[]": polynomial_rows([piece.cubic for piece in coarse]),
        "kIntercept": float_rows([piece.intercept for piece in fine]),
        "kSlope": float_rows([piece.slope for piece in fine]),
        "kRoot": float_rows([piece.root for piece in fine]),
        "kSeries[]": polynomial_rows([piece.series for piece in fine]),
        "kError": float_rows([piece.error / pieces.ERROR_UNIT for piece in fine]),
    }
    members = [
        *(f"static constexpr int {name} = {value}" for name, value in integers.items()),
        *(f"static constexpr float {name} = {literal(v, 'float')}" for name, v in reals.items()),
        *(
            f"alignas(64) static constexpr float {name}[{pieces.COUNT}] = {{\n{rows}  }}"
            for name, rows in tables.items()
        ),
    ]
    body = "".join(f"  {member};\n" for member in members)
    return f"template <>\nstruct Pieces<Base::{base}> {{\n{body}}};\n"


def pieces_header() -> str:
    """A lower offset makes narrower pieces, but the last must start where the term is tiny."""
    bases = pieces_in_base("e", mpf(1), mpf("1.5")), pieces_in_base("two", +mp.ln2, mpf(2))
    return "\n".join([PIECES_PREAMBLE, *bases, EPILOGUE])


def ascend_header() -> str:
    """A cubic for atanh with its square completed, which takes a buffer less than Horner's rule."""
    end = mpf("0.3334") ** 2
    _, c1, c2, c3 = fit(atanh_over_s, mpf(0), end, [53] * 4).coefficients
    scale = rounded(2 * c3, 24)
    shift = rounded(c2 / scale, 24)
    offset = rounded(2 * c1 / scale - shift**2, 24)
    error = error_bound(
        lambda w: (1 + w * scale * ((w + shift) ** 2 + offset) / 2) / atanh_over_s(w), mpf(0), end
    )
    return ASCEND_TEMPLATE.format(
        ulps=float(error * 2**24),
        scale=literal(scale, "float"),
        shift=literal(shift, "float"),
        offset=literal(offset, "float"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare instead of writing")
    check = parser.parse_args().check
    for path, text in (
        (SOURCES / "math" / "constants.h", math_header()),
        (SOURCES / "math" / "pieces.h", pieces_header()),
        (SOURCES / "ascend" / "op_kernel" / "arch32" / "constants.h", ascend_header()),
    ):
        if not check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path} differs from what {Path(__file__).name} writes")


if __name__ == "__main__":
    main()
