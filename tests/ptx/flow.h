// Analyses of a decoded function's control flow.
#pragma once

#include "ptx/program.h"

namespace logaddexp::ptx {

// Sets each branch's `join`.
void find_joins(Function& function);

// PTX has a register for nearly every value. This lets those that live within one basic block share
// a few, so that a warp's registers stay in the host's cache. It sets `owns_result`.
void pack_registers(Function& function);

}  // namespace logaddexp::ptx
