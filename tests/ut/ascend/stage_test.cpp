// The later stages of the Ascend kernel by themselves, against MPFR.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "ascend/op_kernel/arch32/second_stage.h"
#include "ascend/op_kernel/arch32/third_stage.h"
#include "emulation/sim/launch.h"
#include "support/samples.h"

namespace logaddexp::ascend {
namespace {

using reference::kFloat32;
using samples::Region;

template <Base kBase>
constexpr reference::Op kOp =
    kBase == Base::e ? reference::Op::logaddexp : reference::Op::logaddexp2;

float as_float(uint64_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits)); }

// The largest share of its bound that the error reaches.
template <Base kBase>
double worst_of_second_stage(Region region) {
  constexpr uint32_t kCount = 2048;
  samples::Sampler sampler(kFloat32, kOp<kBase>, 3);
  double worst = 0;
  const auto kernel = [&] {
    AscendC::TPipe pipe;
    Buffer buffers[4];
    const Scratch scratch{allocate_tensor<float>(pipe, buffers[0], 8 * kCount),
                          allocate_tensor<float>(pipe, buffers[1], 8 * kCount),
                          {},
                          {}};
    const Floats table = allocate_tensor<float>(pipe, buffers[2], kCount);
    const Floats x = allocate_tensor<float>(pipe, buffers[3], 3 * kCount);
    const Floats y = x[kCount];
    const Floats r = y[kCount];
    for (uint32_t i = 0; i < kCount;) {
      const samples::Pair pair = sampler.next(region);
      const float a = as_float(pair.x);
      const float b = as_float(pair.y);
      if (!(std::abs(a - b) < (kBase == Base::e ? 104 : 150) && std::abs(a) < 1000)) continue;
      const double term = rounded(kFloat32, kOp<kBase>, 0, -std::abs(a - b));
      x.SetValue(i, a);
      y.SetValue(i, b);
      r.SetValue(
          i, static_cast<float>(rounded(kFloat32, kOp<kBase>, a, b) + (i % 3) * 0x1p-23 * term));
      ++i;
    }
    fill_log_table(table);
    NewtonStep<kBase> step(scratch, 2 * kCount, table, kCount);
    step.run(x, y, r);
    synchronise<AscendC::HardEvent::V_S>();
    for (uint32_t i = 0; i < kCount; ++i) {
      const double correction = double{step.correction().GetValue(i)} / kScale2;
      const double error = double{step.error().GetValue(i)} / kScale2 + 0x1p-178;
      worst =
          std::max(worst, share_of_bracket(kOp<kBase>, x.GetValue(i), y.GetValue(i),
                                           correction - error, correction + error, r.GetValue(i)));
    }
  };
  sim::run({kernel, 8, {}, {}});
  return worst;
}

TEST(AscendSecondStage, StaysWithinItsBound) {
  for (const Region region :
       {Region::normal, Region::cancelling, Region::comparable, Region::wide, Region::subnormal}) {
    for (const double share :
         {worst_of_second_stage<Base::e>(region), worst_of_second_stage<Base::two>(region)}) {
      EXPECT_GT(share, 0.01);
      EXPECT_LT(share, 1);
    }
  }
}

// Each smaller operand gets the larger one that cancels it best.
template <Base kBase>
void check_third_stage() {
  const long double ln_base = kBase == Base::e ? 1 : std::log(2.0L);
  const auto kernel = [&] {
    for (int i = 1; i < 3000; ++i) {
      const auto y = static_cast<float>(-(0.69315L + i * 0.03411L) / ln_base);
      const auto x = static_cast<float>(std::log1p(-std::exp(y * ln_base)) / ln_base);
      const double expected = rounded(kFloat32, kOp<kBase>, x, y);
      const uint32_t bits[] = {std::bit_cast<uint32_t>(x), std::bit_cast<uint32_t>(y)};
      ASSERT_NEAR(as_float(decide_float32<kBase>(bits[i % 2], bits[1 - i % 2])), expected,
                  0x1p-15 * std::abs(expected))
          << x << ' ' << y;
    }
  };
  sim::run({kernel, 1, {}, {}});
}

TEST(AscendThirdStage, FindsResultsThatCancelAtEveryScale) {
  check_third_stage<Base::e>();
  check_third_stage<Base::two>();
}

}  // namespace
}  // namespace logaddexp::ascend
