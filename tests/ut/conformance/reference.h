// The reference itself, against results from elsewhere.
#pragma once

#include "support/known.h"
#include "ut/cases.h"
#include "ut/each_operation.h"

namespace logaddexp::test {

TEST(Reference, AgreesWithTheTable) {
  for (const auto& [subject, type] : in_all_types()) {
    if (!subject->op.is_sum) continue;
    const Table table = read_cases(subject->op, type);
    EXPECT_TRUE(same(correctly_rounded(subject->reference, table.pairs), table.expected));
  }
}

TEST(Reference, AgreesWithTheKnownResults) {
  for (const auto& [op, x, y, expected] : reference::kKnown) {
    const double result = rounded(reference::kFloat32, op, x, y);
    EXPECT_TRUE(reference::identical(result, expected)) << x << ' ' << y << " gave " << result;
  }
  for (const auto& [op, x, y, by_x, by_y] : reference::kKnownSlopes) {
    const reference::Derivatives slopes = derivatives(op, x, y);
    EXPECT_TRUE(std::isnan(by_x) ? std::isnan(slopes.x) && std::isnan(slopes.y)
                                 : slopes.x == by_x && slopes.y == by_y)
        << x << ' ' << y;
  }
}

}  // namespace logaddexp::test
