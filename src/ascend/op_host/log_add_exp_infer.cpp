#include "log_add_exp_infer.h"

#include <exception>

#include "core/shape.h"
#include "shapes.h"

namespace logaddexp::ascend {
namespace {

constexpr int64_t kUnknownExtent = -1;
constexpr int64_t kUnknownRank = -2;  // as the only extent

// An unknown extent that meets a known one other than 1 must be 1 or that same extent.
Dims settled_by(Dims shape, const Dims& other) {
  for (size_t from_end = 1; from_end <= std::min(shape.size(), other.size()); ++from_end) {
    int64_t& extent = shape[shape.size() - from_end];
    const int64_t facing = other[other.size() - from_end];
    if (extent == kUnknownExtent && facing != kUnknownExtent && facing != 1) extent = 1;
  }
  return shape;
}

Dims broadcast_with_unknowns(const Dims& x, const Dims& y) {
  const Dims unknown_rank(kUnknownRank);
  if (x == unknown_rank || y == unknown_rank) return unknown_rank;
  return core::broadcast(settled_by(x, y), settled_by(y, x));
}

}  // namespace

ge::graphStatus infer_shape(gert::InferShapeContext* context) {
  const gert::Shape* const x = context->GetInputShape(0);
  const gert::Shape* const y = context->GetInputShape(1);
  gert::Shape* const out = context->GetOutputShape(0);
  if (x == nullptr || y == nullptr || out == nullptr) return ge::GRAPH_FAILED;
  try {
    const Dims shape = broadcast_with_unknowns(to_dims(*x), to_dims(*y));
    out->SetDimNum(0);
    for (const int64_t extent : shape) out->AppendDim(extent);
    return ge::GRAPH_SUCCESS;
  } catch (const std::exception&) {
    return ge::GRAPH_FAILED;
  }
}

ge::graphStatus infer_data_type(gert::InferDataTypeContext* context) {
  const ge::DataType type = context->GetInputDataType(0);
  if (context->GetInputDataType(1) != type) return ge::GRAPH_FAILED;
  return context->SetOutputDataType(0, type);
}

}  // namespace logaddexp::ascend
