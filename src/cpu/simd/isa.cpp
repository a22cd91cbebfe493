#include "cpu/simd/isa.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>

#include "cpu/simd/highway.h"
#include "logaddexp/types.h"

namespace logaddexp::cpu {
namespace {

constexpr const char* kNames[] = {"scalar", "neon", "avx2", "avx512"};

Isa parse_limit(const char* limit) {
  if (limit == nullptr || *limit == '\0') return Isa::avx512;
  const auto* name = std::find(std::begin(kNames), std::end(kNames), std::string_view(limit));
  if (name == std::end(kNames)) {
    throw ArgumentError(std::string("LOGADDEXP_ISA is \"") + limit +
                        "\"; the choices are avx512, avx2, neon and scalar");
  }
  return static_cast<Isa>(name - std::begin(kNames));
}

// The compiler's own CPU detection, where Highway's would need its library at run time.
bool is_available(Isa isa) {
#if HWY_ARCH_X86
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd");
  if (isa == Isa::avx512) return avx512 && (HWY_TARGETS & HWY_AVX3) != 0;
  if (isa == Isa::avx2) return avx2 && (HWY_TARGETS & HWY_AVX2) != 0;
#elif HWY_ARCH_ARM_A64
  if (isa == Isa::neon) return (HWY_TARGETS & HWY_NEON) != 0;
#endif
  return isa == Isa::scalar;
}

}  // namespace

const char* name_of(Isa isa) { return kNames[static_cast<int>(isa)]; }

std::vector<Isa> available_isas() {
  std::vector<Isa> isas;
  for (const Isa isa : {Isa::scalar, Isa::neon, Isa::avx2, Isa::avx512}) {
    if (is_available(isa)) isas.push_back(isa);
  }
  return isas;
}

Isa widest_isa() { return choose_isa(nullptr); }

Isa choose_isa(const char* limit) {
  Isa isa = parse_limit(limit);
  while (!is_available(isa)) isa = static_cast<Isa>(static_cast<int>(isa) - 1);
  return isa;
}

}  // namespace logaddexp::cpu
