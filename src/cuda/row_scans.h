// Scans along rows, and their derivatives. A thread takes a segment of a row, and starts from the
// sum of the segments before it.
#pragma once

#include <algorithm>
#include <cmath>

#include "cuda/row.h"
#include "cuda/sum_kernel.h"
#include "ops/logcumsumexp/formulas-inl.h"

namespace logaddexp::cuda::rows {

// Segment i belongs to row i % index.count, so that neighbouring threads have neighbouring rows.
struct Segments {
  template <class Device>
  Segments(const core::Rows& rows, int64_t steps, Device& device)
      : index(rows),
        length(steps),
        count(ceil_div(index.length, length) * index.count),
        setting(setting_of(Stage::split, Base::e, false, rows.dtype[rows.result],
                           {index.length, 1, 2 * length + count / index.count, index.length})),
        before(count > index.count ? allocate<Sum<double>>(device, count) : nullptr) {}

  LOGADDEXP_INLINE Row row(int64_t i) const { return {index, i % index.count}; }
  LOGADDEXP_INLINE int64_t first(int64_t i) const { return i / index.count * length; }
  LOGADDEXP_INLINE int64_t end(int64_t i) const {
    return math::lesser(first(i) + length, index.length);
  }
  LOGADDEXP_INLINE Sum<double> sum_before(int64_t i) const {
    return before == nullptr ? no_terms() : before[i];
  }

  RowIndex index;
  int64_t length;
  int64_t count;
  Setting setting;
  Sum<double>* before;  // null if each row is one segment
};

struct SumSegment {
  LOGADDEXP_INLINE void operator()(int64_t i) const {
    const Row row = segments.row(i);
    Sum<double> sum = no_terms();
    for (int64_t j = segments.first(i); j < segments.end(i); ++j) {
      sum = merge<DoubleDouble>(sum, one_term(row.value(j)), segments.setting);
    }
    segments.before[i] = sum;
  }

  Segments segments;
};

struct JoinSegments {
  LOGADDEXP_INLINE void operator()(int64_t row) const {
    Sum<double> sum = no_terms();
    for (int64_t i = row; i < segments.count; i += segments.index.count) {
      const Sum<double> own = segments.before[i];
      segments.before[i] = sum;
      sum = merge<DoubleDouble>(sum, own, segments.setting);
    }
  }

  Segments segments;
};

template <class Device>
void find_sums_before(const Segments& segments, Device& device) {
  if (segments.before == nullptr) return;
  device.launch(ForEach<SumSegment>{segments.count, {segments}});
  device.launch(ForEach<JoinSegments>{segments.index.count, {segments}});
}

LOGADDEXP_INLINE void settle_exactly(const Row& row, int64_t end) {
  PrecisePrefix prefix;
  int64_t left = 0;
  for (int64_t i = 0; i < end; ++i) {
    if (row.is_marked(i) && !row.settle(i, prefix.up_to(row, i + 1))) left = i + 1;
  }
  if (left != 0)
    exact_scan<kLimbsWithoutWeights>(row, left, Start{Base::e, false}, row.precision());
}

struct ScanSegment {
  LOGADDEXP_INLINE void operator()(int64_t i) const {
    const Row row = segments.row(i);
    const Sum<double> start = segments.sum_before(i);
    double shift = start.shift;
    Split<double> rest = plus(start.rest, as_split(start.lead - 1));
    int64_t end_of_doubts = 0;
    for (int64_t j = segments.first(i); j < segments.end(i); ++j) {
      const double value = row.value(j);
      const double after = next_shift(shift, value);
      rest = advance(rest,
                     tied_power<DoubleDouble>(lower_of_step(value, shift, after), after,
                                              segments.setting.radix),
                     shift, after);
      rest = two_sum(rest.high, rest.low);
      shift = after;
      if (!row.settle(
              j, DoubleDouble::bracket(Sum<double>{shift, 1, rest, rest.high}, segments.setting)))
        end_of_doubts = j + 1;
    }
    if (segments.before == nullptr) return settle_exactly(row, end_of_doubts);
    segments.before[i].size = static_cast<double>(end_of_doubts);  // the sum has served
  }

  Segments segments;
};

struct SettleRow {
  LOGADDEXP_INLINE void operator()(int64_t row) const {
    double end = 0;
    for (int64_t i = row; i < segments.count; i += segments.index.count)
      end = math::greater(segments.before[i].size, end);
    settle_exactly(segments.row(row), static_cast<int64_t>(end));
  }

  Segments segments;
};

template <class Device>
void scan(const core::Rows& rows, Device& device) {
  const auto root = static_cast<int64_t>(std::sqrt(static_cast<double>(rows.along.size)));
  const Segments segments(rows, std::max<int64_t>(root, 64), device);
  find_sums_before(segments, device);
  device.launch(ForEach<ScanSegment>{segments.count, {segments}});
  if (segments.before != nullptr)
    device.launch(ForEach<SettleRow>{segments.index.count, {segments}});
}

LOGADDEXP_INLINE Parts scaled(Parts carry, double factor) {
  return {times_or_zero(carry.small, factor), times_or_zero(carry.large, factor)};
}

// What a segment makes of the carry of a derivative: factor * carry + addend.
struct Affine {
  double factor;
  Parts addend;
};

// Multiplies by the Jacobian, or from the end by its transpose. A first launch finds each segment's
// Affine, and a later one writes, once the addends have become the carries.
struct SweepSegment {
  static constexpr int64_t kLength = 32;

  LOGADDEXP_INLINE void operator()(int64_t i) const {
    const Row row = segments.row(i);
    const int64_t first = segments.first(i);
    const int64_t size = segments.end(i) - first;
    const Sum<double> start = segments.sum_before(i);
    ScanStep<double> steps[kLength];
    double sums[kLength];
    double shift = start.shift;
    double sum = start.lead + start.rest.high;
    for (int64_t j = 0; j < size; ++j) {
      const double value = row.value(first + j);
      const double after = next_shift(shift, value);
      steps[j] = scan_step<true>(value, shift, after);
      sums[j] = sum = math::mul_add(sum, steps[j].kept, steps[j].added);
      shift = after;
    }
    const int64_t next = i + segments.index.count;
    const double handover =
        next < segments.count ? share<true>(shift, segments.before[next].shift) : 1;

    double factor = handover;
    Parts carry = writes && carries != nullptr ? carries[i].addend : Parts{};
    if (is_backward) carry = scaled(carry, handover);
    for (int64_t k = 0; k < size; ++k) {
      const int64_t j = is_backward ? size - 1 - k : k;
      const auto multiply = [&](double& own_carry, double element) {
        return is_backward ? pull_back(own_carry, element, steps[j], sums[j])
                           : push_forward(own_carry, element, steps[j], sums[j]);
      };
      const Parts own = Parts::of(row.read(kVector, first + j));
      const Parts result{multiply(carry.small, own.small), multiply(carry.large, own.large)};
      if (writes) row.write(first + j, result.whole(!is_backward));
      factor = times_or_zero(factor, steps[j].kept);
    }
    if (!writes) carries[i] = {factor, is_backward ? carry : scaled(carry, handover)};
  }

  Segments segments;
  Affine* carries;
  bool is_backward;
  bool writes;
};

struct JoinCarries {
  LOGADDEXP_INLINE void operator()(int64_t row) const {
    Parts carry{};
    for (int64_t k = 0; k < per_row; ++k) {
      Affine& own = carries[(is_backward ? per_row - 1 - k : k) * rows + row];
      const Parts kept = scaled(carry, own.factor);
      const Parts next{kept.small + own.addend.small, kept.large + own.addend.large};
      own.addend = carry;
      carry = next;
    }
  }

  Affine* carries;
  int64_t rows;
  int64_t per_row;
  bool is_backward;
};

template <class Device>
void scan_derivative(const core::Rows& rows, bool is_backward, Device& device) {
  const Segments segments(rows, SweepSegment::kLength, device);
  find_sums_before(segments, device);
  Affine* const carries =
      segments.before == nullptr ? nullptr : allocate<Affine>(device, segments.count);
  if (carries != nullptr) {
    const int64_t count = segments.index.count;
    device.launch(ForEach<SweepSegment>{segments.count, {segments, carries, is_backward, false}});
    device.launch(
        ForEach<JoinCarries>{count, {carries, count, segments.count / count, is_backward}});
  }
  device.launch(ForEach<SweepSegment>{segments.count, {segments, carries, is_backward, true}});
}

}  // namespace logaddexp::cuda::rows
