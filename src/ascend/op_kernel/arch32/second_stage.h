// The second stage, good to about 2^-44 of the term. With a the term, b the exponent and
// l = ln(base), the centre is the result exactly when base^b = 1 - base^-a. The logarithm of their
// ratio is
//   D = b - log(l a) + a / 2 - L(z),   L = log(sinh(l a / 2) / (l a / 2)),   z = a^2,
// and the correction is log(1 + (1 - base^-a) (base^D - 1)). Logarithms are to the base.
//
// D needs only a small absolute error, at any scale of a. So it is summed in three floats:
//   high     multiples of 2^-24 while it is under 1, and then of 2^-26 while under 2^-4: exact
//   middle   multiples of 2^-38, and under 2^-14, which constants.sollya checks: exact
//   low      everything else, under 2^-22; each sum into it errs by 2^-49 to 2^-47
// No product is fused, so each that has to be exact has short factors.
//
// For 0 < l a <= 0.71 and |l D| < 0.05, the error of D in units of 2^-46 is:
//                                                    base e              base 2
//                                               small a   largest   small a   largest
//   the table, and a / 2                          0.3       0.45      0.3       0.45
//   the seven sums of L                           1.75      2.25      1.75      2.75
//   its fit, its remainder, and z^2               0         3.3       0         3.9
//   the small parts of log(1 + u)                 0.85      0.85      2.2       2.2
//   their sums                                    0.25      0.5       1.5       2.5
// That is under 3.5 + 6 a in base e, and 3 more in base 2. The term's low part makes `low` larger,
// which adds 4. The correction also has a relative error under 2^-18: 2^-19.3 from three series
// that are cut short, and the rest from Exp and fourteen roundings.
#ifndef LOGADDEXP_ARCH32_SECOND_STAGE_H
#define LOGADDEXP_ARCH32_SECOND_STAGE_H

#include "workspace.h"

namespace logaddexp {
namespace ascend {

template <Base kBase>
__aicore__ inline void fill_log_table(const Floats& table) {
  for (uint32_t i = 0; i < kLogTableFloats; ++i) {
    table.SetValue(i, SecondStageConstants<kBase>::table(i));
  }
  synchronise<AscendC::HardEvent::S_V>();
}

template <class T, Base kBase>
class SecondStage {
 public:
  static constexpr int32_t kMostPairs = kQueueLength;
  static constexpr int32_t kSlotFloats = kMostPairs;

  __aicore__ inline SecondStage(const Scratch& scratch, int32_t count)
      : work_{scratch, kSlotFloats}, steps_{count}, meanwhile_{count, false} {}

  __aicore__ inline void run(const Floats& table) const {
    start_sums();
    subtract_leading_logarithm(table);
    add_half_the_term();
    subtract_series();
    subtract_trailing_logarithm();
    find_correction();
  }

 private:
  using Constants = SecondStageConstants<kBase>;

  __aicore__ inline Floats high() const { return work_.exponent(); }
  __aicore__ inline Floats middle() const { return work_.a(2); }
  __aicore__ inline Floats low() const { return work_.exponent_low(); }
  __aicore__ inline Floats u() const { return work_.b(1); }
  __aicore__ inline Floats z() const { return work_.b(4); }

  // Moving the centre by the term's low part makes the term a single float.
  __aicore__ inline void start_sums() const {
    if constexpr (kHasLowParts<T>) {
      steps_.round_to(middle(), low(), 0x1p-38f);
      steps_.sub(low(), low(), middle());
      meanwhile_.add(low(), low(), work_.term_low());
    } else {
      meanwhile_.fill(middle(), 0.0f);
      meanwhile_.fill(low(), 0.0f);
    }
  }

  // a = 2^k m, and m j / 256 = 1 + u for an integer j. Then u is a multiple of 2^-31 under 2^-8.
  __aicore__ inline void subtract_leading_logarithm(const Floats& table) const {
    const Floats k = work_.b(2);
    const Floats m = work_.b(3);  // over 256
    const Floats j = work_.a(4);
    const Floats spare = work_.a(3);
    const Floats offsets = work_.b(4);
    steps_.mul(m, work_.term(), kScale);
    steps_.cast(k, m.ReinterpretCast<int32_t>());
    steps_.mul(k, k, 0x1p-23f);
    steps_.floor(k, k);
    meanwhile_.fill(j, 1.0f);
    steps_.mul(spare, k, -0x1p23f);
    meanwhile_.add(k, k, -127.0f - 64.0f);
    steps_.add(spare, spare, (254.0f - 8.0f) * 0x1p23f);
    if constexpr (kBase == Base::e) {
      meanwhile_.add_scaled(middle(), k, -kLn2Middle);
      meanwhile_.add_scaled(low(), k, -kLn2Rest);
    }
    meanwhile_.add_scaled(high(), k, kBase == Base::e ? -kLn2Lead : -1.0f);
    steps_.cast(spare.ReinterpretCast<int32_t>(), spare);  // the bits of 2^-(k + 72)
    steps_.mul(m, m, spare);
    meanwhile_.add(spare, m, 1.0f);
    steps_.div(j, j, m);
    meanwhile_.add(spare, spare, -1.0f);  // the first 16 bits of m
    steps_.round(j, j);

    // The clamp is for the lanes whose results are not wanted. Cast turns a NaN into 0.
    meanwhile_.mul(offsets, j, 8.0f);
    meanwhile_.sub(m, m, spare);
    steps_.mul(u(), spare, j);
    meanwhile_.add(offsets, offsets, -8.0f * 128.0f);
    steps_.add(u(), u(), -1.0f);
    meanwhile_.add_product(u(), m, j);
    steps_.clamp(offsets, offsets, 0.0f, 8.0f * 128.0f);
    steps_.cast(offsets.ReinterpretCast<int32_t>(), offsets);
    meanwhile_.gather(m, table, offsets.ReinterpretCast<uint32_t>());
    steps_.gather(spare, table, offsets.ReinterpretCast<uint32_t>(), sizeof(float));
    meanwhile_.add(high(), high(), m);
    steps_.add(low(), low(), spare);
  }

  // After this `high` is small enough for the next part of k ln 2.
  __aicore__ inline void add_half_the_term() const {
    const Floats part = work_.b(3);
    const Floats rest = work_.b(4);
    steps_.add(part, work_.term(), 1.0f);
    steps_.add(part, part, -1.0f);
    meanwhile_.add_scaled(high(), part, 0.5f);
    steps_.sub(rest, work_.term(), part);
    if constexpr (kBase == Base::e) meanwhile_.add_scaled(high(), work_.b(2), -kLn2Head);
    steps_.add_scaled(low(), rest, 0.5f);
  }

  // z = z1 + z2 + z3, where z1 is a multiple of 2^-12, z2 one of 2^-24, and z3 is under 2^-23.
  __aicore__ inline void subtract_series() const {
    const Floats a = work_.term();
    const Floats z1 = work_.b(3);
    const Floats z2 = work_.b(2);
    const Floats z3 = work_.a(3);
    const Floats spare = work_.a(4);
    const Floats& cross = z1;
    steps_.round_to(z2, a, 0x1p-11f);
    steps_.sub(z3, a, z2);
    meanwhile_.mul(z(), a, a);
    steps_.mul(cross, z2, z3);  // exact, as the two have 24 bits between them
    meanwhile_.mul(z2, z2, z2);
    meanwhile_.mul(z3, z3, z3);
    steps_.round_to(spare, cross, 0x1p-25f);
    steps_.sub(cross, cross, spare);
    steps_.add_scaled(z3, cross, 2.0f);
    steps_.round_to(z1, z(), 0x1p-12f);
    steps_.sub(z2, z2, z1);
    steps_.add_scaled(z2, spare, 2.0f);
    add_multiple(Constants::linear(), z1, z2, z3);

    // z^2 in the same three parts.
    meanwhile_.add(spare, z(), z1);
    steps_.add(z3, z3, z2);
    meanwhile_.mul(z3, z3, spare);
    steps_.mul(z2, z1, z1);
    steps_.round_to(z1, z2, 0x1p-12f);
    steps_.sub(z2, z2, z1);
    add_multiple(Constants::square(), z1, z2, z3);

    const Floats& roots = z3;
    const Floats& remainder = spare;
    meanwhile_.add(roots, z(), -Constants::kRoot1);
    meanwhile_.add(z2, z(), -Constants::kRoot2);
    steps_.mul(remainder, z(), Constants::kQ2);
    meanwhile_.mul(z2, z2, roots);
    steps_.add(remainder, remainder, Constants::kQ1);
    meanwhile_.mul(z2, z2, z());
    steps_.mul(remainder, remainder, z());
    steps_.add(remainder, remainder, Constants::kQ0);
    steps_.add_product(low(), remainder, z2);
  }

  // With u = u1 + u2, where u1 is a multiple of 2^-16,
  //   ln(1 + u) = u1 + u2 - u1^2 / 2 + (u^3 (1/3 - u / 4 + u^2 / 5) - u2 (u + u1) / 2).
  __aicore__ inline void subtract_trailing_logarithm() const {
    const Floats u1 = work_.b(2);
    const Floats u2 = work_.b(3);
    const Floats rest = work_.a(3);
    const Floats spare = work_.a(4);
    meanwhile_.mul(rest, u(), 1.0f / 5.0f);
    steps_.round_to(u1, u(), 0x1p-16f);
    meanwhile_.sub(u2, u(), u1);
    meanwhile_.add(spare, u(), u1);
    steps_.add(rest, rest, -1.0f / 4.0f);
    meanwhile_.mul(spare, spare, u2);
    steps_.mul(rest, rest, u());
    steps_.add(rest, rest, 1.0f / 3.0f);
    for (int32_t i = 0; i < 3; ++i) steps_.mul(rest, rest, u());
    meanwhile_.mul(u(), u1, u1);
    steps_.add_scaled(rest, spare, -0.5f);
    if constexpr (kBase == Base::two) meanwhile_.add_scaled(low(), u(), Constants::kHalfSlopeRest);
    steps_.add_scaled(middle(), u(), Constants::kHalfSlope);
    add_multiple(Constants::log_slope(), u1, u2, rest);
  }

  // D += factor (first + second + third), where each part is about 2^-12 of the one before.
  __aicore__ inline void add_multiple(Parts factor, const Floats& first, const Floats& second,
                                      const Floats& third) const {
    if (factor.middle != 0.0f) {
      meanwhile_.add_scaled(middle(), first, factor.middle);
      steps_.add_scaled(low(), first, factor.rest);
      steps_.add_scaled(low(), second, factor.middle + factor.rest);
    }
    meanwhile_.add_scaled(high(), first, factor.head);
    meanwhile_.add_scaled(middle(), second, factor.head);
    steps_.add_scaled(low(), third, factor.head + (factor.middle + factor.rest));
  }

  // Since 1 - e^-t is t e^(-t/2 + t^2 / 24 - t^4 / 2880 + ...), one Exp serves both factors of
  // E = (1 - base^-a) (base^D - 1). A 16-bit type's D is too small for the terms that it skips.
  __aicore__ inline void find_correction() const {
    constexpr float kL = Constants::kLnBase;
    constexpr float kLeastError =
        (kBase == Base::e ? 3.5f : 6.5f) + (kHasLowParts<T> ? 4.0f : 0.0f);
    const Floats d = work_.correction();
    const Floats error = work_.error();
    const Floats slope = work_.a(3);  // E / (l D), times kScale
    const Floats a = work_.term();
    const Floats e = work_.b(1);
    const Floats series = work_.a(2);
    meanwhile_.add(d, high(), middle());
    steps_.mul(slope, z(), -kL * kL * kL * kL / 2880.0f);
    meanwhile_.add(d, d, low());
    steps_.add(slope, slope, kL * kL / 24.0f);
    if constexpr (sizeof(T) == 4) steps_.add_product(z(), d, d);
    steps_.mul(slope, slope, z());
    steps_.add_scaled(slope, a, -kL / 2.0f);
    meanwhile_.mul(error, a, 6.0f * 0x1p-46f);
    steps_.add_scaled(slope, d, kL / 2.0f);
    meanwhile_.mul(a, a, kL * kScale);
    meanwhile_.add(error, error, kLeastError * 0x1p-46f);
    steps_.exp(slope, slope);
    steps_.mul(slope, slope, a);
    meanwhile_.mul(error, error, slope);
    steps_.mul(d, d, slope);

    // From E / l to ln(1 + E) / l.
    meanwhile_.abs(z(), d);
    steps_.mul(e, d, -kL / 2.0f / kScale);
    meanwhile_.add_scaled(error, z(), 0x1p-18f);
    if constexpr (sizeof(T) == 4) {
      steps_.mul(series, e, e);
      steps_.add_scaled(e, series, 4.0f / 3.0f);
    }
    steps_.add(e, e, 1.0f);
    if constexpr (kHasLowParts<T>) meanwhile_.mul(series, work_.term_low(), kScale);
    steps_.mul(d, d, e);
    if constexpr (kHasLowParts<T>) steps_.sub(d, d, series);
  }

  Workspace<T> work_;
  Steps steps_;
  Steps meanwhile_;
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_SECOND_STAGE_H
