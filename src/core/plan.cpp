#include "core/plan.h"

#include "core/checks.h"
#include "core/overlap.h"

namespace logaddexp::core {
namespace {

void check_input_overlap(const Plan& plan, Operand operand, const Named& input, const Named& out) {
  const int64_t distance = elements_between(operand == kX ? plan.x : plan.y, plan.out, plan.dtype);
  const Overlap overlap = overlap_with_output(plan.loops, operand, distance);
  if (overlap != Overlap::none) {
    throw overlap_error(
        out, overlap,
        describe(input) + ": out must be the same view as an input or share no element with it");
  }
}

}  // namespace

Loops make_loops(const ConstView& x, const ConstView& y, const ConstView& out) {
  const std::array<Named, 3> operands{{{"x", &x}, {"y", &y}, {"out", &out}}};
  Loops loops = broadcast_loops(out.shape, check_types_and_shapes(x, y, operands[kOut]), operands);
  if (loops.size == 0) return loops;
  order_axes(loops, kOut);
  if (const Overlap overlap = output_self_overlap(loops); overlap != Overlap::none) {
    throw overlap_error(operands[kOut], overlap, "itself");
  }
  merge_axes(loops);
  return loops;
}

Plan make_plan(const ConstView& x, const ConstView& y, const View& out) {
  const ConstView result = out;
  Plan plan{make_loops(x, y, result), out.dtype, nullptr, nullptr, nullptr};
  if (plan.loops.size == 0) return plan;
  const Named operands[] = {{"x", &x}, {"y", &y}, {"out", &result}};
  for (const Named& operand : operands) check_address(operand);
  plan.x = element_at(x, plan.loops.offset[kX]);
  plan.y = element_at(y, plan.loops.offset[kY]);
  plan.out = element_at(out, plan.loops.offset[kOut]);
  check_input_overlap(plan, kX, operands[kX], operands[kOut]);
  check_input_overlap(plan, kY, operands[kY], operands[kOut]);
  return plan;
}

}  // namespace logaddexp::core
