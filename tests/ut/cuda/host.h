// The Device of cuda/engine.h that runs a kernel's whole launch grid on the host.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <deque>
#include <stdexcept>
#include <vector>

#include "cuda/grid.h"

namespace logaddexp::test {

class Host {
 public:
  // Threads run forwards or backwards, so that a result that lacks a barrier comes out wrong.
  Host(bool is_wide, bool backwards) : is_wide_(is_wide), backwards_(backwards) {}

  bool is_wide() const { return is_wide_; }

  double* allocate(int64_t count) { return memory_.emplace_back(count, std::nan("")).data(); }

  template <class Kernel>
  void launch(const Kernel& kernel) const {
    if (kernel.blocks() < 1) throw std::logic_error("CUDA refuses a launch of no blocks");
    for (int64_t block = 0; block < kernel.blocks(); ++block) {
      run_block(kernel, backwards_ ? kernel.blocks() - 1 - block : block);
    }
  }

  template <class Kernel>
  void run_block(const Kernel& kernel, int64_t block) const {
    typename Kernel::Shared shared;
    std::memset(static_cast<void*>(&shared), 0xff, sizeof shared);
    run_phases<0>(kernel, static_cast<uint32_t>(block), shared);
  }

 private:
  template <int kPhase, class Kernel>
  void run_phases(const Kernel& kernel, uint32_t block, typename Kernel::Shared& shared) const {
    for (uint32_t i = 0; i < cuda::kThreads; ++i) {
      kernel.template run<kPhase>({block, backwards_ ? cuda::kThreads - 1 - i : i}, shared);
    }
    if constexpr (kPhase + 1 < Kernel::kPhases) run_phases<kPhase + 1>(kernel, block, shared);
  }

  bool is_wide_;
  bool backwards_;
  std::deque<std::vector<double>> memory_;
};

}  // namespace logaddexp::test
