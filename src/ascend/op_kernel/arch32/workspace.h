// What the second and third stages are asked, what they answer, and the memory that they work in.
//
// Both measure a pair against a centre c that lies next to its result:
//   term = c - larger,   exponent = smaller - c,   correction = result - c.
// In float32 only results near 0 come here, so the centre is 0 and the two differences are exact.
// For a 16-bit type the centre is the midpoint in question, and each difference has a low part.
#ifndef LOGADDEXP_ARCH32_WORKSPACE_H
#define LOGADDEXP_ARCH32_WORKSPACE_H

#include "arithmetic.h"

namespace logaddexp {
namespace ascend {

// Corrections and their errors are multiplied by this, so that none that matters is subnormal.
constexpr float kScale = 0x1p64f;

template <class T>
constexpr bool kHasLowParts = sizeof(T) == 2;

// The two scratch buffers, cut into slots. Sources that are one from each do not collide. Select
// overwrites the last 8 KiB of the unified buffer, which can hold the slots from b(3) on.
template <class T>
struct Workspace {
  static constexpr int32_t kFirstSlot = kHasLowParts<T> ? kQueueLength : 0;

  __aicore__ inline Floats a(int32_t i) const { return scratch.a[kFirstSlot + i * slot_floats]; }
  __aicore__ inline Floats b(int32_t i) const { return scratch.b[kFirstSlot + i * slot_floats]; }

  // A stage may overwrite all but the centre. The last two lie before the slots.
  __aicore__ inline Floats term() const { return b(0); }
  __aicore__ inline Floats exponent() const { return a(0); }
  __aicore__ inline Floats exponent_low() const { return a(1); }
  __aicore__ inline Floats term_low() const { return scratch.b; }
  __aicore__ inline Floats centre() const { return scratch.a; }

  __aicore__ inline Floats correction() const { return a(0); }
  __aicore__ inline Floats error() const { return a(1); }  // a bound on that of the correction

  const Scratch& scratch;
  int32_t slot_floats;
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_WORKSPACE_H
