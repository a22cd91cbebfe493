// Runs a kernel over a grid.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ptx/counts.h"
#include "ptx/memory.h"
#include "ptx/module.h"

namespace logaddexp::ptx {

// CUDA's dim3.
struct Extent {
  int64_t count() const { return int64_t{x} * y * z; }

  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

struct Grid {
  Extent blocks;
  Extent threads;
  size_t dynamic_shared_bytes = 0;
  bool is_backwards = false;  // the order of the blocks, and of the warps between barriers
};

// There is a pointer to each of the kernel's arguments. Throws Fault or Unknown.
Counts launch(Module& module, std::string_view kernel, const Grid& grid, void* const* arguments,
              std::span<const Range> exposed);

std::string demangled(const std::string& name);

}  // namespace logaddexp::ptx
