// Runs of scores in vectors. The states lie in the lanes, so one sequence fills them.
#if defined(LOGADDEXP_CPU_CHAIN_SCORES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_SCORES_INL_H
#undef LOGADDEXP_CPU_CHAIN_SCORES_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_SCORES_INL_H
#endif

#include <algorithm>
#include <cstdint>

#include "cpu/chain/buffer.h"
#include "cpu/chain/masks.h"
#include "cpu/chain/sequence.h"
#include "cpu/simd/lanes-inl.h"
#include "ops/chain/formulas-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

using namespace cpu::LOGADDEXP_TARGET;
using namespace ops::chain::LOGADDEXP_TARGET;
// For single lanes.
using math::all_equal;
using math::greater;
using math::if_equal;
using math::if_equal_or_zero;
using math::if_less;
using math::if_less_or_zero;
using math::lesser;
using math::mul_add;

using V = Lanes<double, 1>;
using Several = Lanes<double, 4>;  // for long runs, to keep the pipelines full
constexpr int64_t kLanes = kLanesOf<V>;

constexpr int64_t padded(int64_t size) { return ceil_div(size, kLanes) * kLanes; }

// Calls body.operator()<W>(i) on each pack of a run of whole vectors.
template <class Body>
HWY_INLINE void each_pack(int64_t size, const Body& body) {
  int64_t i = 0;
  for (; i + kLanesOf<Several> <= size; i += kLanesOf<Several>)
    body.template operator()<Several>(i);
  for (; i < size; i += kLanes) body.template operator()<V>(i);
}

// Of whole vectors. NaN counts as +inf.
inline double largest_of(const double* scores, int64_t size) {
  Several several(-kInfinity);
  V one(-kInfinity);
  each_pack(size, [&]<class W>(int64_t i) HWY_ATTR {
    W score = lesser(load<W>(scores + i), W(kInfinity));
    if constexpr (std::is_same_v<W, V>) {
      one = greater(one, score);
    } else {
      several = greater(several, score);
    }
  });
  return std::max(largest_lane(several), largest_lane(one));
}

// Powers in memory.
struct Powers {
  Powers operator+(int64_t offset) const { return {mantissas + offset, exponents + offset}; }

  template <class W = V>
  HWY_INLINE Power<W> at(int64_t i) const {
    return {load<W>(mantissas + i), load<W>(exponents + i)};
  }
  template <class W>
  HWY_INLINE void set(int64_t i, Power<W> power) const {
    store(power.mantissa, mantissas + i);
    store(power.exponent, exponents + i);
  }

  double* mantissas;
  double* exponents;
};

inline Powers powers_in(Buffer& buffer, int64_t size) {
  double* const first = buffer.reserve(2 * size);
  return {first, first + size};
}

// Of whole vectors.
HWY_FLATTEN inline void exponentiate(const double* scores, int64_t size, Powers to) {
  each_pack(size, [&]<class W>(int64_t i) HWY_ATTR { to.set(i, power_of(load<W>(scores + i))); });
}

// Some rows of scores, one straight after the other. So the lanes past a row's last state hold the
// next row's scores, and past the last row they hold -inf.
class ScoreRows {
 public:
  // Takes out their masks, for note(row, mask), and returns largest_of() what is left.
  template <class Note>
  double read(const Sequence& sequence, const Grid& from, int64_t rows, const Note& note) {
    const int64_t states = sequence.chain.states;
    size_ = padded((rows - 1) * states + padded(states));
    double* const to = scores_.reserve(size_);
    sequence.mover.read(from, rows, states, to, states);
    std::fill(to + rows * states, to + size_, -kInfinity);
    for (int64_t row = 0; row < rows; ++row) {
      double* const first = to + row * states;
      if (*first < kHighestMask) [[unlikely]]
        note(row, take_out_mask({first, first + states}));
    }
    return largest_of(to, size_);
  }

  const double* scores() const { return scores_.data(); }
  int64_t size() const { return size_; }

  Powers powers() {
    const Powers result = powers_in(powers_, size_);
    exponentiate(scores(), size_, result);
    return result;
  }

 private:
  Buffer scores_;
  Buffer powers_;
  int64_t size_ = 0;
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
