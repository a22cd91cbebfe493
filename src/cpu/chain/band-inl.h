// A transition matrix without the parts that are -inf. Its columns are cut into panels of a few
// vectors, and each panel keeps only the rows in which it has a possible move.
#if defined(LOGADDEXP_CPU_CHAIN_BAND_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_BAND_INL_H
#undef LOGADDEXP_CPU_CHAIN_BAND_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_BAND_INL_H
#endif

#include <bit>
#include <cstdint>
#include <vector>

#include "cpu/chain/scores-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

// Calls body.operator()<count>(), for a count from 1 to kMost.
template <int kMost, int kCount = 1, class Body>
HWY_INLINE void with_constant(int64_t count, const Body& body) {
  if constexpr (kCount < kMost) {
    if (count != kCount) return with_constant<kMost, kCount + 1>(count, body);
  }
  body.template operator()<kCount>();
}

// Calls body(i) for each i below kCount. Arrays that it indexes can stay in registers.
template <int kCount, class Body>
HWY_INLINE void unrolled(const Body& body) {
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) body(i);
}

struct Panel {
  int64_t width() const { return vectors * kLanes; }

  int64_t column;  // the first
  int64_t vectors;
  int64_t rows;
  int64_t first_row;  // where its rows' numbers start in Band::rows()
  int64_t first;      // where its entries start, row after row
};

template <int kMostVectors>
class Band {
 public:
  // Returns false if it holds that matrix already.
  bool read(const Sequence& sequence, const Grid& matrix) {
    if (matrix.data == source_) return false;
    source_ = matrix.data;
    panels_.clear();
    rows_.clear();
    size_ = 0;
    const int64_t states = sequence.chain.states;
    int64_t left = ceil_div(states, kLanes);
    for (int64_t slabs = ceil_div(left, kMostVectors), column = 0; slabs > 0; --slabs) {
      const int64_t vectors = ceil_div(left, slabs);
      read_slab(sequence, matrix, column, vectors);
      column += vectors * kLanes;
      left -= vectors;
    }
    mask_ = take_out_mask({scores_.data(), scores_.data() + size_});
    largest_ = largest_of(scores(), size_);
    return true;
  }

  const std::vector<Panel>& panels() const { return panels_; }
  const int32_t* rows(const Panel& panel) const { return rows_.data() + panel.first_row; }
  const double* scores() const { return scores_.data(); }
  int64_t size() const { return size_; }
  double largest() const { return largest_; }
  double mask() const { return mask_; }  // which has been taken out of the scores

  // Calls visit.operator()<kVectors>(panel) on each panel, so that its sums can stay in registers.
  template <class Visit>
  HWY_INLINE void each_panel(const Visit& visit) const {
    for (const Panel& panel : panels_)
      with_constant<kMostVectors>(panel.vectors, [&]<int kVectors>() HWY_ATTR {
        visit.template operator()<kVectors>(panel);
      });
  }

  // Calls visit(panel, column) for each vector of columns.
  template <class Visit>
  HWY_INLINE void each_vector(const Visit& visit) const {
    for (const Panel& panel : panels_) {
      const int64_t end = panel.column + panel.width();
      for (int64_t column = panel.column; column < end; column += kLanes) visit(panel, column);
    }
  }

  // Calls visit(row, entry) for each of the panel's rows, with the place of its entry in this
  // column.
  template <class Visit>
  HWY_INLINE void each_row(const Panel& panel, int64_t column, const Visit& visit) const {
    const int64_t width = panel.width();
    int64_t entry = panel.first + column - panel.column;
    for (const int32_t *row = rows(panel), *end = row + panel.rows; row != end; ++row) {
      visit(*row, entry);
      entry += width;
    }
  }

 private:
  // These columns become one panel if at least half of that is used, or else a panel each vector.
  void read_slab(const Sequence& sequence, const Grid& matrix, int64_t column, int64_t vectors) {
    const int64_t states = sequence.chain.states;
    const int64_t width = vectors * kLanes;
    double* const slab = slab_.reserve(states * width);
    for (int64_t i = 1; i <= states; ++i) store(V(-kInfinity), slab + i * width - kLanes);
    sequence.mover.read(matrix.from(0, column), states, std::min(width, states - column), slab,
                        width);
    used_.resize(states);
    int64_t used = 0;
    int64_t spanned = 0;
    for (int64_t i = 0; i < states; ++i) {
      unsigned bits = 0;
      for (int64_t v = 0; v < vectors; ++v)
        bits |= unsigned{!all_equal(load<V>(slab + i * width + v * kLanes), V(-kInfinity))} << v;
      used_[i] = bits;
      used += std::popcount(bits);
      spanned += bits != 0 ? vectors : 0;
    }
    scores_.reserve(size_ + std::min(2 * used, spanned) * kLanes, size_);
    const int64_t each = 2 * used >= spanned ? vectors : 1;
    for (int64_t v = 0; v < vectors; v += each) {
      Panel panel{column + v * kLanes, each, 0, std::ssize(rows_), size_};
      for (int64_t i = 0; i < states; ++i) {
        if ((used_[i] >> v & ((1U << each) - 1)) == 0) continue;
        rows_.push_back(static_cast<int32_t>(i));
        for (int64_t j = v * kLanes; j < (v + each) * kLanes; j += kLanes, size_ += kLanes)
          store(load<V>(slab + i * width + j), scores_.data() + size_);
        ++panel.rows;
      }
      panels_.push_back(panel);
    }
  }

  const char* source_ = nullptr;
  std::vector<Panel> panels_;
  std::vector<int32_t> rows_;
  Buffer scores_;
  int64_t size_ = 0;
  double largest_ = 0;
  double mask_ = 0;
  Buffer slab_;
  std::vector<unsigned> used_;  // for each row of the slab, a bit for each vector that is not -inf
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
