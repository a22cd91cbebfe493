// A row with weights that the vector stages could not settle, once its equal values are merged.
// Terms that cancel exactly are then gone, so the stages can see the others.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>

#include "cpu/rows/line.h"
#include "cpu/rows/workspace.h"

namespace logaddexp::cpu::rows {

// A Row of ops/rows/exact.h, in the workspace's scratch memory. If any term is infinite or NaN,
// only those are kept, since they decide the result.
class MergedTerms {
 public:
  MergedTerms(Workspace& workspace, const Batch& row) {
    const int64_t length = row.rows.along.size;
    const auto slots =
        static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(length + length / 2 + 2)));
    values_ = workspace.scratch(2 * length + slots);
    weights_ = values_ + length;
    slots_ = {reinterpret_cast<int64_t*>(weights_ + length), static_cast<size_t>(slots)};
    std::ranges::fill(slots_, -1);
    for (int64_t first = 0; first < length; first += kLongestRun) {
      const int64_t count = std::min(kLongestRun, length - first);
      workspace.load_terms({row, first, {count, 1}});
      const double* const values = workspace.panels[0];
      for (int64_t i = 0; i < count; ++i) {
        __builtin_prefetch(&slots_[home_of(values[std::min(i + 24, count - 1)])]);
        __builtin_prefetch(
            values_ + std::max<int64_t>(slots_[home_of(values[std::min(i + 8, count - 1)])], 0));
        add(values[i] + 0.0, workspace.panels[1][i]);
      }
    }
    const int64_t before = std::exchange(size_, 0);
    for (int64_t i = 0; i < before; ++i) {
      if (weights_[i] != 0) append(values_[i], weights_[i]);
    }
  }

  // Whether the vector stages have a better chance than before.
  bool is_simpler() const { return has_merged_ && !is_special_ && size_ != 0; }

  // Moves a term of 1 or -1 to the end. False if there is none, or no other.
  bool put_unit_last() {
    const int64_t at = std::find(values_, values_ + size_, 0) - values_;
    if (is_special_ || size_ < 2 || at == size_ || std::abs(weights_[at]) != 1) return false;
    std::swap(values_[at], values_[size_ - 1]);
    std::swap(weights_[at], weights_[size_ - 1]);
    return true;
  }

  Line line() const { return {values_, weights_}; }

  int64_t length() const { return size_; }
  double value(int64_t i) const { return values_[i]; }
  double weight(int64_t i) const { return weights_[i]; }
  static double low(int64_t /*i*/) { return 0; }

  template <class Visit>
  void for_each_sorted(const Visit& visit) const {
    for_each_sorted_term(*this, visit);
  }

 private:
  void append(double value, double weight) {
    values_[size_] = value;
    weights_[size_++] = weight;
  }

  void add(double value, double weight) {
    if (!(value < HUGE_VAL) || !std::isfinite(weight)) {
      if (!std::exchange(is_special_, true)) size_ = 0;
      return append(value, weight);
    }
    if (is_special_ || value == -HUGE_VAL) return;
    int64_t& slot = slot_of(value);
    if (slot >= 0) {
      const auto sum = math::single_lane::two_sum(weights_[slot], weight);
      if (std::isfinite(sum.high) && std::isfinite(sum.low)) {
        has_merged_ = true;
        weights_[slot] = sum.high;
        if (sum.low != 0) append(value, sum.low);
        return;
      }
    }
    slot = size_;
    append(value, weight);
  }

  // By Fibonacci hashing.
  size_t home_of(double value) const {
    const uint64_t bits = math::to_bits(value);
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15 >> (std::countl_zero(slots_.size()) + 1);
  }

  int64_t& slot_of(double value) {
    size_t at = home_of(value);
    while (slots_[at] >= 0 && values_[slots_[at]] != value) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  double* values_;
  double* weights_;
  std::span<int64_t> slots_;  // the place of each distinct value, or -1
  int64_t size_ = 0;
  bool has_merged_ = false;
  bool is_special_ = false;
};

}  // namespace logaddexp::cpu::rows
