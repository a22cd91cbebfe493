// The accuracy contract.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "support/known.h"
#include "ut/cases.h"
#include "ut/conformance/fixture.h"

namespace logaddexp::test {

class Values : public Conformance {
 protected:
  // MPFR is slow, so a back end that promises the portable kernels' bits is held to those.
  void check(const Pairs& pairs, Mode mode) {
    if (is_portable_ || backend_.device == Device::ascend) {
      judge(pairs, mode);
    } else if (!same(results_on(backend_, pairs, mode), results_on(portable_, pairs, mode))) {
      FAIL() << same(judge(pairs, mode), results_on(portable_, pairs, mode)).message();
    }
  }

  void check(const std::vector<double>& x, const std::vector<double>& y) {
    for (const Mode mode : modes()) check({Array::of(type_, x), Array::of(type_, y)}, mode);
  }
};

TEST_P(Values, TableRows) {
  const Pairs pairs = read_cases(subject_.op, type_).pairs;
  for (const Mode mode : modes()) check(pairs, mode);
}

TEST_P(Values, SampledPairs) {
  for (const auto& [name, region] : samples::kRegions) {
    SCOPED_TRACE(name);
    for (const Mode mode : modes()) {
      const bool is_fast = mode == Mode::fast;
      check(sample(region,
                   !is_fast             ? 6000
                   : format_.bytes == 2 ? 200
                                        : 2000,
                   is_fast ? 2 : 1),
            mode);
    }
  }
}

// Whole vectors of them are passed over, so they come in stretches, which end at any position.
TEST_P(Values, MaskedStretches) {
  const double far = (2 + format_.precision - format_.min_exponent) *
                     (subject_.op.base == Base::e ? std::log(2) : 1);
  const double huge = decode(format_, encode(format_, INFINITY) - 1);
  const std::pair<double, double> kinds[] = {
      {0, -INFINITY},   {-0.0, -INFINITY},    {-6e4, 1.5},  {-INFINITY, -INFINITY},
      {NAN, -INFINITY}, {INFINITY, NAN},      {huge, huge}, {0, -far - 2},
      {0, 4 - far},     {INFINITY, INFINITY}, {1, 1}};
  std::vector<double> x;
  std::vector<double> y;
  for (const auto& [a, b] : kinds) {
    x.insert(x.end(), 700, a);
    y.insert(y.end(), 700, b);
  }
  check(x, y);
}

// Each operation in each type takes the pairs that are hard for any.
TEST_P(Values, KnownPairs) {
  std::vector<double> x;
  std::vector<double> y;
  for (const reference::Known& known : reference::kKnown) {
    x.push_back(known.x);
    y.push_back(known.y);
  }
  for (const Mode mode : modes()) judge({Array::of(type_, x), Array::of(type_, y)}, mode);
}

// At both ends of binades from the subnormals up. In the lowest ones the gap is subnormal.
TEST_P(Values, NeighbouringOperands) {
  const int fraction = format_.precision - 1;
  const uint64_t binades = encode(format_, INFINITY) >> fraction;
  std::vector<double> x;
  std::vector<double> y;
  for (uint64_t binade = 0; binade < binades; binade += binade < 64 ? 1 : 1 + binades / 256) {
    for (const uint64_t steps : {1, 2, 7}) {
      for (const uint64_t start : {(binade << fraction) + 7, (binade + 1) << fraction}) {
        const double outer = decode(format_, start);
        const double inner = decode(format_, start - steps);
        x.insert(x.end(), {outer, -inner, outer});
        y.insert(y.end(), {inner, -outer, -inner});
      }
    }
  }
  check(x, y);
}

}  // namespace logaddexp::test
