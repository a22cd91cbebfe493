// A GPU call's scratch memory, from PyTorch's allocator, whose cache may hold the whole card.
#pragma once

#include <memory_resource>
#include <vector>

#include "../gil.h"
#include "access.h"

namespace logaddexp::python::torch {

// It is made and destroyed with the GIL held, and used without.
class Workspace final : public std::pmr::memory_resource {
 public:
  Workspace(const Access& access, const Tensor& model) : access_(access), model_(model) {}

 private:
  void* do_allocate(size_t bytes, size_t /*alignment*/) override {
    const WithGil acquire;
    const auto doubles = static_cast<int64_t>((bytes + sizeof(double) - 1) / sizeof(double));
    return tensors_.emplace_back(access_.empty(model_, {{doubles}, {1}}, DType::float64)).data;
  }
  void do_deallocate(void* /*memory*/, size_t /*bytes*/, size_t /*alignment*/) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  const Access& access_;
  const Tensor& model_;
  std::vector<Tensor> tensors_;
};

}  // namespace logaddexp::python::torch
