// Gradients to which several rows contribute. They are added up in doubles, and rounded at the end.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/float_environment.h"
#include "core/shape.h"
#include "cpu/rows/batch.h"

namespace logaddexp::cpu::rows {

// Plan is core::Rows or core::Product.
template <class Plan>
class Totals {
 public:
  // There are several copies of each if threads are to add to them at once.
  Totals(const Plan& given, const core::PerOperand<bool>& is_total, int64_t copies)
      : given_(given),
        call_{given.call->signature, nullptr, given.call->axes, given.call->options},
        copies_(copies) {
    if (is_total == core::PerOperand<bool>{}) return;
    views_.assign(given.call->arguments, given.call->arguments + call_.signature.size);
    for (size_t i = 0; i < views_.size(); ++i) {
      if (!is_total[i]) continue;
      totals_[i].resize(copies * core::element_count("a gradient", views_[i]->shape));
      views_[i] = ConstView(totals_[i].data(), views_[i]->shape);
    }
    call_.arguments = views_.data();
    own_ = std::make_unique<Plan>(call_);
    own_->is_total = is_total;
    own_->has_float64 = given.has_float64;
  }

  // With the first copies in place of those gradients.
  const Plan& plan() const { return own_ ? *own_ : given_; }

  void aim(Batch& batch, int64_t copy) const {
    for (size_t i = 0; i < views_.size(); ++i)
      batch.data[i] += copy * std::ssize(totals_[i]) / copies_ * int64_t{sizeof(double)};
  }

  void write() const {
    const core::DefaultFloatEnvironment environment;
    for (size_t i = 0; i < views_.size(); ++i) {
      if (totals_[i].empty()) continue;
      const ConstView& out = *given_.call->arguments[i];
      const core::Loops loops = core::make_loops(
          out.shape, {{"", &*views_[i], core::Use::input}, {"", &out, core::Use::output}});
      for (int64_t n = 0; n < loops.size; ++n) {
        const double* const first = &totals_[i][loops.offset[0] + offset_in(loops, 0, n)];
        double total = 0;
        for (int64_t copy = 0; copy < copies_; ++copy) total += first[copy * loops.size];
        math::write(const_cast<void*>(out.data), out.dtype,
                    loops.offset[1] + offset_in(loops, 1, n), total);
      }
    }
  }

 private:
  const Plan& given_;
  core::Call call_;
  int64_t copies_;
  std::vector<core::Argument> views_;
  core::PerOperand<std::vector<double>> totals_;
  std::unique_ptr<Plan> own_;
};

}  // namespace logaddexp::cpu::rows
