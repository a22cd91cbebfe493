// The kernels for rows. Highway includes this file again for each instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/rows/kernels.cpp"
#include "cpu/simd/highway.h"
// Only after that.
#include "cpu/rows/convert-inl.h"
#include "cpu/rows/precise-inl.h"
#include "cpu/rows/product-inl.h"
#include "cpu/rows/scan-inl.h"
#include "cpu/rows/sum-inl.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::rows::HWY_NAMESPACE {
namespace {

template <class Stage>
constexpr StageKernels stage_kernels() {
  StageKernels kernels{{nullptr, nullptr, nullptr, add_run<Stage, double>},
                       add_panel<Stage>,
                       merge_sums<Stage>,
                       bracket<Stage>,
                       nullptr};
  if constexpr (std::is_same_v<Stage, Rough>) {
    kernels.add_run = {add_run<Stage, float16>, add_run<Stage, bfloat16>, add_run<Stage, float>,
                       add_run<Stage, double>};
  } else if constexpr (std::is_same_v<Stage, Table>) {
    kernels.add_run[static_cast<size_t>(DType::float32)] = add_run<Stage, float>;
    kernels.scan = scan<DoubleDouble>;  // only the sums before a doubt gain from the table
  } else {
    kernels.scan = scan<Stage>;
  }
  return kernels;
}

constexpr int64_t kGranule = kLanesOf<Wide>;

constexpr Kernels kKernels{
    kGranule,
    std::max<int64_t>(kLongestRun / kGranule + kGranule, 128),
    {stage_kernels<Rough>(), stage_kernels<Fine>(), stage_kernels<Table>(),
     stage_kernels<DoubleDouble>(),
     StageKernels{{nullptr, nullptr, nullptr, precise::add_run},
                  precise::add_panel,
                  precise::merge,
                  precise::bracket,
                  precise::scan}},
    {few_terms<Fine, Stage::fine>, few_terms<DoubleDouble, Stage::split>},
    {add_run<InFloat, float16, Fine, float>, add_run<InFloat, bfloat16, Fine, float>,
     add_run<InFloat, float, Fine, float>, add_run<InDouble, double, DoubleDouble>},
    {widen_rows<float16>, widen_rows<bfloat16>, widen_rows<float>, widen_rows<double>},
    {narrow<float16>, narrow<bfloat16>, narrow<float>, narrow<double>},
    drop,
    add_addends,
    keep_settled,
    sweep,
    multiply<false>,
    multiply<true>,
    has_large,
    {largest, raise, exponentiate, multiply_matrices, bracket_products, logarithms, divide,
     add_values, centre, share_out, precise::split_powers, precise_dot}};

}  // namespace
}  // namespace logaddexp::cpu::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const logaddexp::cpu::rows::Kernels& logaddexp::cpu::rows::kernels_of(Isa isa) {
  static constexpr const Kernels* kByIsa[] = LOGADDEXP_BY_ISA(kKernels);
  return *kByIsa[static_cast<size_t>(isa)];
}
#endif
