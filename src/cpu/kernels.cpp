// One operation's kernels. The build compiles this file for each operation, and names it in
// LOGADDEXP_OP and LOGADDEXP_FORMULAS. Highway includes it again for each instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels.cpp"
#include "cpu/simd/highway.h"
// Only after that.
#include "cpu/engine/backward-inl.h"
#include "cpu/engine/kernel.h"
#include "cpu/engine/stages-inl.h"
#include LOGADDEXP_FORMULAS

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::HWY_NAMESPACE {
namespace {

using Op = ops::LOGADDEXP_OP;

constexpr Isa kIsa = HWY_TARGET == HWY_AVX3   ? Isa::avx512
                     : HWY_TARGET == HWY_AVX2 ? Isa::avx2
                     : HWY_TARGET == HWY_NEON ? Isa::neon
                                              : Isa::scalar;

template <class T, Mode kMode>
T pair(T x, T y) {
  return ops::HWY_NAMESPACE::pair<Op, T, kMode>(x, y);
}

template <class T, Mode kMode>
constexpr Kernel<T> make_kernel() {
  return {kIsa, run<Op, T, kMode>, flush<Op, T, kMode>, pair<T, kMode>, backward<Op, T>};
}

template <class T>
constexpr Kernels::ByMode<T> kByMode{make_kernel<T, Mode::accurate>(),
                                     make_kernel<T, ops::HWY_NAMESPACE::kFastMode<T>>()};

constexpr Kernels kKernels{{kByMode<float16>, kByMode<bfloat16>, kByMode<float>, kByMode<double>}};

}  // namespace
}  // namespace logaddexp::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logaddexp::cpu {

template <class Op>
const Kernels& kernels_of(Isa isa) {
  static constexpr const Kernels* kByIsa[] = LOGADDEXP_BY_ISA(kKernels);
  return *kByIsa[static_cast<size_t>(isa)];
}

template const Kernels& kernels_of<ops::LOGADDEXP_OP>(Isa);

}  // namespace logaddexp::cpu
#endif
