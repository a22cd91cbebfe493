// PyTorch's threads, borrowed. They spin for milliseconds after each of its operators, so threads
// of our own would have to fight them for the cores.
#pragma once

#include "dispatch/dispatch.h"

namespace logaddexp::python::torch {

// Uses torch.get_num_threads() of them, or our own setting if that is lower. PyTorch must have been
// imported.
dispatch::Cpu borrow_pool();

}  // namespace logaddexp::python::torch
