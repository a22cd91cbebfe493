// A vector's products with a scan's Jacobian, in doubles. They are shared out as the scan is. The
// backward pass is a second scan, from the end, of each cotangent over its sum.
#include "cuda/rows/operations.cuh"
#include "cuda/rows/scans.cuh"
#include "ops/logcumsumexp/formulas-inl.h"

namespace logaddexp::cuda::rows {
namespace {

using Carry = Parts;

// e^shift times a sum of powers, and times a carry. From the end, the shift is negated.
struct Sums {
  double shift = -kInfinity;
  double powers = 0;
  Carry carry{};
};

// For values up to float32 it is the square of a pair of floats, which has range enough.
template <bool kIsWide>
LOGADDEXP_RARE double power_of(double x, double shift) {
  if constexpr (kIsWide) return share<true>(x, shift);
  const auto own = static_cast<float>(x);
  const auto top = static_cast<float>(shift);
  const FloatPair scaled = Paired::power(own, top, {0.5F, 0});
  const double root = (double{scaled.high} + scaled.low) * (1.0 / Paired::kScale);
  return own == top ? 1 : root * root;
}

// Only float64 has elements that are large.
template <bool kIsWide>
LOGADDEXP_INLINE Carry scaled(Carry carry, double factor) {
  return {times_or_zero(carry.small, factor), kIsWide ? times_or_zero(carry.large, factor) : 0};
}

template <bool kIsWide>
struct JoinOf {
  LOGADDEXP_INLINE Sums operator()(const Sums& a, const Sums& b) const {
    const Sums top = a.shift >= b.shift ? a : b;
    const Sums low = a.shift >= b.shift ? b : a;
    const double factor = power_of<kIsWide>(low.shift, top.shift);
    const Carry moved = scaled<kIsWide>(low.carry, factor);
    return {top.shift,
            mul_add(low.powers, factor, top.powers),
            {top.carry.small + moved.small, kIsWide ? top.carry.large + moved.large : 0}};
  }
};

enum class Pass {
  add_up,    // each part's Sums
  prepare,   // for a backward pass: the Sums before each tile, and each part's from the end
  multiply,  // writes the results
};

template <bool kIsWide>
struct DerivativeKernel {
  using Join = JoinOf<kIsWide>;
  using Own = OwnTerms<double, true>;
  static constexpr uint32_t kThreads = kTeamThreads;

  LOGADDEXP_INLINE void operator()() const {
    if constexpr (!kIsWide) share_float_steps();
    const Team team = tiling.team;
    const int64_t number = team.number(blockIdx.x);
    const int64_t row = number < layout.count ? number : -1;
    const int64_t part = blockIdx.y;
    const int64_t parts = tiling.parts.count;
    const int64_t first = tiling.start_of(part);
    const int64_t tiles = (tiling.start_of(part + 1) - first + tiling.span() - 1) / tiling.span();
    const bool goes_back = is_backward && pass == Pass::multiply;
    const bool is_leader = row >= 0 && team.lane() == 0;

    // What the other parts bring: the later ones if this pass goes back, and otherwise the earlier.
    Sums carry;
    if (parts > 1 && pass != Pass::add_up) {
      carry =
          join_parts(team, row, parts, goes_back ? part + 1 : 0, goes_back ? parts : part, carry,
                     Join(), [&](int64_t at) { return (goes_back ? from_end : of_parts)[at]; });
    }
    Sums total;
    LOGADDEXP_NO_UNROLL
    for (int64_t k = 0; k < tiles; ++k) {
      const int64_t tile = goes_back ? tiles - 1 - k : k;
      const Share share = tiling.share(row, first + tile * tiling.span());
      const Own own(share);
      own.load_from(layout);
      const Sums sums = add_up(own);
      if (pass == Pass::add_up) {
        total = Join()(total, sums);
        continue;
      }
      const int64_t at = (row * parts + part) * tiles_in_part + tile;
      if (pass == Pass::prepare && is_leader) before_tiles[at] = carry;
      const Sums start = !goes_back                           ? carry
                         : row < 0 || before_tiles == nullptr ? Sums()
                                                              : before_tiles[at];
      const Scanned<Sums> prefix = team.scan(start, sums, Join());
      if (!goes_back) carry = prefix.total;
      if (!is_backward) {
        push_through(prefix.before, own);
      } else {
        Steps steps(prefix.before, own);
        const Sums pulled{-prefix.before.shift, 0, steps.pull_back({}, own, false)};
        if (pass == Pass::prepare) {
          total = Join()(total, pulled);
          continue;
        }
        const Scanned<Sums> suffix = team.scan(carry, pulled, Join(), true);
        carry = suffix.total;
        steps.pull_back(scaled<kIsWide>(suffix.before.carry,
                                        power_of<kIsWide>(steps.last_shift, -suffix.before.shift)),
                        own, true);
      }
      if (share.size != 0) store(layout, kFirst, share, own.values);
    }
    if (pass == Pass::multiply) return;
    total = team.reduce(total, Join());
    if (is_leader) (pass == Pass::add_up ? of_parts : from_end)[row * parts + part] = total;
  }

  LOGADDEXP_INLINE static ScanStep<double> take_step(Sums& sums, double x) {
    const double after = next_shift(sums.shift, x);
    const double power = power_of<kIsWide>(lower_of_step(x, sums.shift, after), after);
    const ScanStep<double> step = step_with(power, sums.shift, after);
    sums.shift = after;
    sums.powers = mul_add(sums.powers, step.kept, step.added);
    return step;
  }

  LOGADDEXP_INLINE static double push(Sums& sums, double x, double tangent) {
    const ScanStep<double> step = take_step(sums, x);
    if constexpr (!kIsWide) return push_forward(sums.carry.small, tangent, step, sums.powers);
    const Carry own = Carry::of(tangent);
    return Carry{push_forward(sums.carry.small, own.small, step, sums.powers),
                 push_forward(sums.carry.large, own.large, step, sums.powers)}
        .whole(true);
  }

  LOGADDEXP_INLINE Sums add_up(const Own& own) const {
    Sums sums;
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i) {
      if (is_backward) {
        take_step(sums, own.values[i]);
      } else {
        push(sums, own.values[i], own.others[i]);
      }
    }
    return sums;
  }

  LOGADDEXP_INLINE static void push_through(Sums sums, const Own& own) {
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < own.values.size(); ++i)
      own.values[i] = push(sums, own.values[i], own.others[i]);
  }

  struct Steps {
    LOGADDEXP_INLINE Steps(Sums sums, const Own& own) {
      LOGADDEXP_NO_UNROLL
      for (int i = 0; i < own.values.size(); ++i) {
        at[i] = take_step(sums, own.values[i]);
        powers[i] = sums.powers;
      }
      last_shift = sums.shift;
    }

    LOGADDEXP_INLINE Carry pull_back(Carry carry, const Own& own, bool writes) const {
      LOGADDEXP_NO_UNROLL
      for (int i = own.values.size() - 1; i >= 0; --i) {
        const auto pull = [&](double& own_carry, double grad) {
          return ops::row::single_lane::pull_back(own_carry, grad, at[i], powers[i]);
        };
        const Carry grad = Carry::of(own.others[i]);
        const double result =
            kIsWide
                ? Carry{pull(carry.small, grad.small), pull(carry.large, grad.large)}.whole(false)
                : pull(carry.small, own.others[i]);
        if (writes) own.values[i] = result;
      }
      return carry;
    }

    ScanStep<double> at[Own::kMost];
    double powers[Own::kMost];
    double last_shift;
  };

  Tiling tiling;
  int64_t tiles_in_part;
  bool is_backward;
  Pass pass;
  Sums* of_parts;
  Sums* from_end;
  Sums* before_tiles;  // null if a row is one tile
  Layout layout;
};

template <class Kernel>
void launch_passes(const core::Rows& rows, bool is_backward, Gpu& gpu) {
  const Tiling tiling(rows, parts_of_scan(rows), Kernel::Own::kMost, true);
  Kernel kernel{tiling,      tiling.tiles_in_part(), is_backward, {}, nullptr, nullptr, nullptr,
                Layout(rows)};
  const int64_t all_parts = rows.across.size * tiling.parts.count;
  const auto launch = [&](Pass pass) {
    kernel.pass = pass;
    gpu.launch(kernel, tiling.team.blocks_for(rows.across.size), tiling.parts.count);
  };
  if (tiling.parts.count > 1) {
    kernel.of_parts = gpu.allocate<Sums>(all_parts);
    launch(Pass::add_up);
  }
  if (is_backward && !tiling.has_one_tile()) {
    kernel.from_end = gpu.allocate<Sums>(all_parts * (kernel.tiles_in_part + 1));
    kernel.before_tiles = kernel.from_end + all_parts;
    launch(Pass::prepare);
  }
  launch(Pass::multiply);
}

void multiply_by_jacobian(const core::Rows& rows, bool is_backward, Gpu& gpu) {
  has_any_float64(rows) ? launch_passes<DerivativeKernel<true>>(rows, is_backward, gpu)
                        : launch_passes<DerivativeKernel<false>>(rows, is_backward, gpu);
}

}  // namespace

void run(ops::LogCumSumExpTangent /*op*/, const core::Rows& rows, Gpu& gpu) {
  multiply_by_jacobian(rows, false, gpu);
}
void run(ops::LogCumSumExpBackward /*op*/, const core::Rows& rows, Gpu& gpu) {
  multiply_by_jacobian(rows, true, gpu);
}

}  // namespace logaddexp::cuda::rows
