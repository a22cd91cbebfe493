// Every back end's operations on rows behind one call, and a fixture that runs on each, in each
// type.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "ops/all.h"
#include "support/rows.h"
#include "ut/array.h"

namespace logaddexp::test {

struct RowBackend {
  template <class Op>
  void run(const core::Argument (&arguments)[std::size(Op::kParameters)], const Dims& axes = {},
           const core::Options& options = {}) const {
    call({ops::kSignature<Op>, arguments, axes, options});
  }

  std::string name;
  std::function<void(const core::Call&)> call;
};

// Each instruction set here, and the CUDA kernels if their PTX can be run.
const std::vector<RowBackend>& row_backends();

class OnRows : public testing::TestWithParam<std::tuple<size_t, DType>> {
 public:
  static auto all() {
    return testing::Combine(
        testing::Range<size_t>(0, row_backends().size()),
        testing::Values(DType::float16, DType::bfloat16, DType::float32, DType::float64));
  }

  static std::string name(const testing::TestParamInfo<ParamType>& info) {
    return format_of(std::get<1>(info.param)).name +
           ("_" + row_backends()[std::get<0>(info.param)].name);
  }

 protected:
  // Of trials or terms that reach the last stage, which takes the runner of CUDA kernels long in
  // float64.
  int affordable(int count) const {
    return backend_.name == "cuda" && type_ == DType::float64 ? count / 10 : count;
  }

  const RowBackend& backend_ = row_backends()[std::get<0>(GetParam())];
  DType type_ = std::get<1>(GetParam());
  const reference::Format& format_ = format_of(type_);
  Random random_ = seeded(4 * std::get<0>(GetParam()) + static_cast<uint64_t>(type_));
};

}  // namespace logaddexp::test
