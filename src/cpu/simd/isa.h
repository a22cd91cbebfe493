// Instruction sets, and the choice among them.
#pragma once

#include <cstdlib>
#include <vector>

namespace logaddexp::cpu {

// From the narrowest to the widest, which is the order that LOGADDEXP_ISA limits.
enum class Isa { scalar, neon, avx2, avx512 };

const char* name_of(Isa isa);

// Those that this build has and this CPU runs, narrowest first. Always starts with `scalar`.
std::vector<Isa> available_isas();

Isa widest_isa();

// The widest available one that `limit` allows. Null or empty is no limit.
Isa choose_isa(const char* limit);

// choose_isa() of LOGADDEXP_ISA, which is read until it first makes sense.
inline Isa default_isa() {
  static const Isa isa = choose_isa(std::getenv("LOGADDEXP_ISA"));
  return isa;
}

}  // namespace logaddexp::cpu
