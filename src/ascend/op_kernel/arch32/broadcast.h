// Expands a broadcast operand within the unified buffer, by vector instructions alone.
#ifndef LOGADDEXP_ARCH32_BROADCAST_H
#define LOGADDEXP_ARCH32_BROADCAST_H

#include "basics.h"

namespace logaddexp {
namespace ascend {

// Fills `rows` rows of `pitch` floats. From one row to the next the source moves on by `row_step`
// blocks, and from one block to the next by `block_step`; each is 0 or 1.
__aicore__ inline void spread(const Floats& to, uint32_t rows, uint32_t pitch, const Floats& from,
                              uint32_t row_step, uint32_t block_step) {
  AscendC::CopyRepeatParams params;
  params.dstStride = 1;
  params.srcStride = block_step;
  // An instruction repeats either along a row or down the rows. Take the longer way.
  const uint32_t repeats = pitch / kRepeatFloats;
  uint32_t done = 0;
  if (repeats > rows) {
    params.dstRepeatSize = kRepeatFloats / kBlockFloats;
    params.srcRepeatSize = kRepeatFloats / kBlockFloats * block_step;
    for (uint32_t row = 0; row < rows; ++row) {
      AscendC::Copy(to[row * pitch], from[row * row_step * kBlockFloats], uint64_t{kRepeatFloats},
                    repeats, params);
    }
    done = repeats * kRepeatFloats;
  }
  params.dstRepeatSize = pitch / kBlockFloats;
  params.srcRepeatSize = row_step;
  for (uint32_t column = done; column < pitch; column += kRepeatFloats) {
    AscendC::Copy(to[column], from[column * block_step],
                  uint64_t{least(kRepeatFloats, pitch - column)}, rows, params);
  }
}

__aicore__ inline void repeat_row(const Floats& to, uint32_t rows, uint32_t pitch,
                                  const Floats& row) {
  spread(to, rows, pitch, row, 0, 1);
}

// `column` holds one value for each row, or a single one, padded to a whole block.
__aicore__ inline void repeat_column(const Floats& to, uint32_t rows, uint32_t pitch,
                                     const Floats& column, uint32_t values, const Floats& blocks) {
  AscendC::BrcbRepeatParams params;
  params.dstBlkStride = 1;
  params.dstRepStride = kRepeatFloats / kBlockFloats;
  AscendC::Brcb(blocks, column, round_up(values, kBlockFloats) / kBlockFloats, params);
  vector_barrier();
  spread(to, rows, pitch, blocks, values == 1 ? 0 : 1, 0);
}

// 0.5, 1.5, 2.5 and so on: a block by seven ever shorter subtractions, and the rest by doubling.
// CreateVecIndex would take a barrier for every 64, and starts on the scalar unit without waiting.
__aicore__ inline void count_up(const Floats& to, int32_t count) {
  constexpr int32_t kBlock = kBlockFloats;
  AscendC::Duplicate(to, 7.5f, kBlock);
  vector_barrier();
  for (int32_t lower = kBlock - 1; lower > 0; --lower) {
    AscendC::Adds(to, to, -1.0f, lower);
    vector_barrier();
  }
  for (int32_t done = kBlock; done < count; done *= 2) {
    AscendC::Adds(to[done], to, static_cast<float>(done), least(done, count - done));
    vector_barrier();
  }
}

// Gather's table for the first `count` elements of a flat tile: byte offsets into an input's
// floats.
//
// With q(axis) = floor(i / elements inside that axis), element i has the index
// q(axis) - extent q(axis + 1), so its offset is a weighted sum of the q. Floats compute that
// exactly: all are small integers, and i + 1/2 keeps each quotient much further from one than its
// error.
__aicore__ inline void make_offsets(const Floats& table, const Floats& quotients, int32_t count,
                                    const TilingData& tiling, uint32_t input) {
  AscendC::Duplicate(table, 0.0f, count);
  int64_t inside = 1;
  int64_t carried = 0;
  for (uint32_t axis = 0; axis < tiling.rank && inside < count; ++axis) {
    const int64_t stride = stride_of(tiling, input, axis);
    if (stride != carried) {
      count_up(quotients, count);
      AscendC::Muls(quotients, quotients, 1.0f / static_cast<float>(static_cast<int32_t>(inside)),
                    count);
      vector_barrier();
      AscendC::Cast(quotients, quotients, AscendC::RoundMode::CAST_FLOOR, count);
      vector_barrier();
      AscendC::Axpy(table, quotients,
                    static_cast<float>(static_cast<int32_t>(4 * (stride - carried))), count);
      vector_barrier();
    }
    carried = stride * tiling.extents[axis];
    inside *= tiling.extents[axis];
  }
  vector_barrier();
  AscendC::Cast(table.ReinterpretCast<int32_t>(), table, AscendC::RoundMode::CAST_RINT, count);
  vector_barrier();
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_BROADCAST_H
