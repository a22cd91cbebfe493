// One vector core's work: its buffers, its range of the output, and the loop over tiles. Queues
// have two buffers and the scalar unit runs ahead, so loads and stores overlap the arithmetic.
#ifndef LOGADDEXP_ARCH32_KERNEL_H
#define LOGADDEXP_ARCH32_KERNEL_H

#include "arithmetic.h"
#include "input.h"
#include "tiles.h"

namespace logaddexp {
namespace ascend {

template <class T>
class Kernel {
 public:
  __aicore__ inline Kernel(AscendC::TPipe& pipe, const TilingData& tiling, GM_ADDR x, GM_ADDR y,
                           GM_ADDR out)
      : tiling_(tiling), x_(tiling, 0, x), y_(tiling, 1, y) {
    out_.SetGlobalBuffer((__gm__ Bits<T>*)out);
    // Buffers lie in the order of these calls. The spacer staggers the banks as Scratch asks. `a`
    // comes first and the other scratch last, so that they are in different 64 KiB regions and a
    // write to one does not collide with a read of another.
    scratch_.a = allocate_floats(pipe, 0);
    x_.allocate(pipe);
    pipe.InitBuffer(spacer_, kSpacerBytes);
    y_.allocate(pipe);
    pipe.InitBuffer(results_, kDoubleBuffered, tiling.capacity * sizeof(T));
    scratch_.b = allocate_floats(pipe, 1);
    scratch_.c = allocate_floats(pipe, 2);
    if constexpr (sizeof(T) == 2) scratch_.sum = allocate_floats(pipe, 3);
  }

  __aicore__ inline void run() {
    const int64_t begin = start_of(AscendC::GetBlockIdx());
    const int64_t end = start_of(AscendC::GetBlockIdx() + 1);
    RowTiles<T> row_tiles(tiling_, begin, end);
    FlatTiles<T> flat_tiles(tiling_, begin, end);
    x_.prepare(scratch_);
    y_.prepare(scratch_);
    Tile tile;
    while (tiling_.by_rows != 0 ? row_tiles.next(tile) : flat_tiles.next(tile)) process(tile);
  }

 private:
  __aicore__ inline Floats allocate_floats(AscendC::TPipe& pipe, uint32_t index) {
    pipe.InitBuffer(scratch_buffers_[index], tiling_.capacity * sizeof(float));
    return scratch_buffers_[index].template Get<float>();
  }

  // The cores share the output's lines as evenly as they can.
  __aicore__ inline int64_t start_of(int64_t core) const {
    constexpr int64_t kLine = kLineBytes / sizeof(T);
    const int64_t lines = (tiling_.size + kLine - 1) / kLine;
    return least(lines * core / AscendC::GetBlockNum() * kLine, tiling_.size);
  }

  __aicore__ inline void process(const Tile& tile) {
    const Patch& patch = tile.patches[kOutput];
    const uint32_t count = (patch.rows - 1) * tile.pitch + patch.columns;
    const Floats x = x_.acquire(tile, scratch_.a, scratch_);
    const Floats y = y_.acquire(tile, scratch_.b, scratch_);
    vector_barrier();

    AscendC::LocalTensor<T> results;
    if constexpr (sizeof(T) == 4) scratch_.sum = results = results_.template AllocTensor<T>();
    order_operands(scratch_, x, y, count);
    x_.release();
    y_.release();
    add_term(scratch_, count);
    if constexpr (sizeof(T) == 2) {
      results = results_.template AllocTensor<T>();
      AscendC::Cast(results, scratch_.sum, AscendC::RoundMode::CAST_RINT, count);
    }
    results_.EnQue(results);
    store(patch);
  }

  __aicore__ inline void store(const Patch& patch) {
    AscendC::LocalTensor<Bits<T>> results = results_.template DeQue<Bits<T>>();
    AscendC::DataCopyPad(out_[patch.offset], results,
                         transfer<T>(patch, stride_of(tiling_, kOutput, 1), false));
    results_.FreeTensor(results);
  }

  const TilingData& tiling_;
  Input<T> x_;
  Input<T> y_;
  AscendC::GlobalTensor<Bits<T>> out_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> results_;
  Buffer spacer_;
  Buffer scratch_buffers_[kScratchBuffers<sizeof(T)>];
  Scratch scratch_;
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_KERNEL_H
