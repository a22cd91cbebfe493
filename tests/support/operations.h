// The operations under test, each with its reference.
#pragma once

#include <string>

#include "dispatch/operation.h"
#include "support/reference.h"

namespace logaddexp::test {

struct Subject {
  const dispatch::Operation& op;
  reference::Op reference;
};

template <class Op>
constexpr reference::Op kReference = {};

// So an operation without a reference does not compile.
#define LOGADDEXP_REFERENCE(name, Descriptor) \
  template <>                                 \
  inline constexpr reference::Op kReference<ops::Descriptor> = reference::Op::name;
LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_REFERENCE)
#undef LOGADDEXP_REFERENCE

#define LOGADDEXP_SUBJECT(name, Descriptor) \
  {dispatch::kOperation<ops::Descriptor>, reference::Op::name},
inline constexpr Subject kSubjects[] = {LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_SUBJECT)};
#undef LOGADDEXP_SUBJECT

// Of the Ascend operator for one of the two sums.
inline std::string ascend_type(const Subject& subject, Mode mode) {
  const bool is_fast = mode == Mode::fast;
  if (subject.op.base == Base::e) return is_fast ? "LogAddExpFast" : "LogAddExpInner";
  return is_fast ? "LogAddExpBaseTwoFast" : "LogAddExpBaseTwo";
}

// Calls `function` with the subject's descriptor.
template <class Function>
void with_descriptor(const Subject& subject, const Function& function) {
#define LOGADDEXP_CALL(name, Descriptor) \
  if (subject.reference == reference::Op::name) function(ops::Descriptor{});
  LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_CALL)
#undef LOGADDEXP_CALL
}

}  // namespace logaddexp::test
