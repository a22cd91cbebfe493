// The formulas of the operations that summarise a row.
#if defined(LOGADDEXP_OPS_ALL_SUMMARIES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_ALL_SUMMARIES_INL_H
#undef LOGADDEXP_OPS_ALL_SUMMARIES_INL_H
#else
#define LOGADDEXP_OPS_ALL_SUMMARIES_INL_H
#endif

#include "ops/all.h"
#include "ops/tokens/formulas-inl.h"

#endif
