// How a composite operator announces its calls and its kernels. C++17.
#pragma once

#include <tuple>

#include "opdev/common_types.h"

namespace op {

// Each holds for this thread until the next. `name` is that of phase two.
void begin_phase_one(const char* name, const aclTensor* x, const aclTensor* y,
                     const aclTensor* out);
void begin_phase_two(const char* name);

}  // namespace op

#define DFX_IN(...) std::make_tuple(__VA_ARGS__)
#define DFX_OUT(...) std::make_tuple(__VA_ARGS__)
#define L2_DFX_PHASE_1(name, inputs, outputs) \
  op::begin_phase_one(#name, std::get<0>(inputs), std::get<1>(inputs), std::get<0>(outputs))
#define L2_DFX_PHASE_2(name) op::begin_phase_two(#name)
#define OP_TYPE_REGISTER(Type) constexpr const char* k##Type = #Type
