// The formulas of the operations that reduce a row and then map it.
#if defined(LOGADDEXP_OPS_ALL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ALL_INL_H
#undef LOGADDEXP_OPS_ALL_INL_H
#else
#define LOGADDEXP_OPS_ALL_INL_H
#endif

#include "ops/all.h"
#include "ops/logmatmulexp/formulas-inl.h"
#include "ops/logsumexp/formulas-inl.h"
#include "ops/softmax/formulas-inl.h"

#endif
