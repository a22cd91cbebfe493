#include "cpu/isa.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <string>
#include <string_view>

#include "cpu/kernel.h"
#include "logaddexp/types.h"

namespace logaddexp::cpu {
namespace {

constexpr const char* kNames[] = {"scalar", "neon", "avx2", "avx512"};

Isa parse_limit(const char* limit) {
  if (limit == nullptr || *limit == '\0') return Isa::avx512;
  const auto* name = std::find(std::begin(kNames), std::end(kNames), std::string_view(limit));
  if (name == std::end(kNames)) {
    throw Error(std::string("LOGADDEXP_ISA is \"") + limit +
                "\"; the choices are avx512, avx2, neon and scalar");
  }
  return static_cast<Isa>(name - std::begin(kNames));
}

}  // namespace

const char* name_of(Isa isa) { return kNames[static_cast<int>(isa)]; }

std::vector<Isa> available_isas() {
  std::vector<Isa> isas;
  for (const Isa isa : {Isa::scalar, Isa::neon, Isa::avx2, Isa::avx512}) {
    if (kernels_if_available(isa) != nullptr) isas.push_back(isa);
  }
  return isas;
}

Isa choose_isa(const char* limit) {
  const std::vector<Isa> isas = available_isas();
  return *std::prev(std::upper_bound(isas.begin(), isas.end(), parse_limit(limit)));
}

Isa default_isa() {
  static const Isa isa = choose_isa(std::getenv("LOGADDEXP_ISA"));
  return isa;
}

}  // namespace logaddexp::cpu
