// The stages of softmax and log_softmax, and of their backward passes.
#if defined(LOGADDEXP_OPS_SOFTMAX_FORMULAS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_OPS_SOFTMAX_FORMULAS_INL_H
#undef LOGADDEXP_OPS_SOFTMAX_FORMULAS_INL_H
#else
#define LOGADDEXP_OPS_SOFTMAX_FORMULAS_INL_H
#endif

#include "ops/softmax/exact.h"
#include "ops/softmax/fast-inl.h"
#include "ops/softmax/gradients-inl.h"
#include "ops/softmax/op.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::ops::row::LOGADDEXP_TARGET {

template <bool kIsLog>
struct ExactlyNormalised {
  template <int kLimbs, class Row>
  LOGADDEXP_INLINE static void exactly(const Row& row, const MapSetting& setting) {
    if (!settle_softmax<kFewLimbs>(row, setting.temperature, kIsLog, false))
      settle_softmax<kLimbs>(row, setting.temperature, kIsLog, true);
  }
};

// A probability is in doubt far more often than its logarithm, so it starts in a finer stage.
template <>
struct MapFormulas<Softmax> : ExactlyNormalised<false> {
  using Last = SplitSoftmax<DoubleDouble, Stage::split>;
  using Narrow = Stages<PlainSoftmax<Fine, Stage::fine>, SplitSoftmax<Table, Stage::table>, Last>;
  using Wide = Stages<Last>;
  using FastNarrow = Stages<FastSoftmax<Rough, true>, Last>;
  using FastWide = Stages<FastSoftmax<InDouble, false>, Last>;
};

template <>
struct MapFormulas<LogSoftmax> : ExactlyNormalised<true> {
  using Last = SplitLogSoftmax<DoubleDouble, Stage::split>;
  using Narrow = Stages<PlainLogSoftmax<Rough, Stage::rough, false>,
                        PlainLogSoftmax<Rough, Stage::rough, true>, Last>;
  using Wide = Stages<Last>;
  using FastNarrow = Stages<FastLogSoftmax<Rough, true>, Last>;
  using FastWide = Stages<FastLogSoftmax<InDouble, false>, Last>;
};

template <bool kIsLog>
struct MapFormulas<NormaliseBackward<kIsLog>> {
  using Narrow = Stages<SoftmaxGradient<kIsLog, NarrowGradientPowers>>;
  using Wide = Stages<SoftmaxGradient<kIsLog, WideGradientPowers<0>>,
                      SoftmaxGradient<kIsLog, WideGradientPowers<100>>>;

  // Only a row with a NaN comes here. If nothing depends on it, it spoils no gradient.
  template <int kLimbs, class Row>
  LOGADDEXP_INLINE static void exactly(const Row& row, const MapSetting& /*setting*/) {
    clear_unless_needed(row);
  }
};

}  // namespace logaddexp::ops::row::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
