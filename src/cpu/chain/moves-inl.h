// One move of the forward and of the backward recursion. Each comes in two kinds:
//   shared    All the states' probabilities are aligned to one exponent, so that the move is a
//             plain product with a matrix. It fails if a sum is too small to be trusted.
//   separate  The terms of each sum are aligned to the largest of them. That cannot fail, and takes
//             about five times the operations.
#if defined(LOGADDEXP_CPU_CHAIN_MOVES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_MOVES_INL_H
#undef LOGADDEXP_CPU_CHAIN_MOVES_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_MOVES_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "cpu/chain/band-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

// What a forward move leaves for the backward one.
struct Record {
  Powers alpha;  // a shared move stores aligned mantissas, and no exponents
  Powers sums;   // likewise
};

// The powers of a matrix, in the layout of its band.
class Transitions {
 public:
  const Band& band() const { return band_; }

 protected:
  bool read(const Sequence& sequence, const Grid& matrix) {
    if (!band_.read(sequence, matrix)) return false;
    powers_ = powers_in(buffer_, band_.size());
    exponentiate(band_.scores(), band_.size(), powers_);
    aligned_.reserve(band_.size());
    return true;
  }

  // Calls visit(row, entry) for each row of the panel's vector that starts at this column.
  template <class Visit>
  HWY_INLINE void each_row(const Panel& panel, int64_t column, const Visit& visit) const {
    const int64_t width = panel.width();
    int64_t entry = panel.first + column - panel.column;
    for (const int32_t *row = band_.rows(panel), *end = row + panel.rows; row != end; ++row) {
      visit(*row, entry);
      entry += width;
    }
  }

  // Calls visit(panel, column) for each vector of columns.
  template <class Visit>
  HWY_INLINE void each_vector(const Visit& visit) const {
    for (const Panel& panel : band_.panels()) {
      const int64_t end = panel.column + panel.width();
      for (int64_t column = panel.column; column < end; column += kLanes) visit(panel, column);
    }
  }

  template <class Finish>
  HWY_INLINE void multiply(const double* vector, const Finish& finish) const {
    const auto step = [](V a, V b, V sum) HWY_ATTR { return mul_add(a, b, sum); };
    band_.fold(vector, aligned_.data(), 0, step, finish);
  }

  Band band_;
  Powers powers_{};
  Buffer aligned_;  // each power, aligned to the largest of those that enter the same state

 private:
  Buffer buffer_;
};

// The states that are entered lie in the lanes.
class Forward : public Transitions {
 public:
  void read(const Sequence& sequence, int64_t move) {
    if (!Transitions::read(sequence, sequence.transitions(move))) return;
    width_ = padded(sequence.chain.states);
    double* const tops = tops_.reserve(width_);
    each_vector([&](const Panel& panel, int64_t j) HWY_ATTR {
      V top(-kInfinity);
      each_row(panel, j, [&](int64_t, int64_t at) HWY_ATTR {
        top = greater(top, powers_.at(at).exponent);
      });
      store(top, tops + j);
      top = greater(top, V(kLowestExponent));
      each_row(panel, j, [&](int64_t, int64_t at) HWY_ATTR {
        store(aligned(powers_.at(at), top), aligned_.data() + at);
      });
    });
  }

  // For each state, the largest exponent of a move into it.
  const double* tops() const { return tops_.data(); }

  HWY_INLINE bool shared(Powers alpha, Powers emissions, Record record, Powers next) const {
    const int64_t width = width_;
    const double* const tops = tops_.data();
    V top(kLowestExponent);
    for (int64_t i = 0; i < width; i += kLanes) top = greater(top, alpha.at(i).exponent);
    top = V(largest_lane(top));
    for (int64_t i = 0; i < width; i += kLanes)
      store(aligned(alpha.at(i), top), record.alpha.mantissas + i);
    V least(kLeastSum);
    multiply(record.alpha.mantissas, [&](int64_t j, V sum) HWY_ATTR {
      V own = load<V>(tops + j);
      sum = sum + if_equal_or_zero(own, V(-kInfinity), V(1));  // nothing ever enters that state
      least = lesser(least, sum);
      store(sum, record.sums.mantissas + j);
      next.set(j, product_of<V>({sum, top + own}, emissions.at(j)));
    });
    return all_equal(least, V(kLeastSum));
  }

  HWY_INLINE void separate(Powers alpha, Powers emissions, Record record, Powers next) const {
    const Powers powers = powers_;
    each_vector([&](const Panel& panel, int64_t j) HWY_ATTR {
      V top(-kInfinity);
      each_row(panel, j, [&](int64_t i, int64_t at) HWY_ATTR {
        top = greater(top, V(alpha.exponents[i]) + powers.at(at).exponent);
      });
      V exponent = greater(top, V(kLowestExponent));
      V sum(0);
      each_row(panel, j, [&](int64_t i, int64_t at) HWY_ATTR {
        Power<V> move = powers.at(at);
        Power<V> from{V(alpha.mantissas[i]), V(alpha.exponents[i]) + move.exponent};
        sum = mul_add(aligned(from, exponent), move.mantissa, sum);
      });
      sum = greater(sum, V(kEmptySum));
      record.alpha.set(j, alpha.at(j));
      record.sums.set<V>(j, {sum, exponent});
      next.set(j, product_of<V>({sum, top}, emissions.at(j)));
    });
  }

 private:
  int64_t width_ = 0;
  Buffer tops_;
};

// The states that are left lie in the lanes. A ratio is a state's probability over its sum.
class Backward : public Transitions {
 public:
  // `forward` holds the same matrix.
  void read(const Sequence& sequence, int64_t move, const Forward& forward) {
    if (!Transitions::read(sequence, sequence.transitions(move).transposed())) return;
    each_vector([&](const Panel& panel, int64_t i) HWY_ATTR {
      each_row(panel, i, [&](int64_t j, int64_t at) HWY_ATTR {
        V top(std::max(forward.tops()[j], kLowestExponent));
        store(aligned(powers_.at(at), top), aligned_.data() + at);
      });
    });
    if (sequence.wants(Chain::kCounts)) std::fill_n(counts_.reserve(band_.size()), band_.size(), 0);
  }

  // Its counts wait for count_shared().
  HWY_INLINE void shared(Record record, const double* ratios, double* probabilities) const {
    multiply(ratios, [&](int64_t i, V sum) HWY_ATTR {
      store(unless_tiny(sum * load<V>(record.alpha.mantissas + i)), probabilities + i);
    });
  }

  HWY_INLINE void separate(Record record, const double* ratios, double* probabilities) const {
    const Powers powers = powers_;
    double* const counts = counts_.data();
    each_vector([&](const Panel& panel, int64_t i) HWY_ATTR {
      Power<V> alpha = record.alpha.at(i);
      V sum(0);
      each_row(panel, i, [&](int64_t j, int64_t at) HWY_ATTR {
        V term = aligned(product_of(alpha, powers.at(at)), V(record.sums.exponents[j]));
        sum = mul_add(term, V(ratios[j]), sum);
        if (counts != nullptr) store(mul_add(term, V(ratios[j]), load<V>(counts + at)), counts + at);
      });
      store(unless_tiny(sum), probabilities + i);
    });
  }

  // The counts of several shared moves are one matrix product. Those moves' aligned mantissas and
  // ratios lie at the same offsets.
  struct Moves {
    const double* mantissas;
    const double* ratios;
    const int64_t* offsets;
    int64_t size;
  };
  void count_shared(const Moves& moves) const {
    for (const Panel& panel : band_.panels()) {
      for (int64_t v = 0, left = panel.vectors; left > 0; left = panel.vectors - v) {
        if (left == 1) {
          v += count_tiles<1>(panel, v, moves);
        } else {
          v += left == 2 || left == 4 ? count_tiles<2>(panel, v, moves)
                                      : count_tiles<3>(panel, v, moves);
        }
      }
    }
  }

  // Leaves zeros behind.
  void report_counts(const Sequence& sequence, int64_t move) const {
    double* const counts = counts_.data();
    for (const Panel& panel : band_.panels()) {
      const int64_t columns = std::min(panel.width(), sequence.chain.states - panel.column);
      for (int64_t row = 0; row < panel.rows; ++row) {
        sequence.report_counts(move, panel.column, band_.rows(panel)[row],
                        counts + panel.first + row * panel.width(), columns);
      }
    }
    std::fill_n(counts, band_.size(), 0);
  }

 private:
  static HWY_INLINE V unless_tiny(V probability) {
    return if_less_or_zero(V(kLeastProbability), probability, probability);
  }

  // Returns the vectors that it has done. A tile and its factors take AVX2's 16 registers.
  template <int kVectors>
  int64_t count_tiles(const Panel& panel, int64_t vector, const Moves& moves) const {
    constexpr int kRows = 4;
    const double* const mantissas = moves.mantissas + panel.column + vector * kLanes;
    for (int64_t first = 0; first < panel.rows; first += kRows) {
      const double* ratios[kRows];
      V sums[kRows][kVectors];
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        ratios[r] = moves.ratios + band_.rows(panel)[std::min(first + r, panel.rows - 1)];
#pragma GCC unroll 3
        for (V& sum : sums[r]) sum = V(0);
      }
      for (int64_t n = 0; n < moves.size; ++n) {
        const int64_t offset = moves.offsets[n];
#pragma GCC unroll 4
        for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 3
          for (int v = 0; v < kVectors; ++v) {
            sums[r][v] = mul_add(load<V>(mantissas + offset + v * kLanes), V(ratios[r][offset]),
                                 sums[r][v]);
          }
        }
      }
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r) {
        if (first + r >= panel.rows) break;
#pragma GCC unroll 3
        for (int v = 0; v < kVectors; ++v) {
          const int64_t at = panel.first + (first + r) * panel.width() + (vector + v) * kLanes;
          double* const count = counts_.data() + at;
          store(mul_add(sums[r][v], load<V>(aligned_.data() + at), load<V>(count)), count);
        }
      }
    }
    return kVectors;
  }

  Buffer counts_;  // null unless they are wanted
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
