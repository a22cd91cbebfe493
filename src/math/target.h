// A compiler inlines vector operations only into code compiled for their instruction set. So the
// -inl.h files are compiled once for each of Highway's targets, in a namespace of that name, and
// have Highway's guard, which opens again for the next target. Without Highway they are ordinary
// headers, for single lanes on the host or a GPU.
//
// Local vectors are not const in those files: GCC writes a const struct to the stack, which costs
// 20%.
#pragma once

#ifdef HWY_NAMESPACE
#define LOGADDEXP_TARGET HWY_NAMESPACE
#define LOGADDEXP_BEGIN_TARGET HWY_BEFORE_NAMESPACE
#define LOGADDEXP_END_TARGET HWY_AFTER_NAMESPACE
#else
#define LOGADDEXP_TARGET single_lane
#define LOGADDEXP_BEGIN_TARGET() static_assert(true)
#define LOGADDEXP_END_TARGET() static_assert(true)
#endif
