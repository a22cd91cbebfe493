// PyTorch's threads, borrowed. They spin for milliseconds after each of its operators, so threads
// of our own would have to fight them for the cores.
#pragma once

#include "dispatch/dispatch.h"

namespace logaddexp::python::torch {

// Uses no more threads than torch.get_num_threads(). PyTorch must have been imported.
dispatch::ParallelFor borrow_pool();

}  // namespace logaddexp::python::torch
