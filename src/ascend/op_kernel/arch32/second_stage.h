// The second stage: one step of Newton's method from the estimate r, in pairs of floats.
//   result = r + log(1 + E),   E = (base^(larger - r) - 1) + base^(smaller - r).
// Both powers go through the same instructions, as the two halves of each buffer. Exp only picks an
// entry of a table, and no product is fused, so each that has to be exact has short factors.
#ifndef LOGADDEXP_ARCH32_SECOND_STAGE_H
#define LOGADDEXP_ARCH32_SECOND_STAGE_H

#include "arithmetic.h"

namespace logaddexp {
namespace ascend {

// Where the table's (high, low) for T = j / 128 starts, in bytes, is 8 j. Gather reads entry 0 for
// a NaN.
__aicore__ inline void fill_log_table(const Floats& table) {
  table.SetValue(0, 0.0f);
  table.SetValue(1, 0.0f);
  for (uint32_t i = 0; i < kLogParts; ++i) table.SetValue(2 * kFirstLog + i, log_part(i));
  synchronise<AscendC::HardEvent::S_V>();
}

// Exponents are scaled by kScale, and powers by its square, so that nothing subnormal matters.
constexpr float kScale = 0x1p32f;
constexpr float kScale2 = kScale * kScale;

constexpr float kUnit = 0x1p-24f;  // u, the relative error of a rounding

// Operands and estimates are clamped to this. Beyond it no estimate needs correcting.
constexpr float kReach = 0x1p17f;

// Works in eight slots: the quarters of two scratch buffers.
template <Base kBase>
class NewtonStep {
 public:
  __aicore__ inline NewtonStep(const Scratch& scratch, uint32_t slot_floats, const Floats& table,
                               int32_t count)
      : table_(table), half_{count}, second_(round_up(count, kBlockFloats)), both_{2 * second_} {
    for (uint32_t i = 0; i < 4; ++i) {
      a_[i] = scratch.a[i * slot_floats];
      b_[i] = scratch.b[i * slot_floats];
    }
  }

  // result - r is within error() of correction(), which are both scaled by kScale2. Underflow adds
  // under 2^-178, which no rounding can notice.
  __aicore__ inline void run(const Floats& x, const Floats& y, const Floats& r) {
    subtract_estimate(x, y, r);
    if constexpr (kBase == Base::two) multiply_by_ln2();
    reduce();
    expand();
    add_halves();
  }
  __aicore__ inline const Floats& correction() const { return a_[3]; }
  __aicore__ inline const Floats& error() const { return a_[2]; }

  // The other slots are free after run().
  __aicore__ inline const Floats& spare_a(uint32_t i) const { return a_[i]; }  // i < 2
  __aicore__ inline const Floats& spare_b(uint32_t i) const { return b_[i]; }

 private:
  __aicore__ inline const Floats& high() const { return a_[1]; }
  __aicore__ inline const Floats& low() const { return a_[0]; }
  __aicore__ inline const Floats& factor() const { return b_[0]; }

  // The exponent a = high + low <= 0, exactly, by Knuth's two-sum.
  __aicore__ inline void subtract_estimate(const Floats& x, const Floats& y, const Floats& r) {
    const Floats& p = low();
    const Floats& q = b_[0];
    const Floats& part = b_[1];
    if (second_ != half_.count) {
      both_.fill(p, 0.0f);
      both_.fill(q, 0.0f);
    }
    half_.meanwhile().max(p, x, y);
    half_.meanwhile().min(p[second_], x, y);
    half_.meanwhile().mul(q, r, -kScale);
    half_.mul(q[second_], r, -kScale);
    both_.meanwhile().max(q, q, -kReach * kScale);
    both_.clamp(p, p, -kReach, kReach);
    both_.meanwhile().min(q, q, kReach * kScale);
    both_.mul(p, p, kScale);

    both_.add(high(), p, q);
    both_.sub(part, high(), p);
    both_.sub(q, q, part);
    both_.sub(part, high(), part);
    both_.sub(p, p, part);
    both_.add(low(), p, q);
  }

  // Dekker's product, within 5 u^2 |a|.
  __aicore__ inline void multiply_by_ln2() {
    const Floats& head = b_[0];
    const Floats& tail = b_[1];
    const Floats& rest = a_[2];
    both_.mul(low(), low(), kLn2);
    both_.add_scaled(low(), high(), kLn2Low);
    both_.template shorten<12>(head, high(), tail);
    both_.sub(tail, high(), head);
    both_.mul(high(), high(), kLn2);
    both_.mul(rest, high(), -1.0f);
    both_.add_scaled(rest, head, kLn2Head);
    both_.add_scaled(rest, head, kLn2 - kLn2Head);
    both_.add_scaled(rest, tail, kLn2Head);
    both_.add_scaled(rest, tail, kLn2 - kLn2Head);
    both_.add(low(), low(), rest);
  }

  // e^a = factor e^(f + low), where factor = 2^k T has 8 bits, f = high, |f| < 2^-7.4 and
  // |low| < 4.1 u |a|. Whatever is taken from `high` is a multiple of 2^-31, so f is exact.
  __aicore__ inline void reduce() {
    constexpr float kRoundsTo128ths = 0x1.8p16f;
    const Floats& k = factor();
    const Floats& t = b_[1];
    const Floats& offsets = b_[2];
    const Floats& log_high = b_[3];
    const Floats& log_low = a_[3];
    const Steps meanwhile = both_.meanwhile();
    both_.max(high(), high(), -108.0f * kScale);  // e^-108 is 2^-155
    meanwhile.max(log_low, high(), -kScale);
    both_.mul(k, high(), kLog2E / kScale);
    meanwhile.mul(error(), log_low, -11.0f * kUnit * kUnit);
    both_.round(k, k);
    if constexpr (kBase == Base::two) both_.add_scaled(error(), high(), -5.0f * kUnit * kUnit);
    meanwhile.add_scaled(low(), k, -kLn2Part3 * kScale);
    both_.add_scaled(high(), k, -kLn2Part1 * kScale);

    both_.mul(t, high(), 1.0f / kScale);
    both_.exp(t, t);
    both_.add(t, t, kRoundsTo128ths);
    both_.add(t, t, -kRoundsTo128ths);
    both_.mul(offsets, t, 8.0f * 128.0f);
    both_.cast(offsets.ReinterpretCast<int32_t>(), offsets);
    meanwhile.gather(log_high, table_, offsets.ReinterpretCast<uint32_t>());
    both_.gather(log_low, table_, offsets.ReinterpretCast<uint32_t>(), sizeof(float));
    both_.add_scaled(high(), log_high, -kScale);
    both_.add_scaled(high(), k, -kLn2Part2 * kScale);

    meanwhile.add(k, k, 127.0f + 32.0f);
    both_.add_scaled(low(), log_low, -kScale);
    both_.mul(k, k, 0x1p23f);
    both_.cast(k.ReinterpretCast<int32_t>(), k);  // the bits of 2^(k + 32)
    both_.mul(factor(), k, t);
  }

  // e^(f + low) - 1 = head + tail, where `head` has 16 bits. With f1 the leading 8 bits of f, it is
  //   f + f1^2 / 2 + ((f^2 - f1^2) + f^3 (1/3 + f / 12 + f^2 / 60)) / 2 + low (1 + head + low / 2).
  // Errors, here and in add_halves(), relative to the factor and in units of u:
  //                                                f^2 / 256    |f| / 2^16    |low|    u min(|a|,
  //                                                1)
  //   f^2 - f1^2, the cubic part, and their sum       4.7
  //   (f - head) + f1^2 / 2                                         1
  //   up to seven roundings of the tail               8.8           7           5
  //   forming `low`, and the table's own error                                  3          4.3
  //   `head` in place of e^f - 1                                                4.4
  //   three roundings of the error of the sum with `head`                                  6.3
  // error() is their sum, since where f or `low` is small it has to be small too.
  __aicore__ inline void expand() {
    const Floats& f = high();
    const Floats& square = b_[1];
    const Floats& rest = b_[2];
    const Floats& head = b_[3];
    const Floats& spare = a_[3];
    const Floats& cubic = head;
    const Steps meanwhile = both_.meanwhile();
    meanwhile.mul(cubic, f, 1.0f / 60.0f / kScale);
    both_.abs(rest, f);
    meanwhile.add(cubic, cubic, 1.0f / 12.0f);
    meanwhile.add_scaled(error(), rest, 8.1f * 0x1p-16f * kUnit);
    both_.template shorten<8>(spare, f, square);
    meanwhile.mul(cubic, cubic, f);
    meanwhile.sub(rest, f, spare);
    both_.add(square, f, spare);
    meanwhile.add(cubic, cubic, kScale / 3.0f);
    both_.mul(rest, rest, square);
    meanwhile.mul(cubic, cubic, f);
    both_.mul(square, spare, spare);
    meanwhile.mul(cubic, cubic, f);
    both_.mul(square, square, 0.5f / kScale);
    both_.mul(cubic, cubic, f);
    meanwhile.abs(spare, low());
    meanwhile.add_scaled(error(), square, 13.7f * 0x1p-7f * kUnit);
    both_.add_scaled(rest, cubic, 1.0f / kScale2);
    meanwhile.add_scaled(error(), spare, 12.4f * kUnit);

    both_.add(head, f, square);
    both_.template shorten<16>(head, head, spare);
    const Floats& tail = f;
    meanwhile.mul(spare, low(), 0.5f);
    both_.sub(tail, f, head);
    meanwhile.add(spare, spare, head);
    both_.add(tail, tail, square);
    meanwhile.mul(square, spare, low());
    both_.add_scaled(tail, rest, 0.5f / kScale);
    both_.add_scaled(tail, square, 1.0f / kScale);
    both_.add(tail, tail, low());
  }

  // The first half's factor less 1, and each factor times `head`, are exact. log(1 + E) is within
  // 0.51 E^2 of E, since E > -0.02; the last two sums, and the change of base, add under 4 u |E|.
  __aicore__ inline void add_halves() {
    const Floats& head = b_[3];
    const Floats& tail = a_[1];
    const Floats& sum = correction();
    both_.meanwhile().mul(head, head, factor());
    both_.meanwhile().mul(tail, tail, factor());
    both_.mul(error(), error(), factor());
    const Floats& whole = factor();
    both_.mul(whole, factor(), kScale);
    half_.add(whole, whole, -kScale2);
    both_.add(sum, whole, head);
    both_.sub(whole, whole, sum);
    both_.add(whole, whole, head);
    both_.add(tail, tail, whole);

    half_.meanwhile().add(sum, sum, sum[second_]);
    half_.meanwhile().add(b_[0], tail, tail[second_]);
    half_.add(error(), error(), error()[second_]);
    half_.add(sum, sum, b_[0]);
    const Floats& size = b_[0];
    const Floats& share = a_[1];
    half_.abs(size, sum);
    half_.mul(share, size, 0.51f / kScale2);
    half_.add(share, share, 0x1p-22f);
    half_.mul(size, size, share);
    half_.add(error(), error(), size);
    if constexpr (kBase == Base::two) {
      half_.meanwhile().mul(sum, sum, kLog2E);
      half_.mul(error(), error(), kLog2E);
    }
  }

  Floats table_;
  Steps half_;
  int32_t second_;  // where the second half starts
  Steps both_;
  Floats a_[4];
  Floats b_[4];
};

// Returns the float32 results, and marks those that may still miss the tolerance. An estimate that
// meets it is kept, as is every one that the first stage had no doubt about. So no result depends
// on its neighbours, and few have to be written again.
template <Base kBase>
__aicore__ inline Floats correct_float32(const NewtonStep<kBase>& step, const Floats& r,
                                         const Mask& undecided, int32_t count) {
  constexpr float kTolerance = 0.99e-4f * kScale2;
  constexpr float kHalfSubnormal = 0x1p-149f * kScale2 / 2.0f;
  const Steps steps{count};
  const Floats& results = step.spare_b(0);
  const Floats& room = step.spare_b(1);
  const Floats& spare = step.spare_a(0);
  steps.meanwhile().abs(spare, step.correction());
  steps.abs(room, r);
  steps.meanwhile().add(spare, spare, kHalfSubnormal);
  steps.mul(room, room, kTolerance);
  steps.sub(room, room, spare);
  steps.sub(room, room, step.error());
  steps.clamp(room, room, -1.0f, 0.0f);
  AscendC::Cast(room, room, AscendC::RoundMode::CAST_FLOOR, count);  // -1 to correct, 0 to keep
  vector_barrier();
  steps.mul(spare, step.correction(), room);
  steps.mul(spare, spare, -1.0f / kScale2);
  steps.add(results, r, spare);

  steps.abs(room, results);
  steps.mul(room, room, kTolerance);
  steps.add(room, room, -kHalfSubnormal);
  steps.max(room, room, kHalfSubnormal);
  steps.compare(undecided, step.error(), AscendC::CMPMODE::GT, room);
  return results;
}

// Every midpoint of a 16-bit type has at most this many bits.
constexpr int kGridBits = 14;

// Returns floats that round to the 16-bit results, and marks those that may not. Each is the
// nearest number of kGridBits bits, moved a little toward the true result. Only logaddexp2(-1, -1)
// cancels so far that the error would reach the next such number, short of rounding to zero.
template <Base kBase>
__aicore__ inline Floats correct_16_bits(const NewtonStep<kBase>& step, const Floats& r,
                                         const Mask& undecided, int32_t count) {
  const Steps steps{count};
  const Floats& results = step.spare_b(0);
  const Floats& clamped = step.spare_b(1);
  const Floats& spare = step.spare_b(2);
  const Floats& distance = step.spare_b(3);
  const Floats& grid = step.spare_a(0);
  const Floats& side = step.spare_a(1);
  steps.clamp(clamped, r, -kReach, kReach);
  steps.sub(results, r, clamped);
  steps.mul(clamped, clamped, kScale2);
  steps.add(grid, clamped, step.correction());
  steps.shorten<kGridBits>(grid, grid, spare);
  steps.sub(spare, clamped, grid);
  steps.add(side, spare, step.correction());
  steps.meanwhile().abs(distance, side);
  steps.abs(spare, grid);
  steps.meanwhile().mul(side, side, 0x1p127f);
  steps.mul(spare, spare, 0x1p-16f);
  steps.meanwhile().min(distance, distance, spare);
  steps.min(side, side, spare);
  steps.meanwhile().compare(undecided, distance, AscendC::CMPMODE::LE, step.error());
  steps.mul(spare, spare, -1.0f);
  steps.max(spare, side, spare);
  steps.add(grid, grid, spare);
  steps.add_scaled(results, grid, 1.0f / kScale2);
  return results;
}

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_SECOND_STAGE_H
