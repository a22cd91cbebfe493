// One vector core's work: its buffers, its range of the output, and the loop over tiles. The next
// tile is loaded, and the last one stored, during the arithmetic.
#ifndef LOGADDEXP_ARCH32_KERNEL_H
#define LOGADDEXP_ARCH32_KERNEL_H

#include "arithmetic.h"
#include "doubts.h"
#include "first_stage.h"
#include "input.h"
#include "tiles.h"

namespace logaddexp {
namespace ascend {

template <class T, Base kBase, Mode kMode>
class Kernel {
 public:
  __aicore__ inline Kernel(AscendC::TPipe& pipe, const TilingData& tiling, GM_ADDR x, GM_ADDR y,
                           GM_ADDR out)
      : tiling_(tiling), x_(tiling, 0, x), y_(tiling, 1, y), doubts_(tiling, out_, scratch_) {
    out_.SetGlobalBuffer((__gm__ Bits<T>*)out);
    // Buffers lie in the order of these calls. The spacer staggers the banks as Scratch asks. `a`
    // comes first, and the other scratch and a 16-bit y late, so that they are in different 64 KiB
    // regions and a write to one does not collide with a read of another. Workspace needs `b` last.
    scratch_.a = allocate_tensor<float>(pipe, scratch_buffers_[0], tiling.workspace_floats);
    x_.allocate(pipe);
    if constexpr (kIsAccurate) doubts_.allocate(pipe);
    pipe.InitBuffer(spacer_, kSpacerBytes);
    if constexpr (sizeof(T) == 4) y_.allocate(pipe);
    pipe.InitBuffer(results_, tiling.result_buffers, tiling.capacity * sizeof(T));
    if constexpr (sizeof(T) == 2) y_.allocate(pipe);
    if constexpr (sizeof(T) == 2) scratch_.sum = allocate_floats(pipe, 1);
    if constexpr (kHasThirdScratch<kBase, kMode>) scratch_.c = allocate_floats(pipe, 2);
    scratch_.b = allocate_tensor<float>(pipe, scratch_buffers_[3], tiling.workspace_floats);
    if constexpr (!kHasThirdScratch<kBase, kMode>) scratch_.c = scratch_.b;
  }

  __aicore__ inline void run() {
    const int64_t begin = start_of(AscendC::GetBlockIdx());
    const int64_t end = start_of(AscendC::GetBlockIdx() + 1);
    Tiles<T> tiles(tiling_, begin, end);
    Tile next;
    bool has_next = fetch(tiles, next);
    x_.prepare(scratch_);
    y_.prepare(scratch_);
    if constexpr (kIsAccurate) doubts_.prepare();
    while (has_next) {
      const Tile tile = next;
      if constexpr (kIsAccurate) vector_barrier();  // the last tile's doubts are being gathered
      const Floats x = x_.acquire(tile, scratch_.a, scratch_);
      const Floats y = y_.acquire(tile, scratch_.b, scratch_);
      vector_barrier();
      has_next = fetch(tiles, next);
      estimate(x, y, count_of(tile));
      if constexpr (kIsAccurate) {
        settle_and_store(tile, x, y, !has_next);
      } else {
        store(tile);
      }
    }
    if constexpr (kIsAccurate) doubts_.write_changes();
  }

 private:
  static constexpr bool kIsAccurate = kMode == Mode::accurate;

  __aicore__ inline Floats allocate_floats(AscendC::TPipe& pipe, uint32_t index) {
    return allocate_tensor<float>(pipe, scratch_buffers_[index], tiling_.capacity);
  }

  // The cores share the output's lines as evenly as they can.
  __aicore__ inline int64_t start_of(int64_t core) const {
    constexpr int64_t kLine = kLineBytes / sizeof(T);
    const int64_t lines = (tiling_.size + kLine - 1) / kLine;
    return least(lines * core / AscendC::GetBlockNum() * kLine, tiling_.size);
  }

  __aicore__ inline bool fetch(Tiles<T>& tiles, Tile& tile) {
    if (!tiles.next(tile)) return false;
    x_.fetch(tile);
    y_.fetch(tile);
    return true;
  }

  __aicore__ inline void release_inputs() {
    x_.release();
    y_.release();
  }

  __aicore__ static inline int32_t count_of(const Tile& tile) {
    const Patch& patch = tile.patches[kOutput];
    return static_cast<int32_t>((patch.rows - 1) * tile.pitch + patch.columns);
  }

  // The first stage. Leaves its results in scratch.sum.
  __aicore__ inline void estimate(const Floats& x, const Floats& y, int32_t count) {
    if constexpr (sizeof(T) == 4) scratch_.sum = result_ = results_.template AllocTensor<T>();
    const Ordered operands =
        order_operands<kMode>(scratch_, x, y, tiling_.clamped_input < kInputs, count);
    if constexpr (!kIsAccurate) release_inputs();
    raise_to_gap<kBase>(scratch_, operands, count);
    if constexpr (!kIsAccurate) {
      reduce_for_atanh(scratch_, 2.0f, count);
      add_term<kBase, kMode>(scratch_, count);
    } else if constexpr (sizeof(T) == 4) {
      estimate_float32<kBase>(scratch_, x, y, doubts_.mask(), count);
    } else {
      estimate_16_bits<kBase>(scratch_, count);
    }
    // As late as can be, since it waits for the last tile's store.
    if constexpr (sizeof(T) == 2) result_ = results_.template AllocTensor<T>();
    if constexpr (sizeof(T) == 2 && kIsAccurate) {
      mark_16_bits<kBase>(scratch_, result_, doubts_.mask(), count);
    }
  }

  // The queue is flushed before the tile if it has to be, or after it if the next tile might need
  // the room. The loop gives the later stages a single call, since the compiler inlines them at
  // each.
  __aicore__ inline void settle_and_store(const Tile& tile, const Floats& x, const Floats& y,
                                          bool is_last) {
    const Batch whole{x, y, scratch_.sum, doubts_.mask(), count_of(tile)};
    bool is_stored = false;
    do {
      if (!is_stored) doubts_.open_tile(whole);
      const bool is_queue = is_stored || doubts_.lacks_room();
      doubts_.settle(is_queue ? doubts_.open_queue() : whole, is_queue);
      if (is_queue) {
        doubts_.find_changes();
      } else {
        doubts_.enqueue(tile, whole);
        release_inputs();
        store(tile);
        is_stored = true;
      }
    } while (!is_stored || doubts_.should_flush(is_last));
  }

  __aicore__ inline void store(const Tile& tile) {
    if constexpr (sizeof(T) == 2) {
      AscendC::Cast(result_, scratch_.sum, AscendC::RoundMode::CAST_RINT, count_of(tile));
    }
    results_.EnQue(result_);
    const Patch& patch = tile.patches[kOutput];
    AscendC::LocalTensor<Bits<T>> bits = results_.template DeQue<Bits<T>>();
    AscendC::DataCopyPad(out_[patch.offset], bits,
                         transfer<T>(patch, stride_of(tiling_, kOutput, 1), false));
    results_.FreeTensor(bits);
  }

  const TilingData& tiling_;
  Input<T> x_;
  Input<T> y_;
  AscendC::GlobalTensor<Bits<T>> out_;
  Doubts<T, kBase> doubts_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> results_;
  AscendC::LocalTensor<T> result_;  // the current tile's, from that queue
  Buffer spacer_;
  Buffer scratch_buffers_[4];
  Scratch scratch_;
};

template <class T, Base kBase, Mode kMode>
__aicore__ inline void run_kernel(const TilingData& tiling, GM_ADDR x, GM_ADDR y, GM_ADDR out) {
  AscendC::TPipe pipe;
  Kernel<T, kBase, kMode>(pipe, tiling, x, y, out).run();
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_KERNEL_H
