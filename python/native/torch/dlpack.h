// The part of DLPack's binary interface, major version 1, that reads a tensor without owning it.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>

namespace logaddexp::python::dlpack {

inline constexpr uint32_t kMajorVersion = 1;
inline constexpr int32_t kCpu = 1;
inline constexpr int32_t kCuda = 2;
inline constexpr uint8_t kInt = 0;
inline constexpr uint8_t kFloat = 2;
inline constexpr uint8_t kBfloat = 4;
inline constexpr uint8_t kBool = 6;

struct Tensor {
  void* data;
  int32_t device_type;
  int32_t device_index;
  int32_t rank;
  uint8_t type_code;
  uint8_t type_bits;
  uint16_t type_lanes;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
};

// What a tensor type's __dlpack_c_exchange_api__ capsule points at.
struct ExchangeApi {
  uint32_t major_version;
  uint32_t minor_version;
  const ExchangeApi* older;
  void (*owning_calls[3])();
  int (*describe)(void* python_object, Tensor* tensor);  // not 0: a Python error is set
  int (*current_stream)(int32_t device_type, int32_t device_index, void** stream);  // likewise
};

inline const ExchangeApi& exchange_api_of(nanobind::handle tensor_type) {
  const auto* api = static_cast<const ExchangeApi*>(PyCapsule_GetPointer(
      tensor_type.attr("__dlpack_c_exchange_api__").ptr(), "dlpack_exchange_api"));
  if (api == nullptr) throw nanobind::python_error();
  while (api != nullptr && api->major_version != kMajorVersion) api = api->older;
  if (api == nullptr || api->describe == nullptr) {
    throw nanobind::import_error("this PyTorch does not describe its tensors in DLPack 1");
  }
  return *api;
}

}  // namespace logaddexp::python::dlpack
