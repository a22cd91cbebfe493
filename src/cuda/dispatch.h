// From a plan to its kernels. A Device has launch(kernel), allocate(count) for doubles, which last
// until the Device ends, and is_wide(), which tests use to ask for 64-bit indices at any size.
#pragma once

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/backward_plan.h"
#include "core/dtype.h"
#include "core/plan.h"
#include "cuda/operations.h"
#include "cuda/packet_kernel.h"
#include "cuda/sum_kernel.h"
#include "cuda/transposing_kernel.h"

namespace logaddexp::cuda {

// Calls function(Index{}).
template <size_t kOperands, class Device, class Function>
void with_index(const core::BasicLoops<kOperands>& loops, Device& device,
                const Function& function) {
  device.is_wide() || !fits_32_bits(loops) ? function(int64_t{}) : function(int32_t{});
}

template <class Op, class Device>
void map(const Operands<Op>& operands, const core::BasicLoops<Op::kOperands>& loops,
         Device& device) {
  with_index(loops, device, [&]<class Index>(Index) {
    if (const std::optional<size_t> cross = cross_axis(loops)) {
      device.launch(TransposingKernel<Op, Index>(operands, loops, *cross));
    } else {
      device.launch(PacketKernel<Op, Index>(operands, loops));
    }
  });
}

template <class Op, class Index, class Device>
void sum(const Operands<Op>& operands, const core::BasicLoops<Op::kOperands>& loops,
         Device& device) {
  GradientTerms<Op, Index> terms{operands, 0, {}};
  int64_t sums = 1;
  for (const bool kept : {true, false}) {
    const uint32_t before = terms.axes.rank;
    for (size_t i = 0; i < loops.rank; ++i) {
      if ((loops.axes[i].stride[core::kGradY] != 0) != kept) continue;
      terms.axes.append(loops.axes[i]);
      if (kept) sums *= loops.axes[i].extent;
    }
    if (terms.axes.rank == before) terms.axes.append({1, {}});
    if (kept) terms.kept_rank = terms.axes.rank;
  }
  const bool is_empty = operands.at[core::kGrad] == nullptr;
  const SumGrid grid(sums, is_empty ? 0 : loops.size / sums,
                     loops.axes[0].stride[core::kGradY] == 0, true);
  double* const partial_sums = grid.slices > 1 ? device.allocate(grid.slices * sums) : nullptr;
  device.launch(SumKernel<decltype(terms), Index>(terms, grid, partial_sums));
  if (partial_sums == nullptr) return;
  using Slices = SliceTerms<decltype(terms), Index>;
  device.launch(SumKernel<Slices, Index>({terms, partial_sums, sums},
                                         SumGrid(sums, grid.slices, false, false), nullptr));
}

// Kernels only read their inputs; one array of pointers keeps their loops over operands simple.
template <class Op, class... Voids>
Operands<Op> operands_of(Voids*... pointers) {
  return {{static_cast<typename Op::Element*>(
      const_cast<void*>(static_cast<const void*>(pointers)))...}};
}

template <class T, Base kBase, class Device>
void forward(const core::Plan& plan, Mode mode, Device& device) {
  using Accurate = Forward<T, kBase, Mode::accurate>;
  using Fast = std::conditional_t<sizeof(T) == 2, Accurate, Forward<T, kBase, Mode::fast>>;
  if (mode == Mode::fast) {
    map(operands_of<Fast>(plan.x, plan.y, plan.out), plan.loops, device);
  } else {
    map(operands_of<Accurate>(plan.x, plan.y, plan.out), plan.loops, device);
  }
}

template <class T, Base kBase, class Device>
void backward(const core::BackwardPass& pass, Device& device) {
  using Op = Backward<T, kBase>;
  const auto operands = operands_of<Op>(pass.x, pass.y, pass.grad, pass.grad_x, pass.grad_y);
  if (!pass.sums && pass.grad != nullptr) return map(operands, pass.loops, device);
  with_index(pass.loops, device,
             [&]<class Index>(Index) { sum<Op, Index>(operands, pass.loops, device); });
}

template <class Device>
void dispatch(const core::Plan& plan, Base base, Mode mode, Device& device) {
  if (plan.loops.size == 0) return;
  core::visit(plan.dtype, [&]<class T>(T) {
    base == Base::e ? forward<T, Base::e>(plan, mode, device)
                    : forward<T, Base::two>(plan, mode, device);
  });
}

template <class Device>
void dispatch(const core::BackwardPlan& plan, Base base, Device& device) {
  for (size_t i = 0; i < plan.pass_count; ++i) {
    core::visit(plan.dtype, [&]<class T>(T) {
      base == Base::e ? backward<T, Base::e>(plan.passes[i], device)
                      : backward<T, Base::two>(plan.passes[i], device);
    });
  }
}

}  // namespace logaddexp::cuda
