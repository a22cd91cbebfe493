// A C interface to the library, through which cpu.py times it on PyTorch's own tensors.

#include <span>

#include "logaddexp/logaddexp.h"

namespace {

struct Tensor {
  void* data;
  int64_t dtype;
  int64_t rank;
  const int64_t* shape;
  const int64_t* strides;

  logaddexp::View view() const {
    const auto count = static_cast<size_t>(rank);
    return {data, static_cast<logaddexp::DType>(dtype), std::span(shape, count),
            std::span(strides, count)};
  }
};

}  // namespace

extern "C" {

LOGADDEXP_API void bridge_run(const Tensor* x, const Tensor* y, const Tensor* out, int mode) {
  logaddexp::logaddexp(x->view(), y->view(), out->view(), static_cast<logaddexp::Mode>(mode));
}

LOGADDEXP_API void bridge_set_threads(int count) { logaddexp::set_num_threads(count); }

LOGADDEXP_API const char* bridge_isa() { return logaddexp::isa(); }
}
