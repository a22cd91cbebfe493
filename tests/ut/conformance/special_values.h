// NaN, infinities, signed zeros and the ends of the range, with each other.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "ut/conformance/fixture.h"

namespace logaddexp::test {

inline Pairs special_pairs(DType type) {
  const reference::Format& format = format_of(type);
  const uint64_t normal = uint64_t{1} << (format.precision - 1);
  const uint64_t infinity = encode(format, INFINITY);
  const uint64_t sign = encode(format, -0.0);
  std::vector<uint64_t> values;
  for (const uint64_t size : {uint64_t{0}, uint64_t{1}, normal - 1, normal, encode(format, 1),
                              infinity - 1, infinity, infinity + 1, sign - 1}) {
    values.insert(values.end(), {size, size | sign});
  }
  const int64_t count = std::ssize(values);
  Pairs pairs{{type, count * count}, {type, count * count}};
  for (int64_t i = 0; i < pairs.size(); ++i) {
    pairs.x.set_bits(i, values[i / count]);
    pairs.y.set_bits(i, values[i % count]);
  }
  return pairs;
}

using SpecialValues = Conformance;

TEST_P(SpecialValues, EveryPair) {
  for (const Mode mode : modes()) judge(special_pairs(type_), mode);
}

// A kernel may treat a vector with a special lane differently.
TEST_P(SpecialValues, LeaveTheirNeighboursAlone) {
  constexpr int64_t kSpacing = 37;
  const Pairs special = special_pairs(type_);
  for (const Mode mode : modes()) {
    const Array alone = results_on(backend_, special, mode);
    Pairs pairs = sample(samples::Region::normal, special.size() * kSpacing, 1);
    Array expected = results_on(backend_, pairs, mode);
    for (int64_t i = 0; i < special.size(); ++i) {
      pairs.x.set_bits(i * kSpacing, special.x.bits(i));
      pairs.y.set_bits(i * kSpacing, special.y.bits(i));
      expected.set_bits(i * kSpacing, alone.bits(i));
    }
    EXPECT_TRUE(same(results_on(backend_, pairs, mode), expected));
  }
}

}  // namespace logaddexp::test
