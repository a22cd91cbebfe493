// The 16 bytes of an operand that one thread works on, and how they move.
#pragma once

#include <cstdint>
#include <cstring>

#include "cuda/grid.h"

namespace logaddexp::cuda {

inline constexpr int kPacketBytes = 16;

template <class T>
struct alignas(kPacketBytes) Packet {
  static constexpr int kSize = kPacketBytes / sizeof(T);
  T at[kSize];
};

// One instruction on the device, where a copy of the struct might be split by element.
template <class To, class From>
LOGADDEXP_INLINE void move_packet(To* to, const From* from) {
#ifdef __CUDA_ARCH__
  *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
#else
  // The device would trap too.
  if ((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % kPacketBytes != 0) {
    __builtin_trap();
  }
  std::memcpy(to, from, kPacketBytes);
#endif
}

template <class T, class Index>
LOGADDEXP_INLINE bool is_whole_packet(const T* first, Index stride, int count) {
  return stride == 1 && count == Packet<T>::kSize &&
         reinterpret_cast<uintptr_t>(first) % kPacketBytes == 0;
}

// `count` elements, at least one. The first stands in for the rest of the packet.
template <class T, class Index>
LOGADDEXP_INLINE Packet<T> load(const T* first, Index stride, int count) {
  Packet<T> packet;
  if (is_whole_packet(first, stride, count)) {
    move_packet(&packet, first);
  } else {
    packet.at[0] = *first;
    LOGADDEXP_UNROLL
    for (int i = 1; i < packet.kSize; ++i) {
      packet.at[i] = i < count && stride != 0 ? first[i * stride] : packet.at[0];
    }
  }
  return packet;
}

template <class T, class Index>
LOGADDEXP_INLINE void store(const Packet<T>& packet, T* first, Index stride, int count) {
  if (is_whole_packet(first, stride, count)) return move_packet(first, &packet);
  LOGADDEXP_UNROLL
  for (int i = 0; i < packet.kSize; ++i) {
    if (i < count) first[i * stride] = packet.at[i];
  }
}

}  // namespace logaddexp::cuda
