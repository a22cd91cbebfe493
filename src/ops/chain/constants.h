// Written by constants.sollya: change that, and run tools/generate_constants.py.
#pragma once

#include "math/scalar.h"

// clang-format off
namespace logaddexp::ops::chain {

// e^r for |r| <= 0.36
struct Exp {
  static constexpr double kExp[12] = {
      0x1p0, 0x1p0, 0x1.0000000000011p-1,
      0x1.55555555554fdp-3, 0x1.555555554e1bp-5, 0x1.11111111257f6p-7,
      0x1.6c16c18c2b69bp-10, 0x1.a01a013ef7002p-13, 0x1.a019852ed8a38p-16,
      0x1.71dee44131035p-19, 0x1.28c0249a73a1ap-22, 0x1.ae03a806f45bfp-26,
  };
  static constexpr double kExpError = 0x1.fcap-58;  // < 2^-57.0
};

}  // namespace logaddexp::ops::chain
// clang-format on
