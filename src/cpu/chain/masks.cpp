#include "cpu/chain/masks.h"

#include <algorithm>
#include <cmath>

#include "ops/chain/formulas-inl.h"

namespace logaddexp::cpu::chain {

using ops::chain::ExactScore;
using ops::chain::single_lane::kLowestScore;

double take_out_mask(std::span<double> scores) {
  double mask = -HUGE_VAL;
  for (const double score : scores) {
    if (std::isnan(score) || score >= kHighestMask) return 0;
    mask = std::max(mask, score);
  }
  if (mask == -HUGE_VAL) return 0;
  for (const double score : scores) {
    // The second subtraction is exact, as in Fast2Sum, since |score| >= |mask|.
    const double gap = score - mask;
    if (gap >= kLowestScore && score - gap != mask) return 0;
  }
  for (double& score : scores) score -= mask;
  return mask;
}

void MaskSum::add(double mask, int64_t count) {
  if (mask == 0) return;
  if (mask != last_) {
    earlier_ = sum();
    last_ = mask;
    count_ = 0;
  }
  count_ += count;
}

ExactScore MaskSum::sum() const {
  ExactScore all = earlier_;
  ExactScore multiple(last_);
  for (int64_t left = count_; left != 0; left /= 2, multiple = multiple + multiple) {
    if (left % 2 != 0) all = all + multiple;
  }
  return all;
}

void MaskSum::write_total(const Sequence& sequence, double high, double low) const {
  if (last_ == 0) return sequence.write_total(high, low);
  const ExactScore::Parts total = (sum() + ExactScore(high) + ExactScore(low)).parts();
  sequence.write_total(total.high, total.low);
}

}  // namespace logaddexp::cpu::chain
