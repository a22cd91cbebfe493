// What becomes of the results that the first stage doubts. A tile has a few dozen, too few to pay
// for the second stage's hundred instructions. So their estimates are stored with the rest, while
// they wait in a queue. The few that prove wrong are written again one by one, which the scalar
// unit does during the next tile's arithmetic. A tile whose doubts do not fit goes through the
// second stage whole, before it is stored.
#ifndef LOGADDEXP_ARCH32_DOUBTS_H
#define LOGADDEXP_ARCH32_DOUBTS_H

#include "broadcast.h"
#include "second_stage.h"
#include "third_stage.h"
#include "tiles.h"

namespace logaddexp {
namespace ascend {

template <class T, Base kBase>
class Doubts {
 public:
  __aicore__ inline Doubts(const TilingData& tiling, const AscendC::GlobalTensor<Bits<T>>& out)
      : tiling_(tiling), out_(out), length_(static_cast<int32_t>(tiling.queue_length)) {}

  __aicore__ inline void allocate(AscendC::TPipe& pipe) {
    offsets_ =
        allocate_tensor<int16_t>(pipe, buffers_[0], round_up(tiling_.capacity, kLineBytes / 2));
    queue_ = allocate_tensor<float>(pipe, buffers_[1], kQueueArrays * length_);
    mask_ = allocate_tensor<uint8_t>(pipe, buffers_[2], kMaskBytes);
    marks_ = mask_[kMostAccurateCapacity / 8];
    table_ = allocate_tensor<float>(pipe, buffers_[3], kLogTableBytes / sizeof(float));
  }

  // At worst each element is a row of its own, padded to a block.
  __aicore__ inline void prepare(const Scratch& scratch) {
    const Steps steps{
        static_cast<int32_t>(least<int64_t>(tiling_.capacity, tiling_.size * padded<T>(1)))};
    count_up(scratch.a, steps.count);
    steps.add(scratch.a, scratch.a, -0.5f);
    steps.mul(scratch.a, scratch.a, 4.0f);
    steps.cast(offsets_, scratch.a);
  }

  // For the first stage to fill.
  __aicore__ inline const Mask& mask() const { return mask_; }

  // Takes the marked elements of a tile, whose estimates are in scratch.sum. Needs a barrier next.
  __aicore__ inline void take(const Tile& tile, const Floats& x, const Floats& y,
                              const Scratch& scratch, int32_t count) {
    write_changes();
    const AscendC::LocalTensor<int16_t> packed = scratch.a.ReinterpretCast<int16_t>();
    latest_ = Steps{count}.pack(packed, offsets_, mask_);
    if (latest_ == 0) return;
    if (latest_ > length_) return settle_in_place(x, y, scratch, count);
    if (latest_ > length_ - used_) {
      flush(scratch);
      write_changes();
      Steps{count}.pack(packed, offsets_, mask_);
    }

    if (used_ == 0) clear();
    const Steps steps{latest_};
    steps.cast(scratch.b, packed);
    const Steps meanwhile = steps.meanwhile();
    meanwhile.add(queued(kPlaces)[used_], scratch.b, static_cast<float>(tile_count_ * kTileBytes));
    steps.cast(scratch.a.ReinterpretCast<int32_t>(), scratch.b);
    const AscendC::LocalTensor<uint32_t> offsets = scratch.a.ReinterpretCast<uint32_t>();
    meanwhile.gather(queued(kXs)[used_], x, offsets);
    meanwhile.gather(queued(kYs)[used_], y, offsets);
    meanwhile.gather(queued(kEstimates)[used_], scratch.sum, offsets);
    used_ += static_cast<int32_t>(round_up(latest_, kBlockFloats));
    tiles_[tile_count_++] = {tile.patches[kOutput].offset, tile.patches[kOutput].columns,
                             tile.pitch};
  }

  // Whether the next tile, if it is like the last, might not fit.
  __aicore__ inline bool should_flush() const {
    return tile_count_ == kMostTiles || latest_ + latest_ / 2 + 16 > length_ - used_;
  }

  // After the store of every tile in the queue has been issued.
  __aicore__ inline void flush(const Scratch& scratch) {
    if (used_ == 0) return;
    vector_barrier();
    const Steps steps{used_};
    const Floats results = settle(queued(kXs), queued(kYs), queued(kEstimates), scratch, used_);
    mark_changes(results, scratch);
    const Floats places = scratch.a;
    const Floats values = scratch.a[2 * length_];
    const int32_t count = steps.pack(places, queued(kPlaces), marks_);
    if (count != 0) steps.pack(values, results, marks_);
    for (int32_t done = 0; done < count; done += length_ / 4) {
      write_changes();
      stage(places[done], values[done], least(length_ / 4, count - done), scratch);
    }
    used_ = tile_count_ = 0;
  }

  // Stores what flush() has staged. take() begins with this, and so must the end of the kernel.
  __aicore__ inline void write_changes() {
    if (staged_ == 0) return;
    const AscendC::LocalTensor<Bits<T>> blocks = queue_.ReinterpretCast<Bits<T>>();
    AscendC::PipeBarrier<PIPE_MTE3>();
    for (int32_t n = 0; n < staged_; ++n) {
      const auto place = static_cast<int32_t>(queued(kPlaces).GetValue(n));
      const StoredTile& tile = tiles_[place / kTileBytes];
      const uint32_t row = place % kTileBytes / 4 / tile.pitch;
      const uint32_t column = place % kTileBytes / 4 % tile.pitch;
      if (column >= tile.columns) continue;  // a row's padding
      AscendC::DataCopyPad(out_[tile.offset + row * stride_of(tiling_, kOutput, 1) + column],
                           blocks[n * (kBlockBytes / sizeof(T))], transfer<T>({0, 1, 1}, 0, false));
    }
    synchronise<AscendC::HardEvent::S_V>();
    synchronise<AscendC::HardEvent::MTE3_V>();
    staged_ = 0;
  }

 private:
  enum Array : int32_t { kXs, kYs, kEstimates, kPlaces };

  // A place is the tile's number times this, plus the offset of a float within it.
  static constexpr int32_t kTileBytes = kMostAccurateCapacity * sizeof(float);
  static constexpr int32_t kMostTiles = 32;

  struct StoredTile {
    int64_t offset;
    uint32_t columns;
    uint32_t pitch;
  };

  __aicore__ inline Floats queued(Array array) const { return queue_[array * length_]; }

  // Each tile's doubts start on a block. The gaps hold a pair that no stage changes.
  __aicore__ inline void clear() {
    Steps{static_cast<int32_t>(kQueueArrays) * length_}.fill(queue_, 8.0f * kReach);
  }

  __aicore__ inline void settle_in_place(const Floats& x, const Floats& y, const Scratch& scratch,
                                         int32_t count) {
    for (int32_t done = 0; done < count; done += length_) {
      const Steps steps{least(length_, count - done)};
      const Floats estimates = scratch.sum[done];
      steps.mul(estimates, settle(x[done], y[done], estimates, scratch, steps.count), 1.0f);
    }
  }

  // The second and third stages, on up to length_ pairs. The results are at the start of scratch.b.
  __aicore__ inline Floats settle(const Floats& x, const Floats& y, const Floats& estimates,
                                  const Scratch& scratch, int32_t count) {
    if (!has_table_) fill_log_table(table_);
    has_table_ = true;
    NewtonStep<kBase> step(scratch, 2 * length_, table_, count);
    step.run(x, y, estimates);
    const Floats results = sizeof(T) == 4 ? correct_float32(step, estimates, marks_, count)
                                          : correct_16_bits(step, estimates, marks_, count);
    const AscendC::LocalTensor<int16_t> packed = scratch.a.ReinterpretCast<int16_t>();
    const int32_t undecided = Steps{count}.pack(packed, offsets_, marks_);
    if (undecided == 0) return results;

    synchronise<AscendC::HardEvent::V_S>();
    const AscendC::LocalTensor<uint32_t> bits = results.ReinterpretCast<uint32_t>();
    for (int32_t n = 0; n < undecided; ++n) {
      const uint32_t i = packed.GetValue(n) / 4;
      const uint32_t a = x.ReinterpretCast<uint32_t>().GetValue(i);
      const uint32_t b = y.ReinterpretCast<uint32_t>().GetValue(i);
      if constexpr (sizeof(T) == 4) {
        bits.SetValue(i, decide_float32<kBase>(a, b));
      } else {
        bits.SetValue(i, decide_16_bits<kBase, kGridBits>(a, b, bits.GetValue(i)));
      }
    }
    synchronise<AscendC::HardEvent::S_V>();
    return results;
  }

  // The 16-bit values are compared as integers, for the sign of a zero.
  __aicore__ inline void mark_changes(const Floats& results, const Scratch& scratch) {
    const Steps steps{used_};
    const Floats& estimates = queued(kEstimates);
    if constexpr (sizeof(T) == 4) {
      steps.compare(marks_, results, AscendC::CMPMODE::NE, estimates);
    } else {
      const Floats sources[] = {results, estimates};
      for (int32_t i = 0; i < 2; ++i) {
        steps.cast(scratch.a.ReinterpretCast<T>(), sources[i]);
        steps.cast(queued(i == 0 ? kXs : kYs), scratch.a.ReinterpretCast<int16_t>());
      }
      steps.compare(marks_, queued(kXs), AscendC::CMPMODE::NE, queued(kYs));
    }
  }

  // In the queue's own memory. A transfer starts on a block, so each value gets one.
  __aicore__ inline void stage(const Floats& places, const Floats& values, int32_t count,
                               const Scratch& scratch) {
    AscendC::Muls(queued(kPlaces), places, 1.0f, count);
    AscendC::LocalTensor<T> rounded = values.ReinterpretCast<T>();
    if constexpr (sizeof(T) == 2) {
      rounded = scratch.b.ReinterpretCast<T>();
      Steps{count}.cast(rounded, values);
    }
    fill_blocks(queue_.ReinterpretCast<Bits<T>>(), rounded.template ReinterpretCast<Bits<T>>(),
                count);
    synchronise<AscendC::HardEvent::V_S>();
    synchronise<AscendC::HardEvent::V_MTE3>();
    staged_ = count;
  }

  const TilingData& tiling_;
  const AscendC::GlobalTensor<Bits<T>>& out_;
  int32_t length_;
  Buffer buffers_[4];
  AscendC::LocalTensor<int16_t> offsets_;  // 0, 4, 8 and so on
  Floats queue_;
  Mask mask_;   // the first stage's
  Mask marks_;  // the later stages'
  Floats table_;
  bool has_table_ = false;
  int32_t used_ = 0;
  int32_t staged_ = 0;  // changes that write_changes() has yet to write
  int32_t latest_ = 0;  // the last tile's number of doubts
  int32_t tile_count_ = 0;
  StoredTile tiles_[kMostTiles];
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_DOUBTS_H
