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
#include <span>
#include <utility>

#include "cpu/chain/band-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

// What a forward move leaves for the backward one.
struct Record {
  Record operator+(int64_t offset) const { return {alpha + offset, sums + offset}; }

  Powers alpha;  // a shared move stores aligned mantissas, and no exponents
  Powers sums;   // likewise, but if the matrix varies, its tops() take the exponents' place
};

// Up to four rows by three vectors of a matrix product. With its factors that takes all of AVX2's
// registers.
constexpr int kTileRows = 4;

template <int kRows, int kVectors>
struct Tile {
  HWY_INLINE Tile() {
    each([&](int r, int v) HWY_ATTR { sums[r][v] = V(0); });
  }

  // Adds the outer product of rows[r][at] and the vectors.
  HWY_INLINE void add(const double* const* rows, int64_t at, const double* vectors) {
    each([&](int r, int v) HWY_ATTR {
      sums[r][v] = mul_add(V(rows[r][at]), load<V>(vectors + v * kLanes), sums[r][v]);
    });
  }

  template <class Body>
  static HWY_INLINE void each(const Body& body) {
    unrolled<kRows>([&](int r)
                        HWY_ATTR { unrolled<kVectors>([&](int v) HWY_ATTR { body(r, v); }); });
  }

  V sums[kRows][kVectors];
};

// Calls visit.operator()<kVectors>(column) on parts of the panel that are as wide as a tile.
template <class Visit>
HWY_INLINE void each_tile(const Panel& panel, const Visit& visit) {
  for (int64_t left = panel.vectors, vectors = 0; left > 0; left -= vectors) {
    vectors = left == 4 ? 2 : std::min<int64_t>(left, 3);
    with_constant<3>(vectors, [&]<int kVectors>() HWY_ATTR {
      visit.template operator()<kVectors>(panel.column + (panel.vectors - left) * kLanes);
    });
  }
}

// The vectors that several sequences multiply by one matrix, and room for the products.
struct Products {
  void add(const double* vector, double* product) {
    vectors[size] = vector;
    products[size++] = product;
  }

  const double* vectors[kTileRows];
  double* products[kTileRows];
  int size = 0;
};

// The powers of a matrix, in the layout of its band.
class Transitions {
 public:
  double largest() const { return band_.largest(); }
  double mask() const { return band_.mask(); }

  // Calls visit(row, column, aligned power) throughout the band, and so for spare columns too.
  template <class Visit>
  HWY_INLINE void each_entry(const Visit& visit) const {
    band_.each_vector([&](const Panel& panel, int64_t column) HWY_ATTR {
      band_.each_row(panel, column, [&](int64_t row, int64_t at) HWY_ATTR {
        for (int64_t j = 0; j < kLanes; ++j) visit(row, column + j, aligned_.data()[at + j]);
      });
    });
  }

  // Calls finish(j, sum) for each vector of the product's columns.
  template <class Finish>
  HWY_INLINE void multiply(const double* vector, const Finish& finish) const {
    band_.each_panel([&]<int kVectors>(const Panel& panel) HWY_ATTR {
      multiply_tile<1, kVectors>(panel, panel.column, &vector,
                                 [&](int, int64_t j, V sum) HWY_ATTR { finish(j, sum); });
    });
  }

  // The same sums, but each entry of the matrix is loaded once for all the vectors.
  HWY_NOINLINE HWY_FLATTEN void multiply(const Products& all) const {
    with_constant<kTileRows, 2>(all.size, [&]<int kRows>() HWY_ATTR {
      for (const Panel& panel : band_.panels()) {
        each_tile(panel, [&]<int kVectors>(int64_t column) HWY_ATTR {
          multiply_tile<kRows, kVectors>(panel, column, all.vectors,
                                         [&](int r, int64_t j, V sum)
                                             HWY_ATTR { store(sum, all.products[r] + j); });
        });
      }
    });
  }

 protected:
  bool read(const Sequence& sequence, const Grid& matrix) {
    if (!band_.read(sequence, matrix)) return false;
    powers_ = powers_in(buffer_, band_.size());
    exponentiate(band_.scores(), band_.size(), powers_);
    aligned_.reserve(band_.size());
    return true;
  }

  Band<8> band_;  // one vector's product needs that many sums to keep the multipliers busy
  Powers powers_{};
  Buffer aligned_;  // each power, aligned to the largest of those that enter the same state

 private:
  template <int kRows, int kVectors, class Finish>
  HWY_INLINE void multiply_tile(const Panel& panel, int64_t column, const double* const* vectors,
                                const Finish& finish) const {
    const double* const entries = aligned_.data();
    Tile<kRows, kVectors> tile;
    band_.each_row(panel, column,
                   [&](int64_t i, int64_t at) HWY_ATTR { tile.add(vectors, i, entries + at); });
    tile.each([&](int r, int v) HWY_ATTR { finish(r, column + v * kLanes, tile.sums[r][v]); });
  }

  Buffer buffer_;
};

// The states that are entered lie in the lanes.
class Forward : public Transitions {
 public:
  void read(const Sequence& sequence, int64_t move) {
    if (!Transitions::read(sequence, sequence.transitions(move))) return;
    width_ = padded(sequence.chain.states);
    double* const tops = tops_.reserve(width_);
    band_.each_vector([&](const Panel& panel, int64_t j) HWY_ATTR {
      V top(-kInfinity);
      band_.each_row(panel, j, [&](int64_t, int64_t at) HWY_ATTR {
        top = greater(top, powers_.at(at).exponent);
      });
      store(top, tops + j);
      top = greater(top, V(kLowestExponent));
      band_.each_row(panel, j, [&](int64_t, int64_t at) HWY_ATTR {
        store(aligned(powers_.at(at), top), aligned_.data() + at);
      });
    });
  }

  // For each state, the largest exponent of a move into it.
  const double* tops() const { return tops_.data(); }

  // A shared move starts with this, which returns the exponent of its record's mantissas.
  HWY_INLINE V align(Powers alpha, Record record) const {
    const int64_t width = width_;
    V top(kLowestExponent);
    for (int64_t i = 0; i < width; i += kLanes) top = greater(top, alpha.at(i).exponent);
    top = V(largest_lane(top));
    for (int64_t i = 0; i < width; i += kLanes)
      store(aligned(alpha.at(i), top), record.alpha.mantissas + i);
    return top;
  }

  // It ends with this, and returns whether it stands. each_sum(finish) hands over the product.
  template <class EachSum>
  HWY_INLINE bool shared(V top, Powers emissions, Record record, Powers next,
                         const EachSum& each_sum) const {
    const double* const tops = tops_.data();
    V least(kLeastSum);
    each_sum([&](int64_t j, V sum) HWY_ATTR {
      V own = load<V>(tops + j);
      sum = greater(sum, if_equal_or_zero(own, V(-kInfinity), V(1)));  // nothing enters that state
      least = lesser(least, sum);
      store(sum, record.sums.mantissas + j);
      next.set(j, product_of<V>({sum, top + own}, emissions.at(j)));
    });
    return all_equal(least, V(kLeastSum));
  }

  HWY_INLINE void separate(Powers alpha, Powers emissions, Record record, Powers next) const {
    const Powers powers = powers_;
    band_.each_vector([&](const Panel& panel, int64_t j) HWY_ATTR {
      V top(-kInfinity);
      band_.each_row(panel, j, [&](int64_t i, int64_t at) HWY_ATTR {
        top = greater(top, V(alpha.exponents[i]) + powers.at(at).exponent);
      });
      V exponent = greater(top, V(kLowestExponent));
      V sum(0);
      band_.each_row(panel, j, [&](int64_t i, int64_t at) HWY_ATTR {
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
  // `tops` are those of the forward move. Only a shared move needs them.
  void read(const Sequence& sequence, int64_t move, const double* tops) {
    const bool is_new = Transitions::read(sequence, sequence.transitions(move).transposed());
    is_aligned_ = is_aligned_ && !is_new;
    if (tops == nullptr || std::exchange(is_aligned_, true)) return;
    band_.each_vector([&](const Panel& panel, int64_t i) HWY_ATTR {
      band_.each_row(panel, i, [&](int64_t j, int64_t at) HWY_ATTR {
        V top(std::max(tops[j], kLowestExponent));
        store(aligned(powers_.at(at), top), aligned_.data() + at);
      });
    });
  }

  // Counts are laid out like the band.
  int64_t size() const { return band_.size(); }

  // Ends a shared move, given the product of its ratios. Its counts wait for count_shared().
  static HWY_INLINE void shared(Record record, int64_t i, V sum, double* probabilities) {
    store(unless_tiny(sum * load<V>(record.alpha.mantissas + i)), probabilities + i);
  }

  // The counts may be null.
  HWY_INLINE void separate(Record record, const double* ratios, double* probabilities,
                           double* counts) const {
    const Powers powers = powers_;
    band_.each_vector([&](const Panel& panel, int64_t i) HWY_ATTR {
      Power<V> alpha = record.alpha.at(i);
      V sum(0);
      band_.each_row(panel, i, [&](int64_t j, int64_t at) HWY_ATTR {
        V term = aligned(product_of(alpha, powers.at(at)), V(record.sums.exponents[j]));
        sum = mul_add(term, V(ratios[j]), sum);
        if (counts != nullptr)
          store(mul_add(term, V(ratios[j]), load<V>(counts + at)), counts + at);
      });
      store(unless_tiny(sum), probabilities + i);
    });
  }

  // The counts of several shared moves are one matrix product. Those moves' aligned mantissas and
  // ratios lie at the same offsets.
  HWY_NOINLINE HWY_FLATTEN void count_shared(const double* mantissas, const double* ratios,
                                             std::span<const int64_t> offsets,
                                             double* counts) const {
    for (const Panel& panel : band_.panels()) {
      each_tile(panel, [&]<int kVectors>(int64_t column) HWY_ATTR {
        for (int64_t first = 0; first < panel.rows; first += kTileRows) {
          const double* rows[kTileRows];
          unrolled<kTileRows>([&](int r) HWY_ATTR {
            rows[r] = ratios + band_.rows(panel)[std::min(first + r, panel.rows - 1)];
          });
          Tile<kTileRows, kVectors> tile;
          for (const int64_t offset : offsets) tile.add(rows, offset, mantissas + offset + column);
          const int64_t corner = panel.first + first * panel.width() + column - panel.column;
          tile.each([&](int r, int v) HWY_ATTR {
            if (first + r >= panel.rows) return;
            const int64_t at = corner + r * panel.width() + v * kLanes;
            store(mul_add(tile.sums[r][v], load<V>(aligned_.data() + at), load<V>(counts + at)),
                  counts + at);
          });
        }
      });
    }
  }

  // It overwrites them.
  void report_counts(const Sequence& sequence, int64_t move, double* counts) const {
    V cotangent(sequence.cotangent);
    for (int64_t at = 0; at < size(); at += kLanes)
      store(times_or_zero(load<V>(counts + at), cotangent), counts + at);
    for (const Panel& panel : band_.panels()) {
      const int32_t* const rows = band_.rows(panel);
      const int64_t columns = std::min(panel.width(), sequence.chain.states - panel.column);
      for (int64_t first = 0, end = 1; first < panel.rows; first = end++) {
        while (end < panel.rows && rows[end] == rows[end - 1] + 1) ++end;
        sequence.report_counts(
            move, rows[first], panel.column,
            {counts + panel.first + first * panel.width(), end - first, columns, panel.width()});
      }
    }
  }

 private:
  bool is_aligned_ = false;
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
