// The 16 bytes of an operand that one thread works on, and how they move.
#pragma once

#include <cstdint>

#include "math/scalar.h"

namespace logaddexp::cuda {

inline constexpr int kPacketBytes = 16;

template <class T>
struct alignas(kPacketBytes) Packet {
  static constexpr int kSize = kPacketBytes / sizeof(T);
  T at[kSize];
};

// One instruction, where a copy of the struct might be split by element.
template <class To, class From>
LOGADDEXP_INLINE void move_packet(To* to, const From* from) {
  *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
}

template <class T>
LOGADDEXP_INLINE bool is_whole_packet(const T* first, int32_t stride, int count) {
  return stride == 1 && count == Packet<T>::kSize &&
         reinterpret_cast<uintptr_t>(first) % kPacketBytes == 0;
}

// `count` elements, at least one. The first stands in for the rest of the packet.
template <class T>
LOGADDEXP_INLINE Packet<T> load(const T* first, int32_t stride, int count) {
  Packet<T> packet;
  if (is_whole_packet(first, stride, count)) {
    move_packet(&packet, first);
  } else {
    packet.at[0] = *first;
#pragma unroll
    for (int i = 1; i < packet.kSize; ++i) {
      packet.at[i] = i < count && stride != 0 ? first[i * stride] : packet.at[0];
    }
  }
  return packet;
}

}  // namespace logaddexp::cuda
