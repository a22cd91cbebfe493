// The operations. A descriptor says what one is:
//   kName, kDoc       for front ends
//   kBase             of its powers and its logarithm
//   kIsSum            whether it is the logarithm of a sum, so that a sequence folds in any order
//   kHasPole          whether its derivatives are infinite at equal operands
//   in_long_double()  the plain formula, for NumPy's widest type
// The formulas-inl.h beside it says how it is computed: see pairwise-inl.h.
#pragma once

#include "ops/logaddexp/op.h"
#include "ops/logaddexp2/op.h"
#include "ops/logsubexp/op.h"

// Expands X(public name, descriptor) for each. The build reads this list too.
#define LOGADDEXP_FOR_EACH_OPERATION(X) \
  X(logaddexp, LogAddExp)               \
  X(logaddexp2, LogAddExp2)             \
  X(logsubexp, LogSubExp)
