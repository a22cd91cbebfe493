// A call from XLA, as views and a device.
#pragma once

#include <memory_resource>
#include <span>

#include "dispatch/dispatch.h"
#include "xla.h"

namespace logaddexp::python::xla {

// It is also a GPU's workspace, since XLA has taken most of the card.
class Call final : private std::pmr::memory_resource {
 public:
  // What XLA itself has reported is handed back to it.
  struct Failure {
    Error* error;
  };

  Call(const Frame& frame, bool is_on_gpu) : frame_(frame) {
    const Attributes& attributes = frame.attributes;
    if (attributes.size != 1 || attributes.kinds[0] != kArrayAttribute ||
        attributes.items[0]->type != kInt64) {
      throw ArgumentError("the options must be one array of int64");
    }
    options_ = {attributes.items[0]->data, attributes.items[0]->size};
    if (!is_on_gpu) return;
    GetStream request{{sizeof request}, frame.context, nullptr};
    check(frame.api->get_stream(&request));
    GetDevice device{{offsetof(GetDevice, ordinal) + sizeof device.ordinal}, frame.context, 0};
    check(frame.api->get_device(&device));
    device_ = dispatch::Gpu{static_cast<CUstream_st*>(request.stream), this, device.ordinal};
  }

  const dispatch::Device& device() const { return device_; }
  View input(int i) const { return view_of(frame_.inputs, i); }
  View output(int i) const { return view_of(frame_.outputs, i); }

  int64_t option(size_t i) const {
    if (i >= options_.size()) throw ArgumentError("an option is missing");
    return options_[i];
  }
  Dims options_from(size_t i) const { return options_.subspan(std::min(i, options_.size())); }

 private:
  static void check(Error* error) {
    if (error != nullptr) throw Failure{error};
  }

  static DType dtype_of(Type type) {
    if (type == kBool) return DType::boolean;
    if (type == kInt64) return DType::int64;
    if (type == kFloat16) return DType::float16;
    if (type == kBfloat16) return DType::bfloat16;
    if (type == kFloat32) return DType::float32;
    if (type == kFloat64) return DType::float64;
    throw ArgumentError("the kernels take float16, bfloat16, float32 and float64");
  }

  static View view_of(const Buffers& buffers, int i) {
    if (i >= buffers.size) throw ArgumentError("an operand is missing");
    const Buffer& buffer = *buffers.items[i];
    return {buffer.data, dtype_of(buffer.type), std::span(buffer.shape, buffer.rank)};
  }

  void* do_allocate(size_t bytes, size_t alignment) override {
    Allocate request{{sizeof request}, frame_.context, bytes, alignment, nullptr};
    check(frame_.api->allocate(&request));
    return request.data;
  }
  void do_deallocate(void* memory, size_t bytes, size_t /*alignment*/) override {
    Free request{{sizeof request}, frame_.context, bytes, memory};
    frame_.api->free(&request);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  const Frame& frame_;
  std::span<const int64_t> options_;
  dispatch::Device device_;
};

}  // namespace logaddexp::python::xla
