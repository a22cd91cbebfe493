// An operation in one type on one back end, and the contract that it has there.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "ut/array.h"
#include "ut/conformance/backends.h"
#include "ut/each_operation.h"
#include "ut/layout.h"
#include "ut/throws.h"

namespace logaddexp::test {

struct Target : TypedSubject {
  friend std::ostream& operator<<(std::ostream& text, const Target& target) {
    return text << static_cast<const TypedSubject&>(target) << '_' << target.backend.name;
  }

  Backend backend;
};

class Conformance : public EachOperation<Target> {
 protected:
  using Device = Backend::Device;

  static std::vector<Mode> modes() { return {Mode::accurate, Mode::fast}; }

  static Array results_on(const Backend& backend, const Pairs& pairs, Mode mode) {
    Array out(pairs.x.type(), pairs.size());
    backend.forward(pairs.x.view(), pairs.y.view(), out.view(), mode);
    return out;
  }

  testing::AssertionResult meets_contract(Mode mode, double x, double y, double result) const {
    const reference::Op op = subject_.reference;
    bool is_right = false;
    if (backend_.device == Device::ascend) {
      is_right = meets_ascend_contract(format_, op, mode == Mode::fast, x, y, result);
    } else if (format_.bytes == 2 || mode == Mode::accurate) {
      is_right = reference::identical(result, rounded(format_, op, x, y));
    } else {
      is_right = error_in_ulps(format_, op, x, y, result) < 4;
    }
    if (is_right) return testing::AssertionSuccess();
    std::ostringstream text;
    text << std::hexfloat << '(' << x << ", " << y << (mode == Mode::fast ? ", fast)" : ")")
         << " gave " << result << " for " << rounded(format_, op, x, y);
    return testing::AssertionFailure() << text.str();
  }

  // Returns the back end's results, each of them held against MPFR.
  Array judge(const Pairs& pairs, Mode mode) const {
    Array out = results_on(backend_, pairs, mode);
    for (int64_t i = 0; i < out.size() && !HasFailure(); ++i) {
      EXPECT_TRUE(meets_contract(mode, pairs.x[i], pairs.y[i], out[i]));
    }
    return out;
  }

  template <class Kind>
  testing::AssertionResult refuses(const std::string& text,
                                   const std::function<void()>& call) const {
    return backend_.is_aclnn ? throws<Error>(text, call) : throws<Kind>(text, call);
  }

  Layout any_layout(const Dims& shape, bool may_repeat) {
    return random_layout(random_, shape, may_repeat, backend_.limits);
  }

  Dims any_shape(int64_t size) { return random_shape(random_, size, backend_.limits); }

  const Backend backend_ = GetParam().backend;
  const Backend portable_ = backends_of(subject_).front();
  const bool is_portable_ = backend_.name == portable_.name;

  // Each operation and type meets other layouts.
  Random random_ = seeded(4 * (&subject_ - kSubjects) + static_cast<int>(type_));
};

}  // namespace logaddexp::test
