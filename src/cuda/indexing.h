// From an element's number to its offset in each operand, with no division on the device.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "core/loops.h"
#include "math/scalar.h"

namespace logaddexp::cuda {

// Division by a multiplication and a shift (Granlund and Montgomery). With N bits and
// s = ceil(log2 d), m = floor(2^N (2^s - d) / d) + 1 gives n / d = (n + (m n >> N)) >> s, and the
// sum cannot overflow because n is not negative.
template <class Index>
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(int64_t divisor)
      : value_(static_cast<Index>(divisor)),
        shift_(std::bit_width(static_cast<uint64_t>(divisor - 1))),
        multiplier_(
            static_cast<Unsigned>((((Wide{1} << shift_) - divisor) << kBits) / divisor + 1)) {}

  LOGADDEXP_INLINE Index value() const { return value_; }

  LOGADDEXP_INLINE Index quotient(Index dividend) const {
    const auto n = static_cast<Unsigned>(dividend);
    return static_cast<Index>((n + static_cast<Unsigned>(Wide{n} * multiplier_ >> kBits)) >>
                              shift_);
  }

 private:
  static constexpr int kBits = 8 * sizeof(Index);
  using Unsigned = std::make_unsigned_t<Index>;
  __extension__ using Wide = std::conditional_t<kBits == 32, uint64_t, unsigned __int128>;

  Index value_;
  uint32_t shift_;
  Unsigned multiplier_;
};

template <class Index, size_t kOperands>
struct Place {
  Index offset[kOperands];
  Index left_in_row;  // elements from here to the end of the innermost axis
};

template <class Index, size_t kOperands>
struct Axes {
  // Each at least doubles the elements. 40 is what a kernel's parameters have room for.
  static constexpr size_t kMost = sizeof(Index) == 4 ? 32 : 40;

  // Innermost first.
  void append(const core::Axis& axis) {
    if (rank == kMost) throw ArgumentError("the tensors are too large for one CUDA launch");
    extent[rank] = Divisor<Index>(axis.extent);
    for (size_t i = 0; i < kOperands; ++i) stride[rank][i] = static_cast<Index>(axis.stride[i]);
    ++rank;
  }

  // Of element `number` in the axes from `first` up to `end`. Needs at least one.
  LOGADDEXP_INLINE Place<Index, kOperands> locate(Index number, uint32_t first,
                                                  uint32_t end) const {
    Place<Index, kOperands> place{{}, extent[first].value()};
    // There are seldom more than two.
    LOGADDEXP_NO_UNROLL
    for (uint32_t axis = first; axis < end; ++axis) {
      const Index outer = axis + 1 == end ? 0 : extent[axis].quotient(number);
      const Index index = number - outer * extent[axis].value();
      if (axis == first) place.left_in_row -= index;
      for (size_t i = 0; i < kOperands; ++i) place.offset[i] += index * stride[axis][i];
      number = outer;
    }
    return place;
  }

  LOGADDEXP_INLINE Place<Index, kOperands> locate(Index number) const {
    return locate(number, 0, rank);
  }

  // Likewise, for one operand.
  LOGADDEXP_INLINE Index offset_of(size_t operand, Index number, uint32_t first,
                                   uint32_t end) const {
    Index offset = 0;
    LOGADDEXP_NO_UNROLL
    for (; first + 1 < end; ++first) {
      const Index outer = extent[first].quotient(number);
      offset += (number - outer * extent[first].value()) * stride[first][operand];
      number = outer;
    }
    return offset + number * stride[first][operand];
  }

  uint32_t rank = 0;
  Divisor<Index> extent[kMost];
  Index stride[kMost][kOperands];
};

// Whether every number and offset does, with room for the threads beyond the last element.
inline bool fits_32_bits(const core::Loops& loops) {
  constexpr int64_t kLimit = INT32_MAX - (int64_t{1} << 24);
  for (size_t i = 0; i < loops.operands; ++i) {
    int64_t reach = 0;
    for (size_t axis = 0; axis < loops.rank; ++axis) {
      reach += (loops.axes[axis].extent - 1) * std::abs(loops.axes[axis].stride[i]);
    }
    if (reach > kLimit) return false;
  }
  return loops.size <= kLimit;
}

}  // namespace logaddexp::cuda
