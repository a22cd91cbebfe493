// Runs each suite for every operation, type and back end. The suites are headers because a
// translation unit with GoogleTest costs more to compile and lint than any of them.

#include "ut/conformance/derivatives.h"
#include "ut/conformance/layouts.h"
#include "ut/conformance/overlap.h"
#include "ut/conformance/reference.h"
#include "ut/conformance/refusals.h"
#include "ut/conformance/special_values.h"
#include "ut/conformance/values.h"

namespace logaddexp::test {
namespace {

std::vector<Target> forward_targets() {
  std::vector<Target> targets;
  for (const TypedSubject& typed : in_all_types()) {
    for (const Backend& backend : backends_of(*typed.subject)) {
      if (!backend.is_aclnn || typed.type != DType::float64) targets.push_back({typed, backend});
    }
  }
  return targets;
}

std::vector<Target> backward_targets() {
  std::vector<Target> targets = forward_targets();
  std::erase_if(targets, [](const Target& target) { return !target.backend.backward; });
  return targets;
}

}  // namespace

LOGADDEXP_RUN_FOR(Values, forward_targets());
LOGADDEXP_RUN_FOR(SpecialValues, forward_targets());
LOGADDEXP_RUN_FOR(Layouts, forward_targets());
LOGADDEXP_RUN_FOR(Overlap, forward_targets());
LOGADDEXP_RUN_FOR(Refusals, forward_targets());
LOGADDEXP_RUN_FOR(Derivatives, backward_targets());
LOGADDEXP_RUN_FOR(BackwardRefusals, backward_targets());

}  // namespace logaddexp::test
