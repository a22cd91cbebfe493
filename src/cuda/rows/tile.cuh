// How rows are shared out, and how their elements get to the threads. A block takes a part of a few
// rows, one tile after another. Each thread copies its elements of the tile to a stretch of shared
// memory that no other uses. So the arithmetic is compiled once for all types and layouts.
#pragma once

#include <algorithm>
#include <type_traits>

#include "cuda/rows/layout.cuh"
#include "math/float_lanes.h"

namespace logaddexp::cuda::rows {

inline constexpr int kBytesEach = 128;  // of a tile, for each thread
inline constexpr int kMostEach = kBytesEach / sizeof(float);

// Consecutive elements, which move together if they can.
template <class T>
struct alignas(sizeof(T) == 2 ? 8 : 16) Four {
  T at[4];
};

static __shared__ Four<float> shared_tile[kBytesEach / 16 * kTeamThreads];

// A thread's elements of one operand. Floats are padded to whole fours.
template <class Lane>
class Stock {
 public:
  // A second operand has the second half.
  LOGADDEXP_INLINE Stock(int size, bool is_second)
      : size_(size),
        first_(threadIdx.x +
               (is_second ? kBytesEach / 2 / (kIsFloat ? 16 : 8) * kTeamThreads : 0)) {}

  LOGADDEXP_INLINE int size() const { return size_; }
  LOGADDEXP_INLINE int fours() const { return (size_ + 3) >> 2; }

  // Neighbouring threads get neighbouring banks.
  LOGADDEXP_INLINE Lane& operator[](int i) const {
    if constexpr (kIsFloat) {
      return shared_tile[first_ + (i >> 2) * kTeamThreads].at[i & 3];
    } else {
      return reinterpret_cast<Lane*>(shared_tile)[first_ + i * kTeamThreads];
    }
  }

  LOGADDEXP_INLINE Four<Lane> four(int j) const {
    if constexpr (kIsFloat) {
      return shared_tile[first_ + j * kTeamThreads];
    } else {
      return {{(*this)[4 * j], (*this)[4 * j + 1], (*this)[4 * j + 2], (*this)[4 * j + 3]}};
    }
  }

  LOGADDEXP_INLINE void set_four(int j, const Four<Lane>& four) const {
    if constexpr (kIsFloat) {
      shared_tile[first_ + j * kTeamThreads] = four;
    } else {
      for (int i = 0; i < 4; ++i) (*this)[4 * j + i] = four.at[i];
    }
  }

 private:
  static constexpr bool kIsFloat = sizeof(Lane) == 4;

  int size_;
  uint32_t first_;
};

// A thread's elements of a tile. Its four number j starts at first + j step.
struct Share {
  int64_t row;
  int64_t first;
  int32_t step;
  int32_t size;
};

// The same for every stage of a call.
struct Cuts {
  static constexpr int64_t kMost = 1024;

  // At most `most` parts, each with at least `least_tiles` of the largest tiles.
  Cuts(const core::Rows& rows, bool is_along, int64_t least_tiles, int64_t most)
      : runs_along(is_along) {
    const int64_t span =
        Team::of(kTeamThreads, rows.across.size, runs_along).size() * int64_t{kMostEach};
    length = span * std::max(least_tiles, ceil_div(rows.along.size, span * most));
    count = std::max<int64_t>(ceil_div(rows.along.size, length), 1);
  }

  // Along memory these depend on the length alone, so a batch does not change the order of a sum.
  Cuts(const core::Rows& rows, bool is_along) : Cuts(rows, is_along, 4, kMost) {}

  bool runs_along;
  int64_t length;
  int64_t count;
};

class Tiling {
 public:
  // Each thread takes up to `most` elements of a tile. They are consecutive if `is_blocked`.
  Tiling(const core::Rows& rows, const Cuts& given, int most, bool is_blocked)
      : parts(given),
        team(Team::of(ceil_div(rows.along.size, most), rows.across.size, parts.runs_along)),
        length_(rows.along.size),
        each_(static_cast<int32_t>(
            std::clamp<int64_t>(4 * ceil_div(length_, 4 * int64_t{team.size()}), 4, most))),
        span_(each_ * static_cast<int32_t>(team.size())),
        between_lanes_(is_blocked ? each_ : 4),
        step_(is_blocked ? 4 : 4 * static_cast<int32_t>(team.size())),
        step_bits_(std::countr_zero(static_cast<uint32_t>(step_))) {}

  int64_t tiles_in_part() const { return ceil_div(std::min(parts.length, length_), span_); }

  __host__ __device__ int32_t span() const { return span_; }
  __host__ __device__ bool has_one_tile() const { return length_ <= span_; }
  LOGADDEXP_INLINE int64_t start_of(int64_t part) const {
    return min(part * parts.length, length_);
  }

  // Of the tile that starts at that column. A negative row has no elements.
  LOGADDEXP_INLINE Share share(int64_t row, int64_t column) const {
    const int32_t offset = static_cast<int32_t>(team.lane()) * between_lanes_;
    const int32_t left =
        row < 0 ? 0 : max(static_cast<int32_t>(min(length_ - column, int64_t{span_})) - offset, 0);
    return {row, column + offset, step_,
            min(4 * (left >> step_bits_) + min(left & (step_ - 1), 4), each_)};
  }

  Cuts parts;
  Team team;

 private:
  int64_t length_;
  int32_t each_;
  int32_t span_;
  int32_t between_lanes_;
  int32_t step_;
  int32_t step_bits_;
};

// Calls visit(elements), with a pointer of the operand's type to the row. Float lanes get no
// doubles.
template <class Lane, class Visit>
LOGADDEXP_INLINE void with_row(const Layout& layout, Slot slot, int64_t row, const Visit& visit) {
  char* const data = layout.data[slot];
  __builtin_assume(__isGlobal(data));
  const int64_t offset = layout.offset_of_row(slot, row);
  with_type(layout.dtype[slot], [&]<class T>(T) {
    if constexpr (sizeof(T) <= sizeof(Lane)) visit(reinterpret_cast<T*>(data) + offset);
  });
}

template <class T>
LOGADDEXP_INLINE bool moves_by_fours(const T* first, int64_t stride, int size) {
  return stride == 1 && size % 4 == 0 && reinterpret_cast<uintptr_t>(first) % alignof(Four<T>) == 0;
}

// One instruction, where a copy of the struct might be split by element.
template <class T>
using BitsOfFour = std::conditional_t<sizeof(T) == 2, uint2, uint4>;

template <class Lane>
LOGADDEXP_RARE void load(const Layout& layout, Slot slot, Share share, Stock<Lane> stock,
                         Lane padding) {
  if (layout.along_rank > 1) {
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < 4 * stock.fours(); ++i)
      stock[i] = i < share.size
                     ? static_cast<Lane>(read(layout, slot, share.row,
                                              share.first + (i >> 2) * share.step + (i & 3)))
                     : padding;
    return;
  }
  const int64_t stride = layout.axes.stride[0][slot];
  with_row<Lane>(layout, slot, share.row, [&]<class T>(const T* row) {
    const T* from = row + share.first * stride;
    // Loads come in batches, so that they overlap.
    if constexpr (sizeof(Lane) == 4) {
      if (moves_by_fours(from, stride, share.size)) {
        const int fours = stock.fours();
        LOGADDEXP_NO_UNROLL
        for (int first = 0; first < fours; first += 4, from += 4 * share.step) {
          BitsOfFour<T> batch[4];
#pragma unroll
          for (int j = 0; j < 4; ++j) {
            if (first + j < fours)
              batch[j] = *reinterpret_cast<const BitsOfFour<T>*>(from + j * share.step);
          }
#pragma unroll
          for (int j = 0; j < 4; ++j) {
            const auto [at] = __builtin_bit_cast(Four<T>, batch[j]);
            if (first + j < fours)
              stock.set_four(first + j, {{widen(at[0]), widen(at[1]), widen(at[2]), widen(at[3])}});
          }
        }
        return;
      }
    }
    const int64_t step = share.step * stride;
    int j = 0;
    LOGADDEXP_NO_UNROLL
    for (; 4 * j + 8 <= share.size; j += 2, from += 2 * step) {
      T batch[8];
#pragma unroll
      for (int i = 0; i < 8; ++i) batch[i] = from[i / 4 * step + i % 4 * stride];
      stock.set_four(j, {{widen(batch[0]), widen(batch[1]), widen(batch[2]), widen(batch[3])}});
      stock.set_four(j + 1, {{widen(batch[4]), widen(batch[5]), widen(batch[6]), widen(batch[7])}});
    }
    LOGADDEXP_NO_UNROLL
    for (; 4 * j < share.size; ++j, from += step) {
      Four<Lane> four;
#pragma unroll
      for (int i = 0; i < 4; ++i)
        four.at[i] = 4 * j + i < share.size ? widen(from[i * stride]) : padding;
      stock.set_four(j, four);
    }
  });
}

// Makes -inf of each value whose `where` is false.
template <class Lane>
LOGADDEXP_RARE void drop(const Layout& layout, Share share, Stock<Lane> values) {
  const char* const row = layout.data[kWhere] + layout.offset_of_row(kWhere, share.row);
  const int64_t stride = layout.axes.stride[0][kWhere];
  LOGADDEXP_NO_UNROLL
  for (int j = 0; j < values.fours(); ++j) {
    const int64_t column = share.first + j * share.step;
    Four<Lane> four = values.four(j);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (4 * j + i < share.size &&
          row[layout.along_rank == 1 ? (column + i) * stride
                                     : layout.offset_in_row(kWhere, column + i)] == 0)
        four.at[i] = -INFINITY;
    }
    values.set_four(j, four);
  }
}

// Rounds to nearest.
template <class Lane>
LOGADDEXP_RARE void store(const Layout& layout, Slot slot, Share share, Stock<Lane> stock) {
  if (layout.along_rank > 1) {
    LOGADDEXP_NO_UNROLL
    for (int i = 0; i < share.size; ++i)
      write(layout, slot, share.row, share.first + (i >> 2) * share.step + (i & 3), stock[i]);
    return;
  }
  const int64_t stride = layout.axes.stride[0][slot];
  with_row<Lane>(layout, slot, share.row, [&]<class T>(T* row) {
    T* to = row + share.first * stride;
    const bool is_whole = sizeof(T) < 8 && moves_by_fours(to, stride, share.size);
    const int64_t step = share.step * stride;
    LOGADDEXP_NO_UNROLL
    for (int j = 0; j < stock.fours(); ++j, to += step) {
      const Four<Lane> wide = stock.four(j);
      Four<T> four;
#pragma unroll
      for (int i = 0; i < 4; ++i) four.at[i] = nearest<T>(static_cast<Widened<T>>(wide.at[i]));
      if constexpr (sizeof(T) < 8) {
        if (is_whole) {
          *reinterpret_cast<BitsOfFour<T>*>(to) = __builtin_bit_cast(BitsOfFour<T>, four);
          continue;
        }
      }
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        if (4 * j + i < share.size) to[i * stride] = four.at[i];
      }
    }
  });
}

// A thread's terms: its values, and if kHasOthers the other number of each.
template <class Lane, bool kHasOthers>
struct OwnTerms {
  static constexpr int kMost = kBytesEach / sizeof(Lane) / (kHasOthers ? 2 : 1);

  LOGADDEXP_INLINE explicit OwnTerms(Share given)
      : share(given), values(share.size, false), others(share.size, kHasOthers) {}

  LOGADDEXP_INLINE void load_from(const Layout& layout) const {
    if (share.size == 0) return;
    load<Lane>(layout, kValue, share, values, -INFINITY);
    if (layout.has_mask) drop(layout, share, values);
    if (kHasOthers && layout.data[kOther] != nullptr) load<Lane>(layout, kOther, share, others, 0);
  }

  // Of stage.value(x, other), NaN aside.
  template <class Stage>
  LOGADDEXP_INLINE Lane largest(const Stage& stage) const {
    Lane result = -INFINITY;
    if constexpr (sizeof(Lane) == 4) {
#pragma unroll 2
      for (int j = 0; j < values.fours(); ++j) {
        const Four<Lane> x = values.four(j);
        const Four<Lane> other = others.four(j);
        for (int i = 0; i < 4; ++i) result = fmaxf(result, stage.value(x.at[i], other.at[i]));
      }
    } else {
      LOGADDEXP_NO_UNROLL
      for (int i = 0; i < values.size(); ++i)
        result = greater(stage.value(values[i], others[i]), result);
    }
    return result;
  }

  Share share;
  Stock<Lane> values;
  Stock<Lane> others;
  bool may_tie = true;  // with the shift. It is the same for the whole warp
};

}  // namespace logaddexp::cuda::rows
