// The functions of one pair, in C++ and in C, and the sum of an array in C.
#include "dispatch/dispatch.h"
#include "logaddexp/logaddexp.h"
#include "logaddexp/scalar.h"

namespace logaddexp {
namespace {

template <class Op, auto kChooseIsa, class T>
T pair(T x, T y, Mode mode) {
  dispatch::check(mode);
  const auto compute = [](T a, T b, Mode chosen) {
    static const auto& kernels = dispatch::kOperation<Op>.on_cpu(kChooseIsa());
    return dispatch::pair(kernels, a, b, chosen);
  };
  if constexpr (sizeof(T) == 2) {
    return compute(x, y, mode);
  } else {
    return detail::unless_masked<Op::kIsSum, T>(x, y, compute, mode);
  }
}

}  // namespace

#define LOGADDEXP_DEFINE_PAIR(name, Op, T) \
  T name(T x, T y, Mode mode) { return pair<ops::Op, dispatch::default_isa>(x, y, mode); }

#define LOGADDEXP_DEFINE(name, Op)          \
  LOGADDEXP_DEFINE_PAIR(name, Op, float16)  \
  LOGADDEXP_DEFINE_PAIR(name, Op, bfloat16) \
  LOGADDEXP_DEFINE_PAIR(name, Op, float)    \
  LOGADDEXP_DEFINE_PAIR(name, Op, double)

LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_DEFINE)

}  // namespace logaddexp

// C has no way to report a bad LOGADDEXP_ISA, and every instruction set gives the same bits.
#define LOGADDEXP_DEFINE_PAIR_IN_C(name, Op, T, mode)             \
  T name(T x, T y) {                                              \
    using namespace logaddexp;                                    \
    return pair<ops::Op, dispatch::widest_isa>(x, y, Mode::mode); \
  }

#define LOGADDEXP_DEFINE_IN_C(name, Op)                          \
  LOGADDEXP_DEFINE_PAIR_IN_C(lae_##name, Op, double, accurate)   \
  LOGADDEXP_DEFINE_PAIR_IN_C(lae_##name##f, Op, float, accurate) \
  LOGADDEXP_DEFINE_PAIR_IN_C(lae_fast_##name, Op, double, fast)  \
  LOGADDEXP_DEFINE_PAIR_IN_C(lae_fast_##name##f, Op, float, fast)

LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_DEFINE_IN_C)

#define LOGADDEXP_DEFINE_SUM_IN_C(name, T)                                                         \
  T name(const T* x, size_t size, ptrdiff_t stride) {                                              \
    using namespace logaddexp;                                                                     \
    static const auto isa = dispatch::widest_isa();                                                \
    T result;                                                                                      \
    cpu::rows::sum_of_run({x, core::kDType<T>, static_cast<int64_t>(size), stride}, &result, isa); \
    return result;                                                                                 \
  }

LOGADDEXP_DEFINE_SUM_IN_C(lae_logsumexp, double)
LOGADDEXP_DEFINE_SUM_IN_C(lae_logsumexpf, float)
