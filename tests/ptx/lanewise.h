// Turns a lambda on numbers into an operation on all the lanes of registers.
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "ptx/program.h"

namespace logaddexp::ptx {
namespace detail {

template <class T>
[[gnu::always_inline]] inline T from_word(Word word) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(word));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(word);
  } else {
    return static_cast<T>(word);
  }
}

template <class T>
[[gnu::always_inline]] inline Word to_word(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return value != value ? 0x7fffffff : std::bit_cast<uint32_t>(value);  // the device's only NaN
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

template <class Lambda, class Signature = decltype(&Lambda::operator())>
struct Loop;

template <class Lambda, class Result, class... Inputs>
struct Loop<Lambda, Result (Lambda::*)(Inputs...) const> {
  template <size_t... kInput>
  [[gnu::always_inline]] static void run(Word* __restrict result, const Word* const (&in)[4],
                                         std::index_sequence<kInput...> /*inputs*/) {
    for (int lane = 0; lane < kLanes; ++lane) {
      result[lane] = to_word(Lambda()(from_word<Inputs>(in[kInput][lane])...));
    }
  }

  static void portable(Word* __restrict result, const Word* a, const Word* b, const Word* c,
                       const Word* d) {
    run(result, {a, b, c, d}, std::index_sequence_for<Inputs...>());
  }

#ifdef __x86_64__
  [[gnu::target("avx2,fma")]] static void with_avx2(Word* __restrict result, const Word* a,
                                                    const Word* b, const Word* c, const Word* d) {
    run(result, {a, b, c, d}, std::index_sequence_for<Inputs...>());
  }
#endif
};

}  // namespace detail

template <class Lambda>
Lanewise lanewise(Lambda /*lambda*/) {
  return detail::Loop<Lambda>::portable;
}

// For frequent operations that AVX2 or FMA speeds up. It is compiled twice.
template <class Lambda>
Lanewise fast_lanewise(Lambda lambda) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return detail::Loop<Lambda>::with_avx2;
  }
#endif
  return lanewise(lambda);
}

}  // namespace logaddexp::ptx
