// Results that are written down rather than computed. The reference is held to them, and every back
// end to the reference.
#pragma once

#include <cmath>

#include "support/reference.h"

namespace reference {

struct Known {
  Op op;
  float x;
  float y;
  float result;
};

inline constexpr Known kKnown[] = {
    // Pairs that other libraries or one-line formulas get wrong. The results are from mpmath.
    {Op::logaddexp, -1, -1, -0.30685282F},
    {Op::logaddexp, 12, 12, 12.693147F},
    {Op::logaddexp, 100, 100, 100.693146F},
    {Op::logaddexp, -200, -200, -199.30685F},
    {Op::logaddexp, -20, 0, 2.0611537e-9F},
    {Op::logaddexp, 0, -100, 3.8e-44F},
    {Op::logaddexp, -0.6931472F, -0.6931472F, -1.9046542e-9F},
    {Op::logaddexp, -1.2039728F, -0.35667494F, -4.6109008e-10F},
    {Op::logsubexp, 0, -1e-10F, -23.02585F},
    {Op::logsubexp, 0, -30, -9.357623e-14F},
    {Op::logsubexp, 0.6931472F, 0, 3.8093084e-9F},
    {Op::logsubexp, 0, -200, -0.0F},

    // The worst known pair of the fast mode, and another that is hard for it.
    {Op::logaddexp2, -0x1.399f9ep-23F, 0x1.0d1ebp-24F, 0.99999994F},
    {Op::logaddexp2, -0x1.fffffep-7F, -0x1.5010f6p-6F, 0.981933653F},

    // Special values, as the contracts state them.
    {Op::logaddexp, -INFINITY, -INFINITY, -INFINITY},
    {Op::logaddexp, INFINITY, INFINITY, INFINITY},
    {Op::logaddexp, INFINITY, 1, INFINITY},
    {Op::logaddexp, INFINITY, NAN, NAN},
    {Op::logsubexp, NAN, -INFINITY, NAN},
    {Op::logsubexp, INFINITY, NAN, NAN},
    {Op::logsubexp, 1, 2, NAN},
    {Op::logsubexp, -INFINITY, 1, NAN},
    {Op::logsubexp, INFINITY, INFINITY, NAN},
    {Op::logsubexp, INFINITY, 1, INFINITY},
    {Op::logsubexp, 1, 1, -INFINITY},
    {Op::logsubexp, -0.0F, 0, -INFINITY},
    {Op::logsubexp, -INFINITY, -INFINITY, -INFINITY},
    {Op::logsubexp, 3, -INFINITY, 3},
    {Op::logsubexp, 0, -INFINITY, 0},
    {Op::logsubexp, -0.0F, -INFINITY, -0.0F},
};

struct KnownSlopes {
  Op op;
  float x;
  float y;
  float by_x;
  float by_y;
};

// These are exact in every type.
inline constexpr KnownSlopes kKnownSlopes[] = {
    {Op::logaddexp, -INFINITY, -INFINITY, 0.5, 0.5},
    {Op::logaddexp, INFINITY, INFINITY, 0.5, 0.5},
    {Op::logaddexp, -1e10F, -1e10F, 0.5, 0.5},
    {Op::logaddexp, INFINITY, 1, 1, 0},
    {Op::logaddexp, 2, -INFINITY, 1, 0},
    {Op::logaddexp2, 3, 3, 0.5, 0.5},
    {Op::logaddexp2, -INFINITY, 2, 0, 1},
    {Op::logsubexp, 2, -INFINITY, 1, 0},
    {Op::logsubexp, -INFINITY, -INFINITY, 1, 0},
    {Op::logsubexp, INFINITY, 2, 1, 0},
    {Op::logsubexp, 2, 2, INFINITY, -INFINITY},
    {Op::logsubexp, -0.0F, 0, INFINITY, -INFINITY},
    {Op::logsubexp, 1, 2, NAN, NAN},
    {Op::logsubexp, INFINITY, INFINITY, NAN, NAN},
    {Op::logsubexp, NAN, -INFINITY, NAN, NAN},
};

}  // namespace reference
