// Blocks of shared moves for a few states. There a move's time is its latency, so the states stay
// in scalar registers, and all work on exponents is kept off the path from one move to the next.
#if defined(LOGADDEXP_CPU_CHAIN_FEW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_FEW_INL_H
#undef LOGADDEXP_CPU_CHAIN_FEW_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_FEW_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "cpu/chain/track-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

constexpr int kFewStates = 4;

template <int kStates>
class FewStates {
 public:
  explicit FewStates(const Forward& forward) {
    forward.each_entry([&](int64_t i, int64_t j, double entry) {
      if (j < kStates) matrix_[i][j] = entry;
    });
    std::copy_n(forward.tops(), kStates, tops_);
  }

  // Takes the track through the block's moves. If one of them fails, it returns false and leaves
  // alpha as it was.
  HWY_INLINE bool advance(Track& track, int64_t count, int64_t place) const {
    double exponent = largest([&](int i) HWY_ATTR { return track.alpha.exponents[i]; });
    double alpha[kStates];
    double sums[kStates];
    double empty[kStates];  // 1 for a state that nothing enters
    each([&](int j) HWY_ATTR {
      alpha[j] = aligned(track.alpha.at<double>(j), exponent);
      empty[j] = tops_[j] == -kInfinity ? 1 : 0;
    });
    double least = kLeastSum;
    double factors[kBlock * kStates + kLanes];
    exponent += align(track.emissions, count - 1, factors);
    Record record = track.record_at(place);
    const int64_t pitch = place == kNoPlace ? 0 : kPitch;
    for (int64_t row = 1;; ++row, record = record + pitch) {
      clear_spare_lanes(record.alpha.mantissas);
      each([&](int j) HWY_ATTR {
        sums[j] = empty[j];
        each([&](int i) HWY_ATTR { sums[j] = mul_add(alpha[i], matrix_[i][j], sums[j]); });
        record.alpha.mantissas[j] = alpha[j];
        record.sums.mantissas[j] = sums[j];
        least = lesser(sums[j], least);
      });
      if (row == count) break;

      double own[kStates];
      each([&](int j) HWY_ATTR { own[j] = factors[(row - 1) * kStates + j]; });
      // The scale comes from the move's start, so that it need not wait for the sums.
      if (row % kMovesPerNormalisation == 0) {
        const Power<double> unit = unit_for(largest([&](int i) HWY_ATTR { return alpha[i]; }));
        each([&](int j) HWY_ATTR { own[j] *= unit.mantissa; });
        exponent += unit.exponent;
      }
      each([&](int j) HWY_ATTR { alpha[j] = sums[j] * own[j]; });
    }
    if (least != kLeastSum) return false;
    const Powers emissions = track.emissions + (count - 1) * kStates;
    each([&](int j) HWY_ATTR {
      const Power<double> sum{sums[j], exponent + tops_[j]};
      track.alpha.set(j, normalised(product_of(sum, emissions.at<double>(j))));
    });
    track.set_shared(place, count);
    return true;
  }

  // Goes back over a block of shared moves, and leaves their ratios for the counts.
  HWY_INLINE void retreat(const Track& track, int64_t count, int64_t place) const {
    double* const ratios = track.ratios();
    double* const probabilities = track.probabilities(0);
    const Record first = track.record_at(place);
    double later[kStates];
    each([&](int j) HWY_ATTR { later[j] = probabilities[j]; });
    for (int64_t at = (count - 1) * kPitch; at >= 0; at -= kPitch) {
      double own[kStates];
      each([&](int j) HWY_ATTR { own[j] = later[j] * (1 / first.sums.mantissas[at + j]); });
      clear_spare_lanes(probabilities + at);
      each([&](int i) HWY_ATTR {
        double sum = matrix_[i][0] * own[0];
        each<1>([&](int j) HWY_ATTR { sum = mul_add(matrix_[i][j], own[j], sum); });
        probabilities[at + i] = later[i] = unless_tiny(sum * first.alpha.mantissas[at + i]);
        ratios[at + i] = own[i];
      });
    }
  }

 private:
  static constexpr int64_t kPitch = padded(kStates);
  static_assert(kPitch == Track::pitch_for(kPitch));

  template <int kFirst = 0, class Body>
  static HWY_INLINE void each(const Body& body) {
    unrolled<kStates - kFirst>([&](int i) HWY_ATTR { body(kFirst + i); });
  }

  // It is at least kLowestExponent.
  template <class Value>
  static HWY_INLINE double largest(const Value& value) {
    double most = kLowestExponent;
    each([&](int i) HWY_ATTR { most = greater(value(i), most); });
    return most;
  }

  // For each move but the last, what its sums are multiplied by, over a power of two for each row.
  // Returns the sum of those exponents.
  HWY_INLINE double align(Powers emissions, int64_t rows, double* factors) const {
    double exponent = 0;
    store(V(0), factors + rows * kStates);
    for (int64_t at = 0; at < rows * kStates; at += kStates) {
      double gains[kStates];
      each([&](int j) HWY_ATTR { gains[j] = tops_[j] + emissions.exponents[at + j]; });
      const double top = largest([&](int j) HWY_ATTR { return gains[j]; });
      each([&](int j) HWY_ATTR { factors[at + j] = gains[j] - top; });
      exponent += top;
    }
    for (int64_t at = 0; at < rows * kStates; at += kLanes)
      store(load<V>(emissions.mantissas + at) * two_to(load<V>(factors + at)), factors + at);
    return exponent;
  }

  static HWY_INLINE void clear_spare_lanes(double* row) {
    if constexpr (kPitch != kStates) store(V(0), row + kPitch - kLanes);
  }

  double matrix_[kStates][kStates] = {};
  double tops_[kStates];
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
