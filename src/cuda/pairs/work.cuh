// What a thread computes, by an operation's formulas. A Work's operands are those of its plan.
#pragma once

#include "core/plan.h"
#include "cuda/pairs/packet.cuh"
#include "ops/paired.h"
#include "ops/pairwise-inl.h"

namespace logaddexp::cuda {

namespace arithmetic = ops::LOGADDEXP_TARGET;

// The first element that each operand visits. An output that is not wanted is null.
template <class Work>
struct Operands {
  using T = typename Work::Element;

  explicit Operands(const core::Plan& plan) {
    for (size_t i = 0; i < Work::kOperands; ++i) at[i] = static_cast<T*>(plan.data[i]);
  }

  T* at[Work::kOperands];
};

template <class Work>
struct Packets {
  Packet<typename Work::Element> of[Work::kOperands];
};

// apply() returns a bit for each element whose rounding it leaves uncertain, and settle() takes
// those through the later stages.
template <class Op, class T, Mode kMode>
struct Forward {
  using Element = T;
  static constexpr size_t kInputs = 2;
  static constexpr size_t kOperands = 3;
  static constexpr bool kIsPaired = sizeof(T) == 4 && kMode == Mode::accurate;

  LOGADDEXP_INLINE static void prepare() {
    if constexpr (kIsPaired) arithmetic::share_float_steps();
  }

  LOGADDEXP_INLINE static arithmetic::Attempt<T> first_stage(T x, T y) {
    using namespace arithmetic;
    if constexpr (kIsPaired) {
      return attempt<T>(
          evaluate<typename Formulas<Op>::template Completed<T, PairedStage<Op>, float>>(x, y));
    } else {
      return arithmetic::first_stage<Op, T, kMode>(x, y);
    }
  }

  LOGADDEXP_INLINE static uint32_t apply(Packets<Forward>& packets) {
    auto& [x, y, out] = packets.of;
    uint32_t hard = 0;
#pragma unroll
    for (int i = 0; i < Packet<T>::kSize; ++i) {
      const auto [result, is_certain] = first_stage(x.at[i], y.at[i]);
      out.at[i] = result;
      hard |= is_certain ? 0 : 1U << i;
    }
    return hard;
  }

  // Each round serves one hard case of every thread in the warp, wherever it is in its packet.
  LOGADDEXP_INLINE static void settle(Packets<Forward>& packets, uint32_t hard) {
    auto& [x, y, out] = packets.of;
    if constexpr (arithmetic::kCorrectlyRounded<T, kMode>) {
      for (; hard != 0; hard &= hard - 1) {
        const int i = __ffs(hard) - 1;
        out.at[i] = arithmetic::later_stages<Op>(x.at[i], y.at[i]);
      }
    }
  }
};

template <class Op, class T>
struct Backward {
  using Element = T;
  using Real = math::Widened<T>;
  static constexpr size_t kInputs = 3;
  static constexpr size_t kOperands = 5;

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static void settle(Packets<Backward>& /*packets*/, uint32_t /*hard*/) {}

  struct Products {
    Real x;
    Real y;
  };

  LOGADDEXP_INLINE static Products products(T x, T y, T grad) {
    using Slopes = typename arithmetic::Formulas<Op>::template Slopes<Real>;
    const auto slopes = arithmetic::evaluate<Slopes>(math::widen(x), math::widen(y));
    return {arithmetic::times_or_zero(math::widen(grad), slopes.by_x()),
            arithmetic::times_or_zero(math::widen(grad), slopes.by_y())};
  }

  LOGADDEXP_INLINE static uint32_t apply(Packets<Backward>& packets) {
    auto& [x, y, grad, grad_x, grad_y] = packets.of;
#pragma unroll
    for (int i = 0; i < Packet<T>::kSize; ++i) {
      const auto both = products(x.at[i], y.at[i], grad.at[i]);
      grad_x.at[i] = math::nearest<T>(both.x);
      grad_y.at[i] = math::nearest<T>(both.y);
    }
    return 0;
  }
};

}  // namespace logaddexp::cuda
