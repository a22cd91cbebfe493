// Products that would be mostly padding in tiles: dot and outer products, a matrix by a vector, and
// many tiny ones. Each entry is then a row of terms a + b, which the drivers for rows take.
#pragma once

#include "core/product.h"
#include "cpu/runtime/context.h"

namespace logaddexp::cpu::rows {

bool is_thin(const core::Product& product);

void add_up_entries(const core::Product& product, const Context& context);

// Whether each operand is a number of the result's type.
bool result_holds_operands(const core::Product& product);

// Then a sum of two is often a midpoint of that type, and exact. Any other term puts the entry
// above it. This moves the ends of the entry's bracket accordingly.
void rise_above(double largest, bool has_others, double& first, double& second);

}  // namespace logaddexp::cpu::rows
