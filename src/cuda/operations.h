// What a thread computes, by the formulas of src/math. An operation's operands are those of its
// plan, inputs first.
#pragma once

#include "cuda/packet.h"
#include "math/decide.h"

#define LOGADDEXP_TARGET gpu
#include "math/pair-inl.h"
#undef LOGADDEXP_TARGET

namespace logaddexp::cuda {

namespace arithmetic = math::gpu;

// The first element that each operand visits. An output that is not wanted is null.
template <class Op>
struct Operands {
  typename Op::Element* at[Op::kOperands];
};

template <class Op>
struct Packets {
  Packet<typename Op::Element> of[Op::kOperands];
};

// apply() returns a bit for each element whose rounding it leaves in doubt. A kernel then calls
// settle() out of line and as its last act, so the later stages cost the hot path no register.
template <class T, Base kBase, Mode kMode>
struct Forward {
  using Element = T;
  static constexpr size_t kInputs = 2;
  static constexpr size_t kOperands = 3;
  static constexpr bool kMayDoubt = arithmetic::kCorrectlyRounded<T, kMode>;

  LOGADDEXP_INLINE static uint32_t apply(Packets<Forward>& packets) {
    auto& [x, y, out] = packets.of;
    uint32_t doubtful = 0;
    LOGADDEXP_UNROLL
    for (int i = 0; i < Packet<T>::kSize; ++i) {
      const auto [result, is_certain] = arithmetic::first_stage<T, kBase, kMode>(x.at[i], y.at[i]);
      out.at[i] = result;
      doubtful |= is_certain ? 0 : 1U << i;
    }
    return doubtful;
  }

  // Each round serves one doubtful pair of every thread in the warp, wherever it is in its packet.
  LOGADDEXP_INLINE static void settle(Packets<Forward>& packets, uint32_t doubtful) {
    auto& [x, y, out] = packets.of;
    for (int i = 0; doubtful != 0; ++i, doubtful >>= 1) {
      for (; doubtful % 2 == 0; doubtful >>= 1) ++i;
      out.at[i] = arithmetic::doubtful_pair<T, kBase>(x.at[i], y.at[i]);
    }
  }
};

template <class T, Base kBase>
struct Backward {
  using Element = T;
  using Real = math::Widened<T>;
  static constexpr size_t kInputs = 3;
  static constexpr size_t kOperands = 5;
  static constexpr bool kMayDoubt = false;

  LOGADDEXP_INLINE static arithmetic::Partials<Real> products(T x, T y, T grad) {
    const auto weights =
        arithmetic::evaluate<arithmetic::Weights<kBase, Real>>(math::widen(x), math::widen(y));
    return {arithmetic::weighted(math::widen(grad), weights.x),
            arithmetic::weighted(math::widen(grad), weights.y)};
  }

  LOGADDEXP_INLINE static uint32_t apply(Packets<Backward>& packets) {
    auto& [x, y, grad, grad_x, grad_y] = packets.of;
    LOGADDEXP_UNROLL
    for (int i = 0; i < Packet<T>::kSize; ++i) {
      const auto both = products(x.at[i], y.at[i], grad.at[i]);
      grad_x.at[i] = math::nearest<T>(both.x);
      grad_y.at[i] = math::nearest<T>(both.y);
    }
    return 0;
  }
};

}  // namespace logaddexp::cuda
