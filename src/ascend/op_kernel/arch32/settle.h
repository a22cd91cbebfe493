// Takes doubted pairs through the second or the third stage, and judges what that finds. Only the
// doubted lanes change, so no result depends on its neighbours.
#ifndef LOGADDEXP_ARCH32_SETTLE_H
#define LOGADDEXP_ARCH32_SETTLE_H

#include "second_stage.h"
#include "third_stage.h"

namespace logaddexp {
namespace ascend {

enum class Stage { second, third };

// Pairs, with their results so far.
struct Batch {
  __aicore__ inline Batch part(int32_t first, int32_t most) const {
    return {x[first], y[first], results[first], doubts[first / 8], least(most, count - first)};
  }

  Floats x;
  Floats y;
  Floats results;  // for a 16-bit type, floats that round to them
  Mask doubts;
  int32_t count;
};

template <class T, Base kBase>
class Settler {
 public:
  __aicore__ static inline int32_t most_pairs(Stage stage) {
    return stage == Stage::second ? Second::kMostPairs : Third::kMostPairs;
  }

  // `marks` is a spare mask.
  __aicore__ inline Settler(Stage stage, const Batch& batch, const Scratch& scratch,
                            const Mask& marks)
      : stage_(stage),
        batch_(batch),
        work_{scratch, stage == Stage::second ? Second::kSlotFloats : Third::kSlotFloats},
        marks_(marks),
        steps_{batch.count},
        meanwhile_{batch.count, false} {}

  // Improves the doubted results, and clears the doubts that are settled.
  __aicore__ inline void run(const Floats& table) const {
    measure_from_centre();
    if (stage_ == Stage::second) {
      Second(work_.scratch, batch_.count).run(table);
      if constexpr (sizeof(T) == 4) answer_tiny_pairs();
      if constexpr (kBase == Base::two) answer_equal_pairs();
    } else {
      Third(work_.scratch, batch_.count).run();
    }
    if constexpr (sizeof(T) == 4) {
      judge_float32();
    } else {
      judge_16_bits();
    }
    steps_.both(batch_.doubts, batch_.doubts, marks_);
  }

 private:
  using Second = SecondStage<T, kBase>;
  using Third = ThirdStage<T, kBase>;

  static constexpr int kMidpointBits = 12;  // at most, in either 16-bit type

  __aicore__ inline void measure_from_centre() const {
    const Floats larger = work_.a(2);
    const Floats smaller = work_.b(1);
    const Floats spare = work_.a(3);
    meanwhile_.max(larger, batch_.x, batch_.y);
    if constexpr (kHasLowParts<T>) {
      meanwhile_.min(smaller, batch_.x, batch_.y);
      steps_.template shorten<kMidpointBits>(work_.centre(), batch_.results, work_.b(2));
      steps_.subtract_exactly(work_.term(), work_.term_low(), work_.centre(), larger, spare);
      steps_.subtract_exactly(work_.exponent(), work_.exponent_low(), smaller, work_.centre(),
                              work_.b(2));
    } else {
      steps_.min(work_.exponent(), batch_.x, batch_.y);
      steps_.mul(work_.term(), larger, -1.0f);
    }
  }

  // For the lanes that are not marked, in place of the stage's answer.
  __aicore__ inline void answer_unmarked(const Floats& correction, const Floats& error) const {
    steps_.select(work_.correction(), marks_, work_.correction(), correction);
    steps_.select(work_.error(), marks_, work_.error(), error);
  }

  // A float32 that is doubted and does not cancel has a term under 2^-117, and so is
  // larger + base^smaller / ln(base). Exp and three roundings err by under 10 2^-24 of the term.
  __aicore__ inline void answer_tiny_pairs() const {
    using Constants = SecondStageConstants<kBase>;
    const Floats larger = work_.a(2);
    const Floats term = work_.b(0);
    const Floats size = work_.b(1);
    meanwhile_.max(larger, batch_.x, batch_.y);
    meanwhile_.min(term, batch_.x, batch_.y);
    steps_.abs(size, batch_.results);
    meanwhile_.add_scaled(size, larger, 0.03f);
    steps_.add(term, term, Constants::kTinyShift);
    if constexpr (kBase == Base::two) steps_.mul(term, term, kLn2);
    meanwhile_.compare(marks_, size, AscendC::CMPMODE::LT, -0x1p-137f);
    meanwhile_.mul(larger, larger, kScale);
    steps_.exp(term, term);
    meanwhile_.add_scaled(larger, term, Constants::kTinyFactor);
    steps_.mul(size, term, 12.0f * 0x1p-24f * Constants::kTinyFactor);
    answer_unmarked(larger, size);
  }

  // In base 2 they give x + 1, the only result that can be a tie, or 0.
  __aicore__ inline void answer_equal_pairs() const {
    const Floats correction = work_.b(0);
    const Floats zero = work_.b(1);
    meanwhile_.compare(marks_, batch_.x, AscendC::CMPMODE::NE, batch_.y);
    meanwhile_.fill(zero, 0.0f);
    steps_.add(correction, batch_.x, 1.0f);
    if constexpr (kHasLowParts<T>) steps_.sub(correction, correction, work_.centre());
    steps_.mul(correction, correction, kScale);
    answer_unmarked(correction, zero);
  }

  // A result that already meets the tolerance is kept, so that few have to be stored again. Marks
  // those that may still miss it.
  __aicore__ inline void judge_float32() const {
    constexpr float kTolerance = 0.99e-4f;
    constexpr float kHalfSubnormal = 0x1p-149f * kScale / 2.0f;
    const Floats value = work_.correction();
    const Floats room = work_.b(0);
    const Floats miss = work_.b(1);
    const Floats unscaled = work_.a(2);
    meanwhile_.abs(room, value);
    steps_.mul(miss, batch_.results, kScale);
    meanwhile_.mul(room, room, kTolerance);
    steps_.sub(miss, miss, value);
    meanwhile_.mul(unscaled, value, 1.0f / kScale);
    steps_.abs(miss, miss);
    meanwhile_.add(unscaled, unscaled, 0.0f);  // as in an estimate, a zero is positive
    steps_.add(miss, miss, work_.error());
    steps_.compare(marks_, miss, AscendC::CMPMODE::GT, room);
    meanwhile_.add(room, room, -kHalfSubnormal);
    steps_.both(marks_, marks_, batch_.doubts);
    meanwhile_.max(room, room, kHalfSubnormal);
    steps_.select(batch_.results, marks_, unscaled, batch_.results);
    steps_.compare(marks_, work_.error(), AscendC::CMPMODE::GT, room);
  }

  // The new result is the nearest number that could be a midpoint, moved a little toward the true
  // result. Marks those for which the direction is uncertain.
  __aicore__ inline void judge_16_bits() const {
    const Floats side = work_.b(0);
    const Floats nudge = work_.b(1);
    const Floats distance = work_.b(2);
    const Floats grid = work_.a(2);
    steps_.mul(side, work_.centre(), kScale);
    steps_.add(grid, side, work_.correction());
    steps_.template shorten<kMidpointBits>(grid, grid, nudge);
    meanwhile_.abs(nudge, grid);
    steps_.sub(side, side, grid);
    meanwhile_.mul(nudge, nudge, 0x1p-14f);
    steps_.add(side, side, work_.correction());
    meanwhile_.mul(work_.a(3), side, 0x1p127f);
    steps_.abs(distance, side);
    meanwhile_.compare(marks_, distance, AscendC::CMPMODE::LT, work_.error());
    meanwhile_.mul(side, nudge, -1.0f);
    steps_.min(work_.a(3), work_.a(3), nudge);
    steps_.max(side, side, work_.a(3));
    steps_.add(grid, grid, side);
    steps_.mul(grid, grid, 1.0f / kScale);
    steps_.select(batch_.results, batch_.doubts, grid, batch_.results);
  }

  Stage stage_;
  const Batch& batch_;
  Workspace<T> work_;
  const Mask& marks_;
  Steps steps_;
  Steps meanwhile_;
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_SETTLE_H
