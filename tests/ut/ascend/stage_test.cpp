// The later stages of the Ascend kernel by themselves, against MPFR.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "ascend/op_kernel/arch32/second_stage.h"
#include "ascend/op_kernel/arch32/third_stage.h"
#include "emulation/sim/launch.h"
#include "support/reference.h"

namespace logaddexp::ascend {
namespace {

template <Base kBase>
constexpr reference::Op kOp =
    kBase == Base::e ? reference::Op::logaddexp : reference::Op::logaddexp2;
template <Base kBase>
constexpr long double kLnBase = kBase == Base::e ? 1 : std::numbers::ln2_v<long double>;

struct Question {
  float larger;
  float smaller;
  float centre;
};

// The term has any size, or a size near the largest. The centre is off by `miss` of it at most, and
// by the rounding of an operand.
template <Base kBase>
Question ask(std::mt19937_64& random, bool is_centre_0, double miss) {
  const auto uniform = [&](double from, double to) {
    return std::uniform_real_distribution<double>(from, to)(random);
  };
  const double depth = uniform(0, 1) < 0.5 ? uniform(0.694, 3) : std::exp(uniform(0, 4.4));
  const long double exponent = -depth / kLnBase<kBase>;
  const float centre =
      is_centre_0 ? 0 : static_cast<float>(uniform(-1, 1) * std::exp(-depth - uniform(0, 20)));
  const auto smaller = static_cast<float>(centre + exponent);
  const long double term =
      -std::log1p(-std::exp((smaller - static_cast<long double>(centre)) * kLnBase<kBase>));
  const long double off = miss * uniform(-1, 1) * std::exp2(-uniform(0, 30));
  return {static_cast<float>(centre - term * (1 + off) / kLnBase<kBase>), smaller, centre};
}

// The largest share of its bound that a stage's error reaches. The third stage reports no error, so
// its bound is the one that its file derives.
template <template <class, Base> class Stage, class T, Base kBase>
double worst_share(int batches, double miss) {
  constexpr int32_t kCount = Stage<T, kBase>::kMostPairs - 3;
  std::mt19937_64 random(3);
  double worst = 0;
  const auto kernel = [&] {
    AscendC::TPipe pipe;
    Buffer buffers[3];
    const Scratch scratch{allocate_tensor<float>(pipe, buffers[0], kSlottedFloats + kQueueLength),
                          allocate_tensor<float>(pipe, buffers[1], kSlottedFloats + kQueueLength),
                          {},
                          {}};
    const Floats table = allocate_tensor<float>(pipe, buffers[2], kLogTableFloats);
    const Workspace<T> work{scratch, Stage<T, kBase>::kSlotFloats};
    std::vector<Question> questions;
    for (int32_t i = 0; i < kCount; ++i) {
      const Question& q = questions.emplace_back(ask<kBase>(random, !kHasLowParts<T>, miss));
      const auto set_difference = [&](const Floats& high, const Floats& low, float a, float b) {
        const float rounded = a - b;
        high.SetValue(i, rounded);
        if (!kHasLowParts<T>) return;
        low.SetValue(i, std::abs(a) > std::abs(b) ? a - rounded - b : a - (rounded + b));
      };
      set_difference(work.term(), work.term_low(), q.centre, q.larger);
      set_difference(work.exponent(), work.exponent_low(), q.smaller, q.centre);
    }
    fill_log_table<kBase>(table);
    constexpr bool kIsSecond = std::is_same_v<Stage<T, kBase>, SecondStage<T, kBase>>;
    if constexpr (kIsSecond) {
      Stage<T, kBase>(scratch, kCount).run(table);
    } else {
      Stage<T, kBase>(scratch, kCount).run();
    }
    synchronise<AscendC::HardEvent::V_S>();
    for (int32_t i = 0; i < kCount; ++i) {
      const Question& q = questions[i];
      const double correction = double{work.correction().GetValue(i)} / kScale;
      const double error = kIsSecond
                               ? double{work.error().GetValue(i)} / kScale
                               : 0x1p-68 * (q.centre - q.larger) + 0x1p-21 * std::abs(correction);
      worst = std::max(worst, share_of_bracket(kOp<kBase>, q.larger, q.smaller, correction - error,
                                               correction + error, q.centre));
    }
  };
  for (int batch = 0; batch < batches; ++batch) {
    const double ulps = batch % 2 == 0 ? 2 : -2;
    sim::run({kernel, 1, {}, {}, {.exp_ulps = ulps, .div_ulps = ulps}});
  }
  return worst;
}

template <template <class, Base> class Stage>
void expect_within_bound(int batches, double float32_miss, double miss_of_16_bits) {
  for (const double share : {worst_share<Stage, float, Base::e>(batches, float32_miss),
                             worst_share<Stage, float, Base::two>(batches, float32_miss),
                             worst_share<Stage, half, Base::e>(batches, miss_of_16_bits),
                             worst_share<Stage, half, Base::two>(batches, miss_of_16_bits)}) {
    EXPECT_GT(share, 0.01);
    EXPECT_LT(share, 1);
  }
}

TEST(AscendSecondStage, StaysWithinItsBound) { expect_within_bound<SecondStage>(20, 0.021, 0.003); }

TEST(AscendThirdStage, StaysWithinItsBound) { expect_within_bound<ThirdStage>(8, 0, 0); }

}  // namespace
}  // namespace logaddexp::ascend
