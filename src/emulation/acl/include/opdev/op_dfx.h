// How a composite operator announces its calls and its kernels. C++17.
#pragma once

#include <string_view>
#include <tuple>

#include "opdev/common_types.h"

namespace op {

// Each holds for this thread until the next. `name` is that of phase two.
void begin_phase_one(const char* name, std::tuple<const aclTensor*, const aclTensor*, bool> inputs,
                     std::tuple<const aclTensor*> outputs);
void begin_phase_two(const char* name);

void name_next_launch(aclOpExecutor* executor, const char* type);

}  // namespace op

// Like CANN's, these macros check the name of the function that they stand in.
#define LOGADDEXP_QUOTED(name) #name
#define LOGADDEXP_IN_FUNCTION(name) \
  static_assert(std::string_view(__func__) == LOGADDEXP_QUOTED(name))

#define DFX_IN(...) std::make_tuple(__VA_ARGS__)
#define DFX_OUT(...) std::make_tuple(__VA_ARGS__)
#define L2_DFX_PHASE_1(name, inputs, outputs)    \
  LOGADDEXP_IN_FUNCTION(name##GetWorkspaceSize); \
  op::begin_phase_one(#name, inputs, outputs)
#define L2_DFX_PHASE_2(name)   \
  LOGADDEXP_IN_FUNCTION(name); \
  op::begin_phase_two(#name)
#define L0_DFX(Type, ...)      \
  LOGADDEXP_IN_FUNCTION(Type); \
  op::name_next_launch(executor, #Type)
#define OP_TYPE_REGISTER(Type) constexpr const char* k##Type = #Type
