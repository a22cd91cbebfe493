#include "core/pairwise.h"

#include <new>
#include <string>

#include "core/dtype.h"
#include "core/shape.h"

namespace logaddexp::core {
namespace {

// `result` has the type of x and y, and the shape they broadcast to. Returns its element count.
int64_t check_result(const ConstView& x, const ConstView& y, const char* name,
                     const ConstView& result) {
  if (x.dtype != result.dtype || y.dtype != result.dtype) {
    throw ArgumentError(std::string("x, y and ") + name + " must share one type, but are " +
                        name_of(x.dtype) + ", " + name_of(y.dtype) + " and " +
                        name_of(result.dtype));
  }
  visit(result.dtype, [](auto) {});  // refuses all but the floating types
  element_count("x", x.shape);
  element_count("y", y.shape);
  const int64_t size = element_count(name, result.shape);
  const Dims shape = broadcast(x.shape, y.shape);
  if (result.shape != shape) {
    throw ArgumentError(std::string(name) + " has shape " + to_string(result.shape) + ", but " +
                        to_string(x.shape) + " and " + to_string(y.shape) + " broadcast to " +
                        to_string(shape));
  }
  return size;
}

// Null if the gradient is not wanted.
const ConstView* checked_gradient(const std::optional<ConstView>& gradient, const char* name,
                                  const ConstView& input) {
  if (!gradient) return nullptr;
  if (gradient->dtype != input.dtype || gradient->shape != input.shape) {
    throw ArgumentError(std::string("grad_") + name + " is " + name_of(gradient->dtype) +
                        " of shape " + to_string(gradient->shape) + ", but " + name + " is " +
                        name_of(input.dtype) + " of shape " + to_string(input.shape));
  }
  return &*gradient;
}

Plan backward_plan(const Dims& shape, const std::array<const ConstView*, 5>& views) {
  return make_plan(shape, {{"x", views[kX], Use::input},
                           {"y", views[kY], Use::input},
                           {"grad", views[kGrad], Use::reusable_input},
                           {"grad_x", views[kGradX], Use::output},
                           {"grad_y", views[kGradY], Use::output}});
}

// Calls make(shape, operands).
template <class Result>
Result for_forward(Result (*make)(const Dims&, Operands), const ConstView& x, const ConstView& y,
                   const ConstView& out) {
  check_result(x, y, "out", out);
  return make(
      out.shape,
      {{"x", &x, Use::reusable_input}, {"y", &y, Use::reusable_input}, {"out", &out, Use::output}});
}

}  // namespace

Loops make_loops(const ConstView& x, const ConstView& y, const ConstView& out) {
  return for_forward<Loops>(make_loops, x, y, out);
}

Plan make_plan(const ConstView& x, const ConstView& y, const View& out) {
  return for_forward<Plan>(make_plan, x, y, out);
}

BackwardPasses::BackwardPasses(const ConstView& grad, const ConstView& x, const ConstView& y,
                               const std::optional<View>& grad_x,
                               const std::optional<View>& grad_y) {
  const int64_t size = check_result(x, y, "grad", grad);
  const std::optional<ConstView> gradients[] = {grad_x, grad_y};
  const std::array<const ConstView*, 5> views{&x, &y, &grad,
                                              checked_gradient(gradients[kX], "x", x),
                                              checked_gradient(gradients[kY], "y", y)};
  if (size == 0) {  // an input that was broadcast over an empty axis gets a sum of no terms
    for (const size_t gradient : {kGradX, kGradY}) {
      if (views[gradient] == nullptr) continue;
      std::array<const ConstView*, 5> alone{};
      alone[gradient] = views[gradient];
      Plan& pass = passes_[count_] = backward_plan(views[gradient]->shape, alone);
      pass.reduced = gradient;
      pass.has_terms = false;
      if (pass.loops.size != 0) ++count_;
    }
    return;
  }
  // In place, as copying a plan would take longer than making it.
  Plan& whole = *new (passes_.data()) Plan(backward_plan(grad.shape, views));
  if (whole.reduced == kGradX && grad_y && repeats(whole.loops, kGradY)) {
    passes_[1] = without(whole, kGradX);
    whole = without(whole, kGradY);
    count_ = 2;
  } else if (grad_x || grad_y) {
    count_ = 1;
  }
}

}  // namespace logaddexp::core
