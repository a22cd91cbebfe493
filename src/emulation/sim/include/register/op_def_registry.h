// The part of CANN's op_host interface that our operator uses, on the simulator. Members that CANN
// does not have are in lower case: the simulator fills and reads the objects through them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <string>
#include <utility>
#include <vector>

namespace ge {

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xffffffff;

enum DataType { DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT32 = 3, DT_BF16 = 27, DT_UNDEFINED = 28 };
enum Format { FORMAT_ND = 2 };

}  // namespace ge

namespace fe {

struct PlatFormInfos {
  uint32_t vector_cores;
  uint64_t buffer_bytes;
};

}  // namespace fe

namespace gert {

struct Shape {
  size_t GetDimNum() const { return extents.size(); }
  int64_t GetDim(size_t axis) const { return extents.at(axis); }
  // As in CANN, the extents of added axes are not set.
  void SetDimNum(size_t rank) { extents.resize(rank, INT64_MIN); }
  void AppendDim(int64_t extent) { extents.push_back(extent); }

  std::vector<int64_t> extents;
};

struct StorageShape {
  const Shape& GetStorageShape() const { return shape; }

  Shape shape;
};

struct CompileTimeTensorDesc {
  ge::DataType GetDataType() const { return type; }

  ge::DataType type;
};

template <class T>
struct TypedContinuousVector {
  size_t GetSize() const { return values.size(); }
  const T* GetData() const { return values.data(); }

  std::vector<T> values;
};

template <class List>
auto* element_or_null(List& list, size_t index) {
  return index < list.size() ? &list[index] : nullptr;
}

struct RuntimeAttrs {
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return element_or_null(lists, index);
  }

  std::vector<TypedContinuousVector<int64_t>> lists;
};

struct InferShapeContext {
  const Shape* GetInputShape(size_t index) const { return element_or_null(inputs, index); }
  Shape* GetOutputShape(size_t index) { return element_or_null(outputs, index); }

  std::vector<Shape> inputs;
  std::vector<Shape> outputs;
};

struct InferDataTypeContext {
  ge::DataType GetInputDataType(size_t index) const { return inputs.at(index); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    outputs.at(index) = type;
    return ge::GRAPH_SUCCESS;
  }

  std::vector<ge::DataType> inputs;
  std::vector<ge::DataType> outputs;
};

struct TilingContext {
  const StorageShape* GetInputShape(size_t i) const { return element_or_null(input_shapes, i); }
  const StorageShape* GetOutputShape(size_t i) const { return element_or_null(output_shapes, i); }
  const CompileTimeTensorDesc* GetInputDesc(size_t i) const { return element_or_null(inputs, i); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t i) const { return element_or_null(outputs, i); }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }
  fe::PlatFormInfos* GetPlatformInfo() { return &platform; }

  // As in CANN, the bytes arrive uninitialised.
  template <class T>
  T* GetTilingData() {
    static_assert(sizeof(T) <= 8192);
    tiling_data.assign(sizeof(T), 0xa5);
    return reinterpret_cast<T*>(tiling_data.data());
  }
  ge::graphStatus SetBlockDim(uint32_t count) {
    block_dim = count;
    return ge::GRAPH_SUCCESS;
  }
  size_t* GetWorkspaceSizes(size_t count) {
    workspace_sizes.assign(count, ~size_t{0});
    return workspace_sizes.data();
  }

  std::vector<StorageShape> input_shapes;
  std::vector<StorageShape> output_shapes;
  std::vector<CompileTimeTensorDesc> inputs;
  std::vector<CompileTimeTensorDesc> outputs;
  RuntimeAttrs attributes;
  fe::PlatFormInfos platform;
  std::vector<uint8_t> tiling_data;
  uint32_t block_dim = 0;
  std::vector<size_t> workspace_sizes;
};

}  // namespace gert

namespace ops {

enum Option { OPTIONAL, REQUIRED };

struct OpParamDef {
  OpParamDef& ParamType(Option /*option*/) { return *this; }
  OpParamDef& DataType(std::vector<ge::DataType> list) {
    types = std::move(list);
    return *this;
  }
  OpParamDef& Format(const std::vector<ge::Format>& list) {
    formats = list.size();
    return *this;
  }
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*list*/) { return *this; }

  std::vector<ge::DataType> types;
  size_t formats = 0;
};

struct OpAttrDef {
  OpAttrDef& AttrType(Option /*option*/) { return *this; }
  OpAttrDef& ListInt(std::vector<int64_t> values) {
    default_values = std::move(values);
    return *this;
  }

  std::vector<int64_t> default_values;
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) {
    tiling = function;
    return *this;
  }
  void AddConfig(const char* soc) { socs.emplace_back(soc); }

  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  std::vector<std::string> socs;
};

struct OpDef {
  explicit OpDef(const char* /*type*/) {}

  OpParamDef& Input(const char* /*name*/) { return inputs.emplace_back(); }
  OpParamDef& Output(const char* /*name*/) { return outputs.emplace_back(); }
  OpAttrDef& Attr(const char* /*name*/) { return attributes.emplace_back(); }
  OpAICoreDef& AICore() { return ai_core; }
  void SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) {
    infer_shape = function;
  }
  void SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) {
    infer_data_type = function;
  }

  std::deque<OpParamDef> inputs;
  std::deque<OpParamDef> outputs;
  std::deque<OpAttrDef> attributes;
  OpAICoreDef ai_core;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_data_type)(gert::InferDataTypeContext*) = nullptr;
};

// The operator of a type that OP_ADD has named.
template <class Definition>
const OpDef& definition(const char* type) {
  static const auto* const op = new Definition(type);
  return *op;
}

}  // namespace ops

// The simulator calls these by name. A static registrar would be dropped from its archive.
#define OP_ADD(Type)                                                      \
  const OpDef& definition_of_##Type() { return definition<Type>(#Type); } \
  static_assert(true)
