// Expands a broadcast operand within the unified buffer, by vector instructions alone.
#ifndef LOGADDEXP_ARCH32_BROADCAST_H
#define LOGADDEXP_ARCH32_BROADCAST_H

#include "basics.h"

namespace logaddexp {
namespace ascend {

// Fills `rows` rows of `width` floats, `pitch` apart. From one row to the next the source moves on
// by `row_step` blocks, and from one block to the next by `block_step`, which is 0 or 1.
__aicore__ inline void spread(const Floats& to, uint32_t rows, uint32_t width, uint32_t pitch,
                              const Floats& from, uint32_t row_step, uint32_t block_step) {
  AscendC::CopyRepeatParams params;
  params.dstStride = 1;
  params.srcStride = block_step;
  // An instruction repeats either along a row or down the rows. Take the longer way.
  const uint32_t repeats = width / kRepeatFloats;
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
  for (uint32_t column = done; column < width; column += kRepeatFloats) {
    AscendC::Copy(to[column], from[column * block_step],
                  uint64_t{least(kRepeatFloats, width - column)}, rows, params);
  }
}

// A block of copies of each value. Brcb takes them by eights, so the last few blocks may be junk.
template <class T>
__aicore__ inline void fill_blocks(const AscendC::LocalTensor<T>& blocks,
                                   const AscendC::LocalTensor<T>& values, uint32_t count) {
  AscendC::BrcbRepeatParams params;
  params.dstBlkStride = 1;
  params.dstRepStride = kRepeatBytes / kBlockBytes;
  AscendC::Brcb(blocks, values, round_up(count, 8) / 8, params);
  vector_barrier();
}

// Fills `rows` rows of `width` floats, with no padding between them, from a block for each. Every
// eighth row starts alike within its block. So an instruction serves all of those: first whole
// blocks, from the one that they start in, and then the rest, over the next row's start.
__aicore__ inline void spread_unpadded(const Floats& to, uint32_t rows, uint32_t width,
                                       const Floats& blocks) {
  for (uint32_t pass = 0; pass < 2; ++pass) {
    if (pass == 1) vector_barrier();
    for (uint32_t row = 0; row < least(rows, kBlockFloats); ++row) {
      const uint32_t end = (row + 1) * width;
      const uint32_t first = row * width / kBlockFloats * kBlockFloats;
      const uint32_t middle =
          end - (end - first) % (width < kRepeatFloats ? kBlockFloats : kRepeatFloats);
      const uint32_t start = pass == 0 ? first : middle;
      const uint32_t stop = pass == 0 ? middle : end;
      spread(to[start], (rows - row + kBlockFloats - 1) / kBlockFloats, stop - start,
             kBlockFloats * width, blocks[row * kBlockFloats], kBlockFloats, 0);
    }
  }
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
