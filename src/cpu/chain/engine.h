// The CPU's entry point for chains.
#pragma once

#include "core/chain.h"
#include "cpu/runtime/context.h"

namespace logaddexp::cpu::chain {

// Finds the best paths if there is a path to write, and otherwise the sums over all paths.
void run(const core::Chain& chain, const Context& context);

}  // namespace logaddexp::cpu::chain
