// The instructions that compute one register from others, and what each costs in machine code.
#pragma once

#include <array>
#include <string_view>

#include "ptx/builder.h"
#include "ptx/syntax.h"

namespace logaddexp::ptx {

using Inputs = std::array<Operand, 4>;

void add_arithmetic(Builder& builder, Opcode& opcode, Operand result, const Inputs& in);

// Of two inputs, by its name in PTX, for atomics and reductions. `cas` has three.
Lanewise combination(std::string_view name, Type type);

// The `bits` bits of its first input from the position that is its second.
Lanewise extraction(int bits);

// Its first input, with its second from the position that is its third.
Lanewise concatenation();

}  // namespace logaddexp::ptx
