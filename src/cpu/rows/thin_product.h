// Products that would be mostly padding in tiles: dot and outer products, a matrix by a vector, and
// many tiny ones. Each entry is then a row of terms a + b, which the drivers for rows take.
#pragma once

#include "core/product.h"
#include "cpu/runtime/context.h"

namespace logaddexp::cpu::rows {

bool is_thin(const core::Product& product);

void add_up_entries(const core::Product& product, const Context& context);

}  // namespace logaddexp::cpu::rows
