// The last two stages, which take a row one term at a time. A Row has length(), value(i),
// weight(i), low(i), which is what a value lacks if it is a rounded sum, and
// for_each_sorted(visit), which calls visit(value, weight) from the largest value down.
//
// In base e, powers of distinct values are linearly independent. So once equal values are merged, a
// sum is never 0 unless no term is left, and never on a midpoint unless its one weight is 1 or -1.
// In base 2 it is on a midpoint only if every gap is whole, and those sums are kept exactly. What
// is assumed is that no other sum comes closer to either than the last stage can see.
#pragma once

#include <cmath>
#include <cstdint>

#include "ops/rows/big_sum.h"

namespace logaddexp::ops::row {

inline constexpr int kFewLimbs = 3;

inline constexpr int kAllLimbs = 36;  // enough for any sum of doubles

// A term before the row's own.
struct Start {
  Base base;
  bool is_weighted;
  double initial = -HUGE_VAL;
};

// Those that share out a row's terms, in numbers of that many limbs. On a GPU they are a block's
// threads or warps, and elsewhere there is one.
struct Alone {
  static constexpr int64_t lane() { return 0; }
  static constexpr int64_t size() { return 1; }
  template <class T, class Join>
  static T reduce(const T& value, const Join& /*join*/) {
    return value;
  }
  static void converge() {}
};

template <int kLimbs, class Row>
LOGADDEXP_INLINE auto workers_of(const Row& row) {
  if constexpr (requires { row.template workers<kLimbs>(); }) {
    return row.template workers<kLimbs>();
  } else {
    return Alone();
  }
}

// A sum that is advanced only as far as it is asked, so a scan takes linear time.
template <int kLimbs>
class Prefix {
 public:
  LOGADDEXP_INLINE explicit Prefix(const Start& start) : sum_(start.base) {
    if (start.initial != -HUGE_VAL) sum_.add(start.initial);
  }

  template <class Row>
  LOGADDEXP_INLINE const BigSum<kLimbs>& up_to(const Row& row, int64_t end) {
    for (; next_ < end; ++next_) {
      const double low = row.low(next_);
      low == 0 ? sum_.add(row.value(next_), row.weight(next_))
               : sum_.add_pair(row.value(next_), low);
    }
    return sum_;
  }

 private:
  BigSum<kLimbs> sum_;
  int64_t next_ = 0;
};

// Merges first and shifts afterwards, so that terms which cancel exactly hide nothing.
template <int kMostLimbs, class Row>
LOGADDEXP_RARE BigSum<kMostLimbs> merged_sum(const Row& row, const Start& start) {
  if (!start.is_weighted) return Prefix<kMostLimbs>(start).up_to(row, row.length());
  using Number = math::BigFloat<kMostLimbs>;
  BigSum<kMostLimbs> sum(start.base);
  double current = start.initial;
  Number merged = Number::from(current == -HUGE_VAL ? 0 : 1);
  // The largest term joins last. The others may all be too far below it to be seen, and then the
  // sign of their own sum can still break a tie, or give a zero its sign.
  double largest = -HUGE_VAL;
  Number weight_of_largest;
  const auto hand_in = [&] {
    if (!weight_of_largest.is_zero()) return sum.add(current, merged);
    largest = current;
    weight_of_largest = merged;
  };
  row.for_each_sorted([&](double value, double weight) {
    if (value != current) {
      hand_in();
      current = value;
      merged = Number{};
    }
    merged = merged + Number::from(weight);
  });
  hand_in();
  sum.add(largest, weight_of_largest);
  return sum;
}

// Correctly rounded, or else within the relative `tolerance`.
template <int kMostLimbs = kAllLimbs, class Row>
LOGADDEXP_RARE Rounded exact_sum(const Row& row, const Start& start, math::Precision to,
                                 double tolerance = 0) {
  const Rounded first = Prefix<kFewLimbs>(start).up_to(row, row.length()).round(to, tolerance);
  return first.is_certain ? first : merged_sum<kMostLimbs>(row, start).round(to);
}

template <int kMostLimbs = kAllLimbs, class Row>
LOGADDEXP_RARE Normaliser<double> exact_normaliser(const Row& row, const Start& start) {
  Normaliser<double> first{};
  if (Prefix<kFewLimbs>(start).up_to(row, row.length()).normalise(first)) return first;
  Normaliser<double> second{};
  merged_sum<kMostLimbs>(row, start).normalise(second);
  if (std::isinf(second.factor)) second.shift = first.shift;  // merging left none
  return second;
}

template <class Row>
LOGADDEXP_RARE PartialSum exact_partial_sum(const Row& row, const Start& start) {
  PartialSum result{};
  if (!Prefix<kFewLimbs>(start).up_to(row, row.length()).condense(result))
    merged_sum<kAllLimbs>(row, start).condense(result);
  return result;
}

// Rewrites each of the first `end` results that row.is_marked(i), with row.write(i, result).
template <int kMostLimbs = kAllLimbs, class Row>
LOGADDEXP_RARE void exact_scan(const Row& row, int64_t end, const Start& start,
                               math::Precision to) {
  Prefix<kFewLimbs> first(start);
  Prefix<kMostLimbs> second(start);
  for (int64_t i = 0; i < end; ++i) {
    if (!row.is_marked(i)) continue;
    Rounded result = first.up_to(row, i + 1).round(to);
    if (!result.is_certain) result = second.up_to(row, i + 1).round(to);
    row.write(i, result.value);
  }
}

}  // namespace logaddexp::ops::row
