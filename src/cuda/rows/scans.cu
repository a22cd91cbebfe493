// Scans. Each thread adds up its consecutive elements of a tile, the team scans those sums, and
// each thread then goes through its elements again. A long row is cut into parts, whose totals come
// first, from the kernels of a sum.
//
// A Stage has an Adder of sum_stages.cuh, and a State for the sum of a prefix: empty(),
// state_of(totals, shift), join(earlier, later), advance(state, x) and ends(state).
#include "cuda/rows/operations.cuh"
#include "cuda/rows/scans.cuh"
#include "cuda/rows/sum_stages.cuh"
#include "ops/logcumsumexp/formulas-inl.h"

namespace logaddexp::cuda::rows {
namespace {

// The sum is e^shift (1 + rest). Its error is carried along, since a term may meet many shifts.
template <class Arithmetic>
struct FloatScan {
  using Adder = FloatSum<Arithmetic>;
  using Number = typename Arithmetic::Number;
  static constexpr float kOfAddition = 1.01 * Arithmetic::kErrorOfAddition;

  struct State {
    float shift;
    Number rest;
    float error;
  };

  FloatScan(const core::Rows& rows, const Tiling& tiling) : adder(rows, tiling) {}

  LOGADDEXP_INLINE static void prepare() { Adder::prepare(); }
  LOGADDEXP_INLINE static State empty() { return {-INFINITY, {}, 0}; }

  LOGADDEXP_INLINE State state_of(const typename Adder::Totals& totals, float shift) const {
    const double others = adder.rest_of(totals);
    const FloatPair rest = float_pair_of(greater(totals.rough - 1, 0.0) + others);
    const auto error = static_cast<float>(adder.error_of(others));
    return {shift, tail_of<Number>(rest.high, rest.low),
            mul_add(rest.high, kOfAddition, 1.01F * error) + (others == 0 ? 0 : kUnderflow)};
  }

  LOGADDEXP_INLINE static State join(const State& a, const State& b) {
    const State top = a.shift >= b.shift ? a : b;
    const State low = a.shift >= b.shift ? b : a;
    return joined(top, low.shift, plus(low.rest, 1.0F), low.error);
  }

  LOGADDEXP_INLINE static State advance(const State& sum, float x) {
    const bool stays = sum.shift >= x;
    const State top = stays ? sum : State{x, {}, 0};
    return joined(top, stays ? x : sum.shift,
                  stays ? tail_of<Number>(1.0F, 0.0F) : plus(sum.rest, 1.0F),
                  stays ? 0 : sum.error);
  }

  // The last term of the error covers the roundings of 1 + rest, ln(2), the product and the ends.
  LOGADDEXP_INLINE static Spread ends(const State& sum) requires(sizeof(Number) == 4) {
    constexpr float kOfLog = 3 * kUnit<float> + kErrorOfRoughLog2;
    const float log2 = rough_log2(1 + sum.rest);
    const float log = log2 * Ln2<float>::kHigh;
    const float error =
        mul_add(sum.error, 1.01F * rough_exp2(-log2), mul_add(log, kOfLog, kErrorOfRoughLog2));
    return magnitude(sum.shift) == INFINITY ? Spread{sum.shift + sum.rest, {0, 0}}
                                            : Spread{sum.shift, {log - error, log + error}};
  }

  LOGADDEXP_INLINE static Spread ends(const State& sum) requires(sizeof(Number) == 8) {
    const PairedLogarithm log(sum.rest);
    const float of_rest = mul_add(sum.rest.high, float{PairedLogarithm::kErrorPerRest}, sum.error);
    const float error = mul_add(of_rest, 1.01F * log.inverse, log.error);
    return spread_of_sum(log.is_sound ? sum.shift : NAN, log.value, error);
  }

  Adder adder;

 private:
  static constexpr float kUnderflow = 0x1p-145F;

  // The 1 in `whole`, and the product, err by less than two additions.
  LOGADDEXP_INLINE static State joined(const State& top, float shift, Number whole, float error) {
    constexpr float kLeast = 1.01 * (Arithmetic::kError + 2 * Arithmetic::kErrorOfAddition);
    constexpr float kPerGap = 1.01 * Arithmetic::kErrorPerGap;
    const Number scaled = Arithmetic::power(shift, top.shift);
    const Number factor = one_if_equal(shift, top.shift, scaled_by(scaled, 1 / Arithmetic::kScale));
    const Number moved = times(whole, factor);
    const Number rest = normalised(plus(top.rest, moved));
    const float floor = high_part(scaled) > 0 ? kUnderflow * high_part(whole) : 0;
    error = mul_add(error, high_part(factor), top.error + floor);
    error = mul_add(high_part(moved),
                    mul_add(capped_magnitude(top.shift - shift, 200), kPerGap, kLeast), error);
    return {top.shift, rest, mul_add(high_part(rest), kOfAddition, error)};
  }

  LOGADDEXP_INLINE static float scaled_by(float a, float factor) { return a * factor; }
  LOGADDEXP_INLINE static FloatPair scaled_by(FloatPair a, float factor) {
    return {a.high * factor, a.low * factor};
  }
};

// The joins that a term goes through, besides those in its Adder.
int64_t merges_in_scan(const Tiling& tiling) {
  return 17 * merges_in(tiling) + 2 * (tiling.parts.count + kMostEach);
}

// In double-double, with a lead of 1.
template <class Sums>
struct SplitScan {
  using Adder = Sums;
  using State = Sum<double>;

  SplitScan(const core::Rows& rows, const Tiling& tiling)
      : adder(rows, tiling),
        setting(setting_of(
            Stage::split, Base::e, false, rows.dtype[rows.result],
            {rows.along.size, Adder::Own::kMost, merges_in_scan(tiling), rows.along.size})) {
    setting.of_size += Adder::kErrorOfTerms;
  }

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static State empty() { return {-kInfinity, 1, {0, 0}, 0}; }

  LOGADDEXP_INLINE static State state_of(const typename Adder::Totals& totals, double shift) {
    return with_rest(shift, plus(totals.rest, greater(totals.lead - 1, 0.0)));
  }

  LOGADDEXP_RARE State join(State a, State b) const { return merge<DoubleDouble>(a, b, setting); }

  LOGADDEXP_INLINE static State advance(const State& sum, double x) {
    constexpr Radix kRadix = kNatural;
    const double after = next_shift(sum.shift, x);
    const Split<double> power =
        tied_power<DoubleDouble>(lower_of_step(x, sum.shift, after), after, kRadix);
    return with_rest(after, ops::row::single_lane::advance(sum.rest, power, sum.shift, after));
  }

  LOGADDEXP_INLINE Bracket<double> ends(const State& sum) const {
    return above(sum.shift, DoubleDouble::bracket(sum, setting));
  }

  LOGADDEXP_INLINE static State with_rest(double shift, Split<double> rest) {
    return sum_of(shift, 1.0, rest, 0.0, false);
  }

  Adder adder;
  Setting setting;
};

struct PreciseScan {
  using Adder = PreciseStage;
  using State = PreciseSum<double>;

  PreciseScan(const core::Rows& rows, const Tiling& tiling)
      : adder(rows, tiling),
        setting(setting_of(Stage::precise, Base::e, false, rows.dtype[rows.result],
                           {rows.along.size, Adder::Own::kMost, merges_in_scan(tiling), 0})) {}

  LOGADDEXP_INLINE static void prepare() {}
  LOGADDEXP_INLINE static State empty() { return Precise::empty(Adder::exponent_for(-kInfinity)); }
  LOGADDEXP_INLINE static State state_of(const State& totals, double shift) {
    return Adder::sum_of(totals, shift);
  }
  LOGADDEXP_RARE static State join(State a, State b) { return Precise::merge(a, b); }

  LOGADDEXP_INLINE static State advance(const State& sum, double x) {
    constexpr Radix kRadix = kNatural;
    State term = Precise::term(x, 0.0, greater(Adder::exponent_for(x), sum.exponent), kRadix);
    return term.exponent == sum.exponent ? Adder::join(sum, term) : join(sum, term);
  }

  LOGADDEXP_INLINE Bracket<double> ends(const State& sum) const {
    double sign = 1;
    return Precise::bracket(sum, setting, sign);
  }

  Adder adder;
  Setting setting;
};

template <class Stage>
struct ScanKernel {
  using Adder = typename Stage::Adder;
  using Lane = typename Adder::Lane;
  using Own = typename Adder::Own;
  using State = typename Stage::State;
  static constexpr uint32_t kThreads = kTeamThreads;

  LOGADDEXP_INLINE void operator()() const {
    const int64_t size = list.size();
    const int64_t groups = tiling.team.blocks_for(size);
    if (blockIdx.x >= groups) return;
    stage.prepare();
    for (int64_t group = blockIdx.x; group < groups; group += gridDim.x) {
      const int64_t row = list.row(tiling.team.number(group), size);
      const bool is_wanted = list.wants(row, blockIdx.y);
      if (__syncthreads_or(is_wanted) != 0) run(is_wanted ? row : -1, blockIdx.y);
    }
  }

  LOGADDEXP_INLINE void run(int64_t row, int64_t part) const {
    const Team team = tiling.team;
    const auto join = [&](const State& a, const State& b) { return stage.join(a, b); };
    State carry = stage.empty();
    if (part != 0) {
      carry = join_parts(team, row, tiling.parts.count, 0, part, carry, join, [&](int64_t at) {
        return stage.state_of(of_parts.totals[at], static_cast<Lane>(of_parts.shifts[at]));
      });
    }
    bool is_certain = true;
    LOGADDEXP_NO_UNROLL
    for (int64_t column = tiling.start_of(part); column < tiling.start_of(part + 1);
         column += tiling.span()) {
      const Share share = tiling.share(row, column);
      const Own own(share);
      const uint32_t marks = list.is_first() ? ~0U : marks_in(share, own.values);
      own.load_from(layout);
      const Lane shift = own.largest(stage.adder);
      const Scanned<State> prefix =
          team.scan(carry, stage.state_of(stage.adder.add_up(own, shift), shift), join);
      carry = prefix.total;
      is_certain &= walk(prefix.before, share, own.values, marks);
    }
    list.hand_on_if(!is_certain, team, row, part);
  }

  LOGADDEXP_INLINE uint32_t marks_in(Share share, Stock<Lane> results) const {
    if (share.size != 0) load<Lane>(layout, kFirst, share, results, 0);
    uint32_t marks = 0;
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < share.size; ++i) marks |= uint32_t{std::isnan(results[i])} << i;
    return marks;
  }

  // A later stage touches only the marks, since it may fail where an earlier one did not.
  LOGADDEXP_INLINE bool walk(State sum, Share share, Stock<Lane> values, uint32_t marks) const {
    bool is_certain = true;
    if constexpr (sizeof(Lane) == 4) {
      if (list.is_first()) {
        is_certain = settle_each(values, layout.dtype[kFirst],
                                 [&](float x) { return stage.ends(sum = stage.advance(sum, x)); });
        marks = 0;
      }
    }
    const int end = min(share.size, 32 - __clz(marks));
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < end; ++i) {
      sum = stage.advance(sum, values[i]);
      if ((marks >> i & 1) == 0) continue;
      const Outcome<Lane> result = rounded(stage.ends(sum), layout.dtype[kFirst]);
      is_certain &= result.is_certain;
      values[i] = result.value;
      if (!list.is_first()) write(layout, kFirst, share.row, share.first + i, result.value);
    }
    if (list.is_first() && share.size != 0) store(layout, kFirst, share, values);
    return is_certain;
  }

  Stage stage;
  Tiling tiling;
  Worklist list;
  OfParts<typename Adder::Totals> of_parts;
  Layout layout;
};

template <class Stage>
void run_scan_stage(Journey& journey) {
  using Adder = typename Stage::Adder;
  const Tiling tiling = journey.tiling_of<Adder>(true);
  ScanKernel<Stage> kernel{
      Stage(journey.rows, tiling), tiling, journey.retries.next_stage(), {}, Layout(journey.rows)};
  const int64_t parts = journey.parts.count;
  if (parts > 1) kernel.of_parts = add_up_parts<Adder>(journey, kernel.list);
  journey.gpu.launch(kernel, kernel.list.blocks(tiling.team, parts), parts);
}

}  // namespace

void run(ops::LogCumSumExp /*op*/, const core::Rows& rows, Gpu& gpu) {
  Journey journey(rows, parts_of_scan(rows), true, gpu);
  if (rows.has_float64) {
    run_scan_stage<SplitScan<SplitSum>>(journey);
  } else {
    if (has_16_bit_result(rows)) run_scan_stage<FloatScan<Single>>(journey);
    run_scan_stage<FloatScan<Paired>>(journey);
    run_scan_stage<SplitScan<FixedPointSum>>(journey);
  }
  run_scan_stage<PreciseScan>(journey);
  scan_exactly(journey);
}

}  // namespace logaddexp::cuda::rows
