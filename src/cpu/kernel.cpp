// Compiles the kernels once per instruction set: Highway includes this file again for each.

#include "cpu/kernel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "math/decide.h"
#include "math/pieces.h"

// Every target but AVX-512, AVX2, NEON and Highway's fallback, which holds our scalar loops.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernel.cpp"
#include <hwy/foreach_target.h>  // before highway.h
#include <hwy/highway.h>

#define LOGADDEXP_TARGET HWY_NAMESPACE
#define LOGADDEXP_VECTORS (HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR && HWY_HAVE_FLOAT64)
#define LOGADDEXP_SHORTCUT (HWY_TARGET == HWY_AVX3)

HWY_BEFORE_NAMESPACE();

// clang-format off
#include "math/pair-inl.h"
#include "math/shortcut-inl.h"
#if LOGADDEXP_VECTORS
#include "cpu/lanes-inl.h"
#endif
#include "cpu/block-inl.h"
#if LOGADDEXP_VECTORS
#include "cpu/packs-inl.h"
#if LOGADDEXP_SHORTCUT
#include "cpu/shortcut-inl.h"
#endif
#include "cpu/run-inl.h"
#endif
#include "cpu/backward-inl.h"
#include "cpu/powers-inl.h"
#include "cpu/copy-inl.h"
// clang-format on

namespace logaddexp::cpu::HWY_NAMESPACE {

template <class T, Base kBase, Mode kMode>
T pair(T x, T y) {
  return math::LOGADDEXP_TARGET::pair<T, kBase, kMode>(x, y);
}

#if !LOGADDEXP_VECTORS
template <class T, Base kBase, Mode kMode>
void run(const Run<T>& run, Doubts<T>& /*doubts*/) {
  for (int64_t i = 0; i < run.size; ++i) {
    run.out[i] = pair<T, kBase, kMode>(run.x[i * run.x_step], run.y[i * run.y_step]);
  }
}

template <class T, Base>
void settle(Doubts<T>& /*doubts*/) {}
#endif

template <class T, Base kBase, Mode kMode>
constexpr Kernel<T> kKernel = {run<T, kBase, kMode>,  settle<T, kBase>,   copy<T>,
                               pair<T, kBase, kMode>, backward<T, kBase>, powers<T, kBase>};

template <class T, Mode kFast = sizeof(T) == 2 ? Mode::accurate : Mode::fast>
constexpr Kernels::ByBaseAndMode<T> kKernelsOf = {{
    {kKernel<T, Base::e, Mode::accurate>, kKernel<T, Base::e, kFast>},
    {kKernel<T, Base::two, Mode::accurate>, kKernel<T, Base::two, kFast>},
}};

constexpr Kernels kKernels(kKernelsOf<float16>, kKernelsOf<bfloat16>, kKernelsOf<float>,
                           kKernelsOf<double>);

}  // namespace logaddexp::cpu::HWY_NAMESPACE

HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logaddexp::cpu {

// The compiler's own CPU detection, where Highway's would need its library at run time.
const Kernels* kernels_if_available(Isa isa) {
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
  if (isa == Isa::avx512 && avx512) return HWY_CHOOSE_AVX3(kKernels);
  if (isa == Isa::avx2 && avx2) return HWY_CHOOSE_AVX2(kKernels);
#elif HWY_ARCH_ARM_A64
  if (isa == Isa::neon) return HWY_CHOOSE_NEON(kKernels);
#endif
  return isa == Isa::scalar ? HWY_CHOOSE_FALLBACK(kKernels) : nullptr;
}

}  // namespace logaddexp::cpu
#endif  // HWY_ONCE
