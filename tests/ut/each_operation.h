// A fixture whose tests run for every operation in several types.
#pragma once

#include <gtest/gtest.h>

#include <initializer_list>
#include <ostream>
#include <vector>

#include "dispatch/dispatch.h"
#include "support/operations.h"
#include "ut/array.h"

namespace logaddexp::test {

struct TypedSubject {
  // It ends the test's name.
  friend std::ostream& operator<<(std::ostream& text, const TypedSubject& typed) {
    return text << typed.subject->op.name << '_' << format_of(typed.type).name;
  }

  const Subject* subject;
  DType type;
};

inline std::vector<TypedSubject> subjects_in(std::initializer_list<DType> types) {
  std::vector<TypedSubject> all;
  for (const Subject& subject : kSubjects) {
    for (const DType type : types) all.push_back({&subject, type});
  }
  return all;
}

inline std::vector<TypedSubject> in_all_types() {
  return subjects_in({DType::float16, DType::bfloat16, DType::float32, DType::float64});
}

template <class Parameter = TypedSubject>
class EachOperation : public testing::TestWithParam<Parameter> {
 protected:
  void TearDown() override { dispatch::set_thread_limit(0); }

  Pairs sample(samples::Region region, int64_t count, uint64_t seed) const {
    return test::sample(subject_.reference, type_, region, count, seed);
  }

  const Subject& subject_ = *this->GetParam().subject;
  const DType type_ = this->GetParam().type;
  const reference::Format& format_ = format_of(type_);
};

#define LOGADDEXP_RUN_FOR(Suite, parameters)                       \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(parameters), \
                           testing::PrintToStringParamName())

}  // namespace logaddexp::test
