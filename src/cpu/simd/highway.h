// Highway, for our targets. A file that defines HWY_TARGET_INCLUDE as its own name before including
// this is compiled once for each. There is no guard, as highway.h has to be read again every time.

// AVX-512, AVX2, NEON and Highway's fallback, which holds our scalar loops.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE

#ifdef HWY_TARGET_INCLUDE
#include <hwy/foreach_target.h>  // before highway.h
#endif
#include <hwy/highway.h>

#define LOGADDEXP_VECTORS (HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64)

// Whether a table of 128 bytes fits in registers, as the shortcuts need.
#define LOGADDEXP_REGISTER_TABLES (HWY_TARGET == HWY_AVX3)

// An array of the address of `name` in each target's namespace, in the order of Isa. It is null for
// a target that is not built.
#define LOGADDEXP_BY_ISA(name) \
  { HWY_CHOOSE_FALLBACK(name), HWY_CHOOSE_NEON(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_AVX3(name) }
