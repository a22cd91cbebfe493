#include "cuda/rows/operations.cuh"
#include "cuda/rows/sum_stages.cuh"

namespace logaddexp::cuda::rows {

void add_up(Journey& journey, Normalisers normalisers) {
  const core::Rows& rows = journey.rows;
  if (rows.weights) {
    if (!rows.has_float64) run_stage<WeightedFloatSum>(journey, normalisers);
    run_stage<DoubleSum<DoubleDouble, Stage::split, Kind::weighted>>(journey, normalisers);
  } else if (rows.addends) {
    rows.has_float64 ? run_stage<DoubleSum<Table, Stage::table, Kind::with_addends>>(journey)
                     : run_stage<DoubleSum<Rough, Stage::rough, Kind::with_addends>>(journey);
  } else {
    if (!rows.has_float64 && has_16_bit_result(rows)) run_stage<FloatSum<Single>>(journey);
    if (!rows.has_float64) run_stage<FloatSum<Paired>>(journey);
    run_stage<FixedPointSum>(journey);
  }
  if (normalisers == nullptr) run_stage<PreciseStage>(journey);
  add_up_exactly(journey, normalisers);
}

void run(ops::LogSumExp /*op*/, const core::Rows& rows, Gpu& gpu) {
  Journey journey(rows, runs_along(rows), false, gpu);
  add_up(journey);
}

template <class Stage>
OfParts<typename Stage::Totals> add_up_parts(Journey& journey, const Worklist& list) {
  return StageLaunches<Stage>(journey, list).add_up_parts();
}

#define LOGADDEXP_INSTANTIATE(Stage) \
  template OfParts<Stage::Totals> add_up_parts<Stage>(Journey&, const Worklist&)
LOGADDEXP_INSTANTIATE(FloatSum<Single>);
LOGADDEXP_INSTANTIATE(FloatSum<Paired>);
LOGADDEXP_INSTANTIATE(FixedPointSum);
LOGADDEXP_INSTANTIATE(SplitSum);
LOGADDEXP_INSTANTIATE(PreciseStage);

}  // namespace logaddexp::cuda::rows
