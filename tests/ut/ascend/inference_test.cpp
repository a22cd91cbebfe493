// The Ascend operator's inference of shapes and types.
#include <gtest/gtest.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "emulation/sim/operator.h"

namespace {

using List = std::vector<int64_t>;

std::optional<List> inferred(const List& x, const List& y) {
  gert::InferShapeContext context{{{x}, {y}}, {{{7, 7, 7, 7, 7}}}};
  if (logaddexp::sim::definition_of("LogAddExpInner").infer_shape(&context) != ge::GRAPH_SUCCESS)
    return std::nullopt;
  return context.outputs[0].extents;
}

TEST(AscendInference, Shapes) {
  EXPECT_EQ(inferred({4, 1, 0}, {3, 1}), (List{4, 3, 0}));
  EXPECT_EQ(inferred({}, {}), List{});
  EXPECT_EQ(inferred({2, 3}, {2}), std::nullopt);
}

TEST(AscendInference, UnknownExtentsAndRank) {
  EXPECT_EQ(inferred({-1, -1, -1, -1, 1, 5}, {-1, 1, 0, -1, -1}), (List{-1, -1, -1, 0, -1, 5}));
  EXPECT_EQ(inferred({-2}, {3, 4}), List{-2});
  EXPECT_EQ(inferred({3}, {-2}), List{-2});
  EXPECT_EQ(inferred({-1, 2}, {3}), std::nullopt);
}

TEST(AscendInference, Types) {
  gert::InferDataTypeContext context{{ge::DT_BF16, ge::DT_BF16}, {ge::DT_UNDEFINED}};
  EXPECT_EQ(logaddexp::sim::definition_of("LogAddExpInner").infer_data_type(&context),
            ge::GRAPH_SUCCESS);
  EXPECT_EQ(context.outputs[0], ge::DT_BF16);
  context.inputs[1] = ge::DT_FLOAT;
  EXPECT_EQ(logaddexp::sim::definition_of("LogAddExpInner").infer_data_type(&context),
            ge::GRAPH_FAILED);
}

}  // namespace
