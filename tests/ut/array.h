// Elements of a type that is chosen at run time, so that no test is compiled once for each.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "logaddexp/types.h"
#include "support/reference.h"
#include "support/samples.h"
#include "ut/layout.h"

namespace logaddexp::test {

inline const reference::Format& format_of(DType type) {
  static constexpr reference::Format kFormats[] = {reference::kFloat16, reference::kBfloat16,
                                                   reference::kFloat32, reference::kFloat64};
  return kFormats[static_cast<int>(type)];
}

class Array {
 public:
  // Zeros.
  Array(DType type, int64_t size)
      : type_(type), width_(format_of(type).bytes), bytes_(size * width_) {}

  // Each rounded to nearest.
  static Array of(DType type, const std::vector<double>& values) {
    Array array(type, std::ssize(values));
    for (int64_t i = 0; i < array.size(); ++i) array.set(i, values[i]);
    return array;
  }

  DType type() const { return type_; }
  int64_t size() const { return std::ssize(bytes_) / width_; }
  void* address(int64_t i) { return bytes_.data() + i * width_; }
  const void* address(int64_t i) const { return bytes_.data() + i * width_; }

  uint64_t bits(int64_t i) const {
    uint64_t pattern = 0;
    std::memcpy(&pattern, address(i), width_);
    return pattern;
  }
  void set_bits(int64_t i, uint64_t pattern) { std::memcpy(address(i), &pattern, width_); }

  double operator[](int64_t i) const { return decode(format_of(type_), bits(i)); }
  void set(int64_t i, double value) { set_bits(i, encode(format_of(type_), value)); }

  View view() { return {address(0), type_, size()}; }
  ConstView view() const { return {address(0), type_, size()}; }
  View view(const Layout& as) { return {address(as.offset), type_, as.shape, as.strides}; }
  ConstView view(const Layout& as) const {
    return {address(as.offset), type_, as.shape, as.strides};
  }

  // Equal bits, but any NaN is as good as another.
  friend testing::AssertionResult same(const Array& actual, const Array& expected) {
    if (actual.bytes_ == expected.bytes_) return testing::AssertionSuccess();
    if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
    for (int64_t i = 0; i < actual.size(); ++i) {
      if (actual.bits(i) == expected.bits(i) || reference::identical(actual[i], expected[i])) {
        continue;
      }
      return testing::AssertionFailure()
             << "element " << i << " is " << actual[i] << ", not " << expected[i];
    }
    return testing::AssertionSuccess();
  }

 private:
  DType type_;
  int64_t width_;
  std::vector<unsigned char> bytes_;
};

struct Pairs {
  int64_t size() const { return x.size(); }

  Array x;
  Array y;
};

inline Pairs sample(reference::Op op, DType type, samples::Region region, int64_t count,
                    uint64_t seed) {
  samples::Sampler sampler(format_of(type), op, seed);
  Pairs pairs{{type, count}, {type, count}};
  for (int64_t i = 0; i < count; ++i) {
    const samples::Pair pair = sampler.next(region);
    pairs.x.set_bits(i, pair.x);
    pairs.y.set_bits(i, pair.y);
  }
  return pairs;
}

inline Array correctly_rounded(reference::Op op, const Pairs& pairs) {
  Array results = pairs.x;
  for (int64_t i = 0; i < pairs.size(); ++i) {
    results.set(i, rounded(format_of(results.type()), op, pairs.x[i], pairs.y[i]));
  }
  return results;
}

}  // namespace logaddexp::test
