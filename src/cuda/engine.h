// From a plan to its kernels: map() if no output is reduced, and otherwise reduce(). A Device has
// launch(kernel), allocate(count) for doubles, which last until the Device ends, and is_wide(),
// which tests use to ask for 64-bit indices at any size.
#pragma once

#include <optional>

#include "core/dtype.h"
#include "core/pairwise.h"
#include "cuda/gradient_terms.h"
#include "cuda/packet_kernel.h"
#include "cuda/sum_kernel.h"
#include "cuda/transposing_kernel.h"
#include "cuda/work.h"

namespace logaddexp::cuda {

// Calls function(Index{}).
template <class Device, class Function>
void with_index(const core::Loops& loops, Device& device, const Function& function) {
  device.is_wide() || !fits_32_bits(loops) ? function(int64_t{}) : function(int32_t{});
}

template <class Work, class Device>
void map(const core::Plan& plan, Device& device) {
  const core::Loops& loops = plan.loops;
  if (loops.size == 0) return;
  with_index(loops, device, [&]<class Index>(Index) {
    if (const std::optional<size_t> cross = cross_axis(loops)) {
      device.launch(TransposingKernel<Work, Index>(Operands<Work>(plan), loops, *cross));
    } else {
      device.launch(PacketKernel<Work, Index>(Operands<Work>(plan), loops));
    }
  });
}

// Terms<Work, Index> is made of the plan, and is what a SumKernel takes.
template <template <class, class> class Terms, class Work, class Device>
void reduce(const core::Plan& plan, Device& device) {
  const core::Loops& loops = plan.loops;
  int64_t sums = 1;
  for (size_t i = 0; i < loops.rank; ++i) {
    if (loops.axes[i].stride[*plan.reduced] != 0) sums *= loops.axes[i].extent;
  }
  const SumGrid grid(sums, plan.has_terms ? loops.size / sums : 0,
                     loops.axes[0].stride[*plan.reduced] == 0, true);
  with_index(loops, device, [&]<class Index>(Index) {
    launch_sums<Index>(Terms<Work, Index>(plan), grid, device);
  });
}

template <class Op, class Device>
void forward(const core::Plan& plan, Mode mode, Device& device) {
  core::visit(plan.dtype[core::kOut], [&]<class T>(T) {
    mode == Mode::fast ? map<Forward<Op, T, arithmetic::kFastMode<T>>>(plan, device)
                       : map<Forward<Op, T, Mode::accurate>>(plan, device);
  });
}

template <class Op, class Device>
void backward(const core::Plan& pass, Device& device) {
  core::visit(pass.dtype[pass.reduced.value_or(core::kGrad)], [&]<class T>(T) {
    pass.reduced ? reduce<GradientTerms, Backward<Op, T>>(pass, device)
                 : map<Backward<Op, T>>(pass, device);
  });
}

}  // namespace logaddexp::cuda
