// Ties the library's element types to the reference's formats, and states the contract once.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <vector>

#include "cpu/backend.h"
#include "logaddexp/logaddexp.h"
#include "math/format.h"
#include "support/reference.h"
#include "support/samples.h"

namespace logaddexp::test {

using AllTypes = testing::Types<float16, bfloat16, float, double>;

template <class T>
constexpr reference::Format kFormat = std::is_same_v<T, float16>    ? reference::kFloat16
                                      : std::is_same_v<T, bfloat16> ? reference::kBfloat16
                                      : std::is_same_v<T, float>    ? reference::kFloat32
                                                                    : reference::kFloat64;

inline reference::Base reference_base(Base base) {
  return base == Base::e ? reference::Base::e : reference::Base::two;
}

template <class T>
T with_bits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<typename math::Format<T>::Bits>(bits));
}

template <class T>
uint64_t bits_of(T element) {
  return std::bit_cast<typename math::Format<T>::Bits>(element);
}

template <class T>
double value_of(T element) {
  return decode(kFormat<T>, bits_of(element));
}

template <class T>
T nearest(double value) {
  return with_bits<T>(encode(kFormat<T>, value));
}

// Equal bits, or both NaN.
template <class T>
bool same(T a, T b) {
  return bits_of(a) == bits_of(b) || reference::identical(value_of(a), value_of(b));
}

template <class T>
struct Pairs {
  std::vector<T> x;
  std::vector<T> y;
};

template <class T>
Pairs<T> sample(samples::Region region, Base base, size_t count, uint64_t seed) {
  samples::Sampler sampler(kFormat<T>, reference_base(base), seed);
  Pairs<T> pairs;
  while (pairs.x.size() < count) {
    const samples::Pair pair = sampler.next(region);
    pairs.x.push_back(with_bits<T>(pair.x));
    pairs.y.push_back(with_bits<T>(pair.y));
  }
  return pairs;
}

// The public call, but on an instruction set of the test's choosing.
inline void run_on(cpu::Isa isa, const ConstView& x, const ConstView& y, const View& out,
                   Base base = Base::e, Mode mode = Mode::accurate) {
  cpu::run(core::make_plan(x, y, out), base, mode, *cpu::kernels_if_available(isa));
}

template <class T>
testing::AssertionResult meets_contract(Base base, Mode mode, T x, T y, T result) {
  const double a = value_of(x);
  const double b = value_of(y);
  std::ostringstream call;
  call << std::hexfloat << kFormat<T>.name << (base == Base::e ? " logaddexp(" : " logaddexp2(")
       << a << ", " << b << (mode == Mode::fast ? ", fast)" : ")") << " gave " << value_of(result);
  if (sizeof(T) == 2 || (sizeof(T) == 4 && mode == Mode::accurate)) {
    const double expected = reference::logaddexp(kFormat<T>, reference_base(base), a, b);
    if (reference::identical(value_of(result), expected)) return testing::AssertionSuccess();
    call << ", not " << expected;
  } else {
    const double error = error_in_ulps(kFormat<T>, reference_base(base), a, b, value_of(result));
    if (error < (mode == Mode::fast ? 4 : 1)) return testing::AssertionSuccess();
    call << std::defaultfloat << ", off by " << error << " ULP";
  }
  return testing::AssertionFailure() << call.str();
}

}  // namespace logaddexp::test
