#include "core/backward_plan.h"

#include <algorithm>
#include <string>

#include "core/checks.h"
#include "core/overlap.h"

namespace logaddexp::core {
namespace {

using Operands = std::array<Named, kBackwardOperands>;

// Returns its element count.
int64_t check_gradient(const Named& gradient, const Named& input) {
  const ConstView& view = *gradient.view;
  if (view.dtype != input.view->dtype || view.shape != input.view->shape) {
    throw Error(std::string(gradient.name) + " is " + name_of(view.dtype) + " of shape " +
                to_string(view.shape) + ", but " + input.name + " is " +
                name_of(input.view->dtype) + " of shape " + to_string(input.view->shape));
  }
  Loops loops = broadcast_loops<3>(view.shape, element_count(gradient.name, view.shape),
                                   {Named{}, Named{}, gradient});
  if (loops.size == 0) return 0;
  check_address(gradient);
  order_axes(loops, kOut);
  if (const Overlap overlap = output_self_overlap(loops); overlap != Overlap::none) {
    throw overlap_error(gradient, overlap, "itself");
  }
  return loops.size;
}

void check_apart(const Operands& operands, int64_t size, size_t gradient, size_t other) {
  const ConstView* const written = operands[gradient].view;
  const ConstView* const read = operands[other].view;
  if (written == nullptr || read == nullptr) return;
  Overlap overlap = Overlap::some;
  if (written->data != read->data || (other == kGrad && written->shape == read->shape)) {
    const Loops loops = broadcast_loops<3>(operands[kGrad].view->shape, size,
                                           {operands[other], Named{}, operands[gradient]});
    overlap =
        overlap_with_output(loops, kX, elements_between(read->data, written->data, read->dtype));
  }
  if (overlap != Overlap::none) {
    throw overlap_error(operands[gradient], overlap,
                        describe(operands[other]) +
                            ": a gradient must be the same view as grad or share no element");
  }
}

bool repeats(const BasicLoops<kBackwardOperands>& loops, size_t operand) {
  return std::any_of(loops.axes.data(), loops.axes.data() + loops.rank,
                     [&](const auto& axis) { return axis.stride[operand] == 0; });
}

void add_pass(BackwardPlan& plan, const Dims& shape, int64_t size, const Operands& operands) {
  BackwardPass& pass = plan.passes[plan.pass_count++];
  pass.loops = broadcast_loops(shape, size, operands);
  // Follow the memory order of an operand that has an element for each index, an output if any.
  for (const size_t lead : {kGradX, kGradY, kGrad, size_t{kX}, size_t{kY}}) {
    if (repeats(pass.loops, lead)) continue;
    order_axes(pass.loops, lead);
    break;
  }
  merge_axes(pass.loops);
  const auto first = [&](size_t i) {
    return operands[i].view ? element_at(*operands[i].view, pass.loops.offset[i]) : nullptr;
  };
  pass.x = first(kX);
  pass.y = first(kY);
  pass.grad = first(kGrad);
  pass.grad_x = const_cast<void*>(first(kGradX));  // both came from a View
  pass.grad_y = const_cast<void*>(first(kGradY));
  pass.sums = pass.grad_y != nullptr && repeats(pass.loops, kGradY);
}

}  // namespace

BackwardPlan make_backward_plan(const ConstView& grad, const ConstView& x, const ConstView& y,
                                const std::optional<View>& grad_x,
                                const std::optional<View>& grad_y) {
  const std::optional<ConstView> gradients[] = {grad_x, grad_y};
  const Operands all{{{"x", &x},
                      {"y", &y},
                      {"grad", &grad},
                      {"grad_x", gradients[kX] ? &*gradients[kX] : nullptr},
                      {"grad_y", gradients[kY] ? &*gradients[kY] : nullptr}}};
  const int64_t size = check_types_and_shapes(x, y, all[kGrad]);
  const int64_t x_size = grad_x ? check_gradient(all[kGradX], all[kX]) : 0;
  const int64_t y_size = grad_y ? check_gradient(all[kGradY], all[kY]) : 0;

  BackwardPlan plan;
  plan.dtype = grad.dtype;
  plan.pass_count = 0;
  if (size == 0) {  // an input that was broadcast over an empty axis gets a sum of no terms
    if (x_size != 0) add_pass(plan, x.shape, x_size, {{{}, {}, {}, {}, all[kGradX]}});
    if (y_size != 0) add_pass(plan, y.shape, y_size, {{{}, {}, {}, {}, all[kGradY]}});
    return plan;
  }
  for (size_t input = 0; input <= kGrad; ++input) check_address(all[input]);
  for (const size_t gradient : {kGradX, kGradY}) {
    for (size_t other = 0; other < gradient; ++other) check_apart(all, size, gradient, other);
  }

  if (grad_x && x_size < size) {
    const bool both_sum = grad_y && y_size < size;
    add_pass(plan, grad.shape, size,
             {all[kY], all[kX], all[kGrad], both_sum ? Named{} : all[kGradY], all[kGradX]});
    if (both_sum) add_pass(plan, grad.shape, size, {all[kX], all[kY], all[kGrad], {}, all[kGradY]});
  } else if (grad_x || grad_y) {
    add_pass(plan, grad.shape, size, all);
  }
  return plan;
}

}  // namespace logaddexp::core
