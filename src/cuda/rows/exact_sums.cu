// The last stage of sums and scans.
#include "cuda/rows/exact.cuh"
#include "cuda/rows/sort.cuh"
#include "cuda/rows/sums.cuh"

namespace logaddexp::cuda::rows {
namespace {

// Leaves every worker with the first one's bits, so that all take the same branches.
template <int kLimbs>
LOGADDEXP_RARE void join_all(BigSum<kLimbs>& sum) {
  const Team team = Row::workers<kLimbs>();
  LOGADDEXP_NO_UNROLL
  for (uint32_t bit = 1; bit < team.size(); bit *= 2)
    sum.join(team.from(sum, team.lane() ^ bit, team.size()));
  sum = team.from(sum, 0, team.size());
}

struct SettleSum {
  LOGADDEXP_INLINE void operator()(const Row& row) const {
    const Survey survey = look_over(row);
    // Merging comes second, since each run of equal values goes to one thread.
    if (try_in<kFewLimbs>(row, {survey.largest, survey.has_special, nullptr})) return;
    if (survey.sorted != nullptr) {
      sort(survey.sorted, row.length(), Team::of_threads());
      if (try_in<kFewLimbs>(row, survey)) return;
    }
    try_in<kWarpLimbs>(row, survey);
  }

  struct Survey {
    double largest;
    bool has_special;
    WeightedValue* sorted;  // null without weights, or if a term is special or all are -inf
  };

  LOGADDEXP_INLINE static bool is_special(double value, double weight) {
    return weight != 0 && !(value < kInfinity && magnitude(weight) < kInfinity);
  }

  LOGADDEXP_RARE Survey look_over(const Row& row) const {
    WeightedValue* const own = room == nullptr ? nullptr : room + blockIdx.x * row.length();
    double largest = -kInfinity;
    bool has_special = false;
    for (int64_t i = threadIdx.x; i < row.length(); i += kTeamThreads) {
      const double weight = row.weight(i);
      const double value = value_unless_dropped(row.value(i), weight);
      largest = greater(value, largest);
      has_special |= is_special(value, weight);
      if (own != nullptr) own[i] = {value, weight};
    }
    largest = Team::of_threads().largest(largest);
    if (__syncthreads_or(has_special) != 0) return {largest, true, nullptr};
    return {largest, false, largest == -kInfinity ? nullptr : own};
  }

  // Special terms decide the result by themselves. The largest is there for a gradient's sake.
  template <int kLimbs>
  LOGADDEXP_INLINE static void add_terms(BigSum<kLimbs>& sum, const Row& row,
                                         const Survey& survey) {
    const Team team = Row::workers<kLimbs>();
    for (int64_t i = team.lane(); i < row.length(); i += team.size()) {
      const double value = row.value(i);
      const double weight = row.weight(i);
      if (survey.has_special && !is_special(value, weight) && value != survey.largest) continue;
      const double low = row.low(i);
      low == 0 ? sum.add(value, weight) : sum.add_pair(value, low);
    }
    join_all(sum);
  }

  // As merged_sum() does, this merges equal values first, and adds the largest that is left last.
  // A merged weight is exact or else far larger than all those still to come. Returns false if one
  // was not exact.
  template <int kLimbs>
  LOGADDEXP_INLINE static bool add_merged(BigSum<kLimbs>& sum, const WeightedValue* terms,
                                          int64_t size) {
    using Number = BigFloat<kLimbs>;
    const Team team = Row::workers<kLimbs>();
    double largest = -kInfinity;
    Number of_largest;
    bool is_exact = true;
    for (int64_t first = team.lane(); first < size; first += team.size()) {
      const double value = terms[first].value;
      if (value == -kInfinity || (first > 0 && terms[first - 1].value == value)) continue;
      Number merged;
      for (int64_t i = first; i < size && terms[i].value == value; ++i) {
        merged = merged + Number::from(terms[i].weight);
        is_exact &= merged.is_short();
      }
      if (!of_largest.is_zero()) {
        sum.add(value, merged);
      } else if (!merged.is_zero()) {
        largest = value;
        of_largest = merged;
      }
    }
    const double top = team.largest(largest);
    if (largest != top) sum.add(largest, of_largest);
    join_all(sum);
    if (largest == top) sum.add(largest, of_largest);
    sum = team.from(sum,
                    team.reduce(largest == top ? team.lane() : 0,
                                [](uint32_t a, uint32_t b) { return max(a, b); }),
                    team.size());
    return __syncthreads_or(!is_exact) == 0;
  }

  template <int kLimbs>
  LOGADDEXP_RARE bool try_in(const Row& row, const Survey& survey) const {
    BigSum<kLimbs> sum;
    bool is_certain = true;
    if (survey.sorted == nullptr) {
      add_terms(sum, row, survey);
    } else {
      is_certain = add_merged(sum, survey.sorted, row.length());
    }
    if (normalisers != nullptr) {
      Normaliser<double> own{};
      is_certain &= sum.normalise(own);
      if (std::isinf(own.factor)) own.shift = survey.largest;  // merging left none
      if (threadIdx.x == 0) normalisers[row.number()] = own;
      return is_certain;
    }
    const Rounded result = sum.round(row.precision(), tolerance);
    if (threadIdx.x == 0) {
      row.write(0, result.sign < 0 && !is_signed ? kNaN : result.value);
      row.write(0, result.sign, kSecond);
    }
    return is_certain && result.is_certain;
  }

  Normalisers normalisers;
  WeightedValue* room;  // to sort a row in, for each block
  double tolerance;
  bool is_signed;
};

// Each worker takes a stretch of the row, up to its last mark.
struct SettleScan {
  LOGADDEXP_INLINE void operator()(const Row& row) const {
    int64_t end = 0;
    for (int64_t i = threadIdx.x; i < row.length(); i += kTeamThreads) {
      if (row.is_marked(i)) end = i + 1;
    }
    end = last_of(end);
    end = last_of(try_in<kFewLimbs>(row, end));
    if (end != 0) try_in<kWarpLimbs>(row, end);
  }

  LOGADDEXP_INLINE static int64_t last_of(int64_t own) {
    return Team::of_threads().reduce(own, [](int64_t a, int64_t b) { return max(a, b); });
  }

  // Returns the end of the marks that are left.
  template <int kLimbs>
  LOGADDEXP_RARE static int64_t try_in(const Row& row, int64_t size) {
    const Team team = Row::workers<kLimbs>();
    const int64_t each = (size + team.size() - 1) / team.size();
    const int64_t first = min(team.lane() * each, size);
    const int64_t end = min(first + each, size);
    BigSum<kLimbs> sum;
    int64_t end_of_marks = 0;
    for (int64_t i = first; i < end; ++i) {
      sum.add(row.value(i));
      if (row.is_marked(i)) end_of_marks = i + 1;
    }
    keep_those_before(sum);
    int64_t left = 0;
    for (int64_t i = first; i < end_of_marks; ++i) {
      sum.add(row.value(i));
      if (!row.is_marked(i)) continue;
      const Rounded result = sum.round(row.precision());
      team.converge();
      if (result.is_certain || kLimbs == kWarpLimbs) {
        row.write(i, result.value);
      } else {
        left = i + 1;
      }
    }
    return left;
  }

  template <int kLimbs>
  LOGADDEXP_RARE static void keep_those_before(BigSum<kLimbs>& sum) {
    const Team team = Row::workers<kLimbs>();
    LOGADDEXP_NO_UNROLL
    for (uint32_t distance = 1; distance < team.size(); distance *= 2) {
      const BigSum<kLimbs> earlier =
          team.from(sum, (team.lane() - distance) & (team.size() - 1), team.size());
      if (team.lane() >= distance) sum.join(earlier);
    }
    sum = team.from(sum, (team.lane() - 1) & (team.size() - 1), team.size());
    if (team.lane() == 0) sum = BigSum<kLimbs>();
  }
};

}  // namespace

void add_up_exactly(Journey& journey, Normalisers normalisers) {
  constexpr int64_t kTermsToSort = 1 << 20;  // at once, unless one row has more
  const core::Rows& rows = journey.rows;
  const int64_t length = std::max<int64_t>(rows.along.size, 1);
  const int64_t blocks =
      std::clamp<int64_t>(rows.weights ? kTermsToSort / length : kMostExactBlocks, 1,
                          std::min(rows.across.size, kMostExactBlocks));
  const bool is_tolerant = rows.addends && rows.dtype[rows.result] == DType::float64;
  run_exactly(
      journey,
      SettleSum{normalisers,
                rows.weights ? journey.gpu.allocate<WeightedValue>(blocks * length) : nullptr,
                is_tolerant ? kProductTolerance : 0, rows.has(rows.result + 1)},
      blocks);
}

void scan_exactly(Journey& journey) { run_exactly(journey, SettleScan()); }

}  // namespace logaddexp::cuda::rows
