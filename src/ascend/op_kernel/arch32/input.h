// One input: loads its patch of a tile, and presents it as floats in the tile's layout.
#ifndef LOGADDEXP_ARCH32_INPUT_H
#define LOGADDEXP_ARCH32_INPUT_H

#include "arithmetic.h"
#include "broadcast.h"
#include "tiles.h"

namespace logaddexp {
namespace ascend {

template <class T>
class Input {
 public:
  __aicore__ inline Input(const TilingData& tiling, uint32_t index, GM_ADDR address)
      : tiling_(tiling), index_(index) {
    global_.SetGlobalBuffer((__gm__ Bits<T>*)address);
  }

  __aicore__ inline void allocate(AscendC::TPipe& pipe) {
    const uint32_t bytes = tiling_.capacity * sizeof(float);
    pipe.InitBuffer(queue_, tiling_.load_buffers[index_], tiling_.load_bytes[index_]);
    if (has_values()) pipe.InitBuffer(values_, bytes);
    if (keeps_offsets()) pipe.InitBuffer(offsets_, bytes);
  }

  __aicore__ inline void prepare(const Scratch& scratch) {
    if (!keeps_offsets()) return;
    make_offsets(offsets_.Get<float>(), scratch.c, tiling_.capacity, tiling_, index_);
  }

  // Starts the load that acquire() will wait for.
  __aicore__ inline void fetch(const Tile& tile) {
    is_fetched_ = !has_values() || !is_kept(tile);
    if (!is_fetched_) return;
    kept_ = tile;
    load(tile.patches[index_]);
  }

  // The result is valid after a vector barrier, and until release(). It may be `spare`.
  __aicore__ inline Floats acquire(const Tile& tile, const Floats& spare, const Scratch& scratch) {
    const Floats values = has_values() ? values_.Get<float>() : spare;
    if (!is_fetched_) return values;
    loaded_ = queue_.template DeQue<Bits<T>>();
    is_loaded_ = true;
    const Patch& patch = tile.patches[index_];
    const Patch& whole = tile.patches[kOutput];
    uint32_t count = whole.rows * tile.pitch;
    if (patch.rows == whole.rows && patch.columns == whole.columns) {
      const Floats floats = widen(values, count);
      if (sizeof(T) == 4 && tiling_.load_buffers[index_] == kDoubleBuffered) return floats;
      if (sizeof(T) == 4) AscendC::Muls(values, floats, 1.0f, count);
    } else {
      if (tiling_.by_rows == 0) count = whole.columns;
      expand(values, tile, scratch);
      vector_barrier();  // the other input may want the scratch buffers next
    }
    release();
    if (tiling_.clamped_input == index_) {
      vector_barrier();
      clamp_to_finite(values, count);
    }
    return values;
  }

  __aicore__ inline void release() {
    if (is_loaded_) queue_.FreeTensor(loaded_);
    is_loaded_ = false;
  }

 private:
  __aicore__ inline bool is_column() const { return stride_of(tiling_, index_, 0) == 0; }
  __aicore__ inline bool has_values() const { return tiling_.has_values[index_] != 0; }
  __aicore__ inline bool keeps_offsets() const { return tiling_.keeps_offsets[index_] != 0; }

  // A smaller tile that starts at the same element is a part of the one expanded before.
  __aicore__ inline bool is_kept(const Tile& tile) const {
    const Patch& wanted = tile.patches[kOutput];
    const Patch& held = kept_.patches[kOutput];
    return tile.patches[index_].offset == kept_.patches[index_].offset &&
           wanted.rows <= held.rows && wanted.columns <= held.columns &&
           (wanted.rows == 1 || tile.pitch == kept_.pitch);
  }

  // Rows are padded with zeros to whole blocks, so that no instruction reads undefined bytes.
  __aicore__ inline void load(Patch patch) {
    if (tiling_.by_rows != 0 && is_column()) {
      patch.columns = patch.rows;  // a column is consecutive in memory
      patch.rows = 1;
    }
    AscendC::DataCopyPadExtParams<Bits<T>> padding;
    padding.isPad = true;
    padding.leftPadding = 0;
    padding.rightPadding = padded<T>(patch.columns) - patch.columns;
    padding.paddingValue = 0;
    const AscendC::LocalTensor<Bits<T>> buffer = queue_.template AllocTensor<Bits<T>>();
    AscendC::DataCopyPad(buffer, global_[patch.offset],
                         transfer<T>(patch, stride_of(tiling_, index_, 1), true), padding);
    queue_.EnQue(buffer);
  }

  // What was loaded, as floats: in place for float32, otherwise in `spare`.
  __aicore__ inline Floats widen(const Floats& spare, uint32_t count) {
    if constexpr (sizeof(T) == 4) {
      return loaded_.template ReinterpretCast<float>();
    } else {
      AscendC::Cast(spare, loaded_.template ReinterpretCast<T>(), AscendC::RoundMode::CAST_NONE,
                    count);
      return spare;
    }
  }

  __aicore__ inline void expand(const Floats& values, const Tile& tile, const Scratch& scratch) {
    if (tiling_.by_rows == 0 && tiling_.spreads[index_] == 0) return gather(values, tile, scratch);
    const Patch& whole = tile.patches[kOutput];
    const uint32_t count = tile.patches[index_].rows * tile.patches[index_].columns;
    const Floats source = widen(scratch.c, padded<T>(count));
    vector_barrier();
    if (!is_column()) return spread(values, whole.rows, tile.pitch, tile.pitch, source, 0, 1);
    const Floats blocks = scratch.c[padded<T>(count)];
    fill_blocks(blocks, source, count);
    if (tiling_.by_rows == 0) return spread_unpadded(values, count, whole.columns / count, blocks);
    spread(values, whole.rows, tile.pitch, tile.pitch, blocks, count == 1 ? 0 : 1, 0);
  }

  __aicore__ inline void gather(const Floats& values, const Tile& tile, const Scratch& scratch) {
    const uint32_t count = tile.patches[kOutput].columns;
    const Floats table = keeps_offsets() ? offsets_.Get<float>() : scratch.c;
    if (!keeps_offsets()) make_offsets(table, values, count, tiling_, index_);
    vector_barrier();  // the last tile's results are being read from scratch.sum
    const Floats source = widen(scratch.sum, tile.patches[index_].columns);
    vector_barrier();
    AscendC::Gather(values, source, table.ReinterpretCast<uint32_t>(), 0, count);
  }

  const TilingData& tiling_;
  uint32_t index_;
  AscendC::GlobalTensor<Bits<T>> global_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> queue_;
  AscendC::LocalTensor<Bits<T>> loaded_;
  bool is_fetched_ = false;
  bool is_loaded_ = false;
  Buffer values_;
  Buffer offsets_;
  Tile kept_ = {};
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_INPUT_H
