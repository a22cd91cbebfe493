// What becomes of the results that the first stage doubts. A tile has a few dozen, too few to pay
// for the second stage's hundred instructions. So their estimates are stored with the rest, while
// they wait in a queue. The few that prove wrong are stored again one by one, which the scalar unit
// does during the next tile's arithmetic. A tile with many doubts is first settled in place.
#ifndef LOGADDEXP_ARCH32_DOUBTS_H
#define LOGADDEXP_ARCH32_DOUBTS_H

#include "broadcast.h"
#include "settle.h"
#include "tiles.h"

namespace logaddexp {
namespace ascend {

template <class T, Base kBase>
class Doubts {
 public:
  __aicore__ inline Doubts(const TilingData& tiling, const AscendC::GlobalTensor<Bits<T>>& out,
                           const Scratch& scratch)
      : tiling_(tiling), out_(out), scratch_(scratch) {}

  __aicore__ inline void allocate(AscendC::TPipe& pipe) {
    offsets_ =
        allocate_tensor<int16_t>(pipe, buffers_[0], round_up(tiling_.capacity, kLineBytes / 2));
    queue_ = allocate_tensor<float>(pipe, buffers_[1], kQueueArrays * kQueueLength);
    masks_ = allocate_tensor<uint8_t>(pipe, buffers_[2], kMaskBytes);
    table_ = allocate_tensor<float>(pipe, buffers_[3], kLogTableBytes / sizeof(float));
  }

  // At worst each element is a row of its own, padded to a block.
  __aicore__ inline void prepare() {
    const Steps steps{
        static_cast<int32_t>(least<int64_t>(tiling_.capacity, tiling_.size * padded<T>(1)))};
    count_up(scratch_.a, steps.count);
    steps.add(scratch_.a, scratch_.a, -0.5f);
    steps.mul(scratch_.a, scratch_.a, 4.0f);
    steps.cast(offsets_, scratch_.a);
  }

  // For the first stage to fill.
  __aicore__ inline const Mask& mask() const { return masks_; }

  // Counts the doubts that the first stage has marked.
  __aicore__ inline void open_tile(const Batch& tile) {
    write_changes();
    if (used_ != 0) fill_table();  // while the vector unit is busy with the tile
    left_ = pack_doubts(tile);
  }

  // Whether flushing the queue would spare this tile from being settled whole.
  __aicore__ inline bool lacks_room() const { return left_ <= crowd_ && left_ > room(); }

  __aicore__ inline Batch open_queue() {
    const Steps steps{used_};
    vector_barrier();
    steps.meanwhile().mul(queued(kEstimates), queued(kResults), 1.0f);
    steps.compare(queue_mask(), queued(kPlaces), AscendC::CMPMODE::GE, 0.0f);
    left_ = used_;
    return {queued(kXs), queued(kYs), queued(kResults), queue_mask(), used_};
  }

  // Runs the stages until the doubts of a tile fit in the queue, or the queue has none. The third
  // stage leaves none.
  __aicore__ inline void settle(const Batch& batch, bool is_queue) {
    const int32_t most_left = is_queue ? 0 : room();
    for (Stage stage = Stage::second;; stage = Stage::third) {
      if (left_ <= (stage == Stage::second ? least(most_left, crowd_) : most_left)) return;
      if (stage == Stage::third) crowd_ = kQueueLength / 4;
      fill_table();
      const int32_t most = Settler<T, kBase>::most_pairs(stage);
      for (int32_t done = 0; done < batch.count; done += most) {
        const Batch part = batch.part(done, most);
        if (pack_doubts(part) == 0) continue;
        Settler<T, kBase>(stage, part, scratch_, spare_mask()).run(table_);
      }
      left_ = pack_doubts(batch);
    }
  }

  // What settle() has left of a tile's doubts. They start on a block, and the gap before them has
  // negative places. Needs a barrier next.
  __aicore__ inline void enqueue(const Tile& tile, const Batch& batch) {
    if (left_ == 0) return;
    if (used_ == 0) Steps{kQueueArrays * kQueueLength, false}.fill(queue_, -1.0f);
    const Steps steps{left_};
    const Steps meanwhile = steps.meanwhile();
    steps.cast(scratch_.b, packed_offsets());
    meanwhile.add(queued(kPlaces)[used_], scratch_.b, static_cast<float>(tile_count_ * kTileBytes));
    steps.cast(scratch_.a.ReinterpretCast<int32_t>(), scratch_.b);
    const AscendC::LocalTensor<uint32_t> offsets = scratch_.a.ReinterpretCast<uint32_t>();
    meanwhile.gather(queued(kXs)[used_], batch.x, offsets);
    meanwhile.gather(queued(kYs)[used_], batch.y, offsets);
    meanwhile.gather(queued(kResults)[used_], batch.results, offsets);
    used_ += static_cast<int32_t>(round_up(left_, kBlockFloats));
    tiles_[tile_count_++] = {tile.patches[kOutput].offset, tile.patches[kOutput].columns,
                             tile.pitch};
  }

  // Whether the next tile's doubts might not fit, if they are like the last one's or a few more.
  __aicore__ inline bool should_flush(bool is_last) const {
    const bool is_full = tile_count_ == kMostTiles || left_ + left_ / 4 + 64 > room();
    return used_ != 0 && (is_last || is_full);
  }

  // Empties the queue, and leaves the places and values of the changes in its last two arrays.
  __aicore__ inline void find_changes() {
    const Steps steps{used_};
    const Floats rounded = scratch_.a[kQueueLength];
    Floats before = queued(kEstimates);
    Floats after = queued(kResults);
    if constexpr (sizeof(T) == 2) {
      // Compared as integers, for the sign of a zero.
      steps.meanwhile().cast(scratch_.b.ReinterpretCast<T>(), before);
      steps.cast(rounded.ReinterpretCast<T>(), after);
      steps.meanwhile().cast(before, scratch_.b.ReinterpretCast<int16_t>());
      steps.cast(after, rounded.ReinterpretCast<int16_t>());
    }
    steps.compare(spare_mask(), before, AscendC::CMPMODE::NE, after);
    changes_ = steps.pack(scratch_.a, queued(kPlaces), spare_mask());
    used_ = tile_count_ = 0;
    if (changes_ == 0) return;
    Steps{changes_, false}.mul(queued(kPlaces), scratch_.a, 1.0f);
    steps.pack(changed_values(),
               (sizeof(T) == 2 ? rounded : after).template ReinterpretCast<Bits<T>>(),
               spare_mask());
    spread_changes(0);
    synchronise<AscendC::HardEvent::V_S>();
  }

  // Stores what find_changes() found. The next tile begins with this, and so must the kernel's end.
  __aicore__ inline void write_changes() {
    const AscendC::LocalTensor<Bits<T>> blocks = queue_.ReinterpretCast<Bits<T>>();
    for (int32_t done = 0; done < changes_; done += kMostBlocks) {
      if (done != 0) spread_changes(done);
      AscendC::PipeBarrier<PIPE_MTE3>();
      for (int32_t n = 0; n < least(kMostBlocks, changes_ - done); ++n) {
        const auto place = static_cast<int32_t>(queued(kPlaces).GetValue(done + n));
        const StoredTile& tile = tiles_[place / kTileBytes];
        const uint32_t row = place % kTileBytes / 4 / tile.pitch;
        const uint32_t column = place % kTileBytes / 4 % tile.pitch;
        if (column >= tile.columns) continue;  // a row's padding
        AscendC::DataCopyPad(out_[tile.offset + row * stride_of(tiling_, kOutput, 1) + column],
                             blocks[n * (kBlockBytes / sizeof(T))],
                             transfer<T>({0, 1, 1}, 0, false));
      }
      synchronise<AscendC::HardEvent::S_V>();
      synchronise<AscendC::HardEvent::MTE3_V>();
    }
    changes_ = 0;
  }

 private:
  enum Array : int32_t { kXs, kYs, kResults, kEstimates, kPlaces };

  // A place is the tile's number times this, plus the offset of a float within it.
  static constexpr int32_t kTileBytes = kMostAccurateCapacity * sizeof(float);
  static constexpr int32_t kMostTiles = 32;

  // A transfer starts on a block, so each change gets one, in the first three arrays.
  static constexpr int32_t kMostBlocks = 3 * kQueueLength / kBlockFloats;

  struct StoredTile {
    int64_t offset;
    uint32_t columns;
    uint32_t pitch;
  };

  __aicore__ inline int32_t room() const { return kQueueLength - used_; }
  __aicore__ inline Floats queued(Array array) const { return queue_[array * kQueueLength]; }
  __aicore__ inline Mask queue_mask() const { return masks_[kMostAccurateCapacity / 8]; }
  __aicore__ inline Mask spare_mask() const { return queue_mask()[kQueueLength / 8]; }

  __aicore__ inline AscendC::LocalTensor<int16_t> packed_offsets() const {
    return scratch_.a.ReinterpretCast<int16_t>();
  }

  __aicore__ inline int32_t pack_doubts(const Batch& batch) const {
    return Steps{batch.count}.pack(packed_offsets(), offsets_, batch.doubts);
  }

  __aicore__ inline void fill_table() {
    if (!has_table_) fill_log_table<kBase>(table_);
    has_table_ = true;
  }

  __aicore__ inline AscendC::LocalTensor<Bits<T>> changed_values() const {
    return queued(kEstimates).template ReinterpretCast<Bits<T>>();
  }

  __aicore__ inline void spread_changes(int32_t first) const {
    fill_blocks(queue_.ReinterpretCast<Bits<T>>(), changed_values()[first],
                least(kMostBlocks, changes_ - first));
    synchronise<AscendC::HardEvent::V_MTE3>();
  }

  const TilingData& tiling_;
  const AscendC::GlobalTensor<Bits<T>>& out_;
  const Scratch& scratch_;
  Buffer buffers_[4];
  AscendC::LocalTensor<int16_t> offsets_;  // 0, 4, 8 and so on
  Floats queue_;
  Mask masks_;  // a tile's, the queue's, and a spare one
  Floats table_;
  bool has_table_ = false;
  // With more doubts than this, the second stage takes a tile whole. It is halved once the data has
  // needed the third stage, whose cost on a queue does not depend on how many there need it.
  int32_t crowd_ = kQueueLength / 2;
  int32_t left_ = 0;  // doubts in the open batch; a tile's offsets are packed
  int32_t used_ = 0;
  int32_t changes_ = 0;  // that write_changes() has yet to write
  int32_t tile_count_ = 0;
  StoredTile tiles_[kMostTiles];
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_DOUBTS_H
