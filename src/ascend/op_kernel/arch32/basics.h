// Sizes of the vector unit, and the few helpers that device code cannot take from the C++ library.
#ifndef LOGADDEXP_ARCH32_BASICS_H
#define LOGADDEXP_ARCH32_BASICS_H

#include "../log_add_exp_tiling_data.h"
#include "kernel_operator.h"

namespace logaddexp {
namespace ascend {

using Floats = AscendC::LocalTensor<float>;
using Mask = AscendC::LocalTensor<uint8_t>;  // a bit for each element
using Buffer = AscendC::TBuf<AscendC::TPosition::VECCALC>;

constexpr uint32_t kBlockFloats = 8;
constexpr uint32_t kRepeatBytes = 256;  // what a vector instruction takes at a time
constexpr uint32_t kRepeatFloats = kRepeatBytes / sizeof(float);

// Elements move as integers, because device code cannot spell a bfloat16 padding value.
template <uint32_t kBytes>
struct Unsigned {
  using Type = uint16_t;
};
template <>
struct Unsigned<4> {
  using Type = uint32_t;
};
template <class T>
using Bits = typename Unsigned<sizeof(T)>::Type;

template <class Int>
__aicore__ inline Int least(Int a, Int b) {
  return a < b ? a : b;
}

__aicore__ inline uint32_t round_up(uint32_t value, uint32_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// `count` elements, padded to whole blocks.
template <class T>
__aicore__ inline uint32_t padded(uint32_t count) {
  return round_up(count, kBlockBytes / sizeof(T));
}

__aicore__ inline int64_t stride_of(const TilingData& tiling, uint32_t operand, uint32_t axis) {
  return tiling.strides[operand * kMaxAxes + axis];
}

template <class T>
__aicore__ inline AscendC::LocalTensor<T> allocate_tensor(AscendC::TPipe& pipe, Buffer& buffer,
                                                          uint32_t count) {
  pipe.InitBuffer(buffer, count * sizeof(T));
  return buffer.Get<T>();
}

// The second pipe of the event waits for all that the first has been given.
template <AscendC::HardEvent kEvent>
__aicore__ inline void synchronise() {
  const auto id = GetTPipePtr()->FetchEventID(kEvent);
  AscendC::SetFlag<kEvent>(id);
  AscendC::WaitFlag<kEvent>(id);
}

// Vector instructions overlap in time, so one that touches what an earlier one wrote, or writes
// what it read, comes after this. All of them are written out; nothing relies on the compiler's.
__aicore__ inline void vector_barrier() { AscendC::PipeBarrier<PIPE_V>(); }

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_ARCH32_BASICS_H
