// Vector instructions on `count` floats, each followed by a barrier, so that formulas read as such.
#ifndef LOGADDEXP_ARCH32_STEPS_H
#define LOGADDEXP_ARCH32_STEPS_H

#include "basics.h"

namespace logaddexp {
namespace ascend {

struct Steps {
  // Without the barrier, for a step that the next one neither depends on nor disturbs.
  __aicore__ inline Steps meanwhile() const { return {count, false}; }

// The result comes first. The second operand is a tensor or a number.
#define LOGADDEXP_STEP(name, Instruction, Second)                                  \
  __aicore__ inline void name(const Floats& to, const Floats& a, Second b) const { \
    AscendC::Instruction(to, a, b, count);                                         \
    finish();                                                                      \
  }
  LOGADDEXP_STEP(add, Add, const Floats&)
  LOGADDEXP_STEP(add, Adds, float)
  LOGADDEXP_STEP(sub, Sub, const Floats&)
  LOGADDEXP_STEP(mul, Mul, const Floats&)
  LOGADDEXP_STEP(mul, Muls, float)
  LOGADDEXP_STEP(div, Div, const Floats&)
  LOGADDEXP_STEP(max, Max, const Floats&)
  LOGADDEXP_STEP(max, Maxs, float)
  LOGADDEXP_STEP(min, Min, const Floats&)
  LOGADDEXP_STEP(min, Mins, float)
  LOGADDEXP_STEP(add_scaled, Axpy, float)                // to += a b, with two roundings
  LOGADDEXP_STEP(add_product, MulAddDst, const Floats&)  // likewise
#undef LOGADDEXP_STEP

  __aicore__ inline void abs(const Floats& to, const Floats& a) const {
    AscendC::Abs(to, a, count);
    finish();
  }

  __aicore__ inline void exp(const Floats& to, const Floats& a) const {
    AscendC::Exp(to, a, count);
    finish();
  }

  __aicore__ inline void fill(const Floats& to, float value) const {
    AscendC::Duplicate(to, value, count);
    finish();
  }

  __aicore__ inline void clamp(const Floats& to, const Floats& a, float low, float high) const {
    Steps{count}.max(to, a, low);
    min(to, to, high);
  }

  __aicore__ inline void round(const Floats& to, const Floats& a) const { cast(to, a); }

  __aicore__ inline void floor(const Floats& to, const Floats& a) const {
    AscendC::Cast(to, a, AscendC::RoundMode::CAST_FLOOR, count);
    finish();
  }

  // To the nearest multiple of a power of two, of which `a` is under 2^22.
  __aicore__ inline void round_to(const Floats& to, const Floats& a, float grid) const {
    Steps{count}.add(to, a, 0x1.8p23f * grid);
    add(to, to, -0x1.8p23f * grid);
  }

  // To the nearest value of the type.
  template <class To, class From>
  __aicore__ inline void cast(const AscendC::LocalTensor<To>& to,
                              const AscendC::LocalTensor<From>& a) const {
    AscendC::Cast(to, a,
                  sizeof(From) == 2 ? AscendC::RoundMode::CAST_NONE : AscendC::RoundMode::CAST_RINT,
                  count);
    finish();
  }

  // `offsets` and `base` count bytes.
  __aicore__ inline void gather(const Floats& to, const Floats& from,
                                const AscendC::LocalTensor<uint32_t>& offsets,
                                uint32_t base = 0) const {
    AscendC::Gather(to, from, offsets, base, count);
    finish();
  }

  // Veltkamp's rounding of `a` to its leading kBits bits. `to` may be `a`.
  template <int kBits>
  __aicore__ inline void shorten(const Floats& to, const Floats& a, const Floats& spare) const {
    mul(spare, a, static_cast<float>((1 << (24 - kBits)) + 1));
    sub(to, spare, a);
    sub(to, spare, to);
  }

  // Knuth's two-sum: a - b = high + low.
  __aicore__ inline void subtract_exactly(const Floats& high, const Floats& low, const Floats& a,
                                          const Floats& b, const Floats& spare) const {
    sub(high, a, b);
    sub(spare, high, a);
    sub(low, high, spare);
    meanwhile().add(spare, spare, b);
    sub(low, a, low);
    sub(low, low, spare);
  }

  // False for NaN in every mode. Compare takes whole repeats, so the bits after `count` are junk.
  template <class T>
  __aicore__ inline void compare(const Mask& to, const AscendC::LocalTensor<T>& a,
                                 AscendC::CMPMODE mode, const AscendC::LocalTensor<T>& b) const {
    AscendC::Compare(to, a, b, mode, round_up(count, kRepeatBytes / sizeof(T)));
    finish();
  }

  __aicore__ inline void compare(const Mask& to, const Floats& a, AscendC::CMPMODE mode,
                                 float b) const {
    AscendC::CompareScalar(to, a, b, mode, round_up(count, kRepeatFloats));
    finish();
  }

  __aicore__ inline void both(const Mask& to, const Mask& a, const Mask& b) const {
    AscendC::And(to.ReinterpretCast<uint16_t>(), a.ReinterpretCast<uint16_t>(),
                 b.ReinterpretCast<uint16_t>(), (count + 15) / 16);
    finish();
  }

  __aicore__ inline void select(const Floats& to, const Mask& mask, const Floats& if_set,
                                const Floats& if_clear) const {
    AscendC::Select(to, mask, if_set, if_clear, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    finish();
  }

  // Packs the elements whose bits are set, and returns their number. The scalar unit waits for it.
  template <class T>
  __aicore__ inline int32_t pack(const AscendC::LocalTensor<T>& to,
                                 const AscendC::LocalTensor<T>& a, const Mask& mask) const {
    AscendC::GatherMaskParams params;
    params.repeatTimes = 1;
    uint64_t kept = 0;
    AscendC::GatherMask(to, a, mask.ReinterpretCast<Bits<T>>(), true, count, params, kept);
    finish();
    return static_cast<int32_t>(kept);
  }

  __aicore__ inline void finish() const {
    if (waits) vector_barrier();
  }

  int32_t count;
  bool waits = true;
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_STEPS_H
