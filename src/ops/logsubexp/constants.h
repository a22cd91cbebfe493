// Written by constants.sollya: change that, and run tools/generate_constants.py.
//
// Polynomials, constant term first, with certified bounds on the relative errors of the
// coefficients as printed:
//   kExpm1(r) ~ (e^r - 1) / r
//   kAtanh(w) ~ atanh(s) / s, with w = s^2
// Their constant terms are 1.
#pragma once

#include "core/base.h"

// clang-format off
namespace logaddexp::ops::difference {

struct Float32Fit {
  // |r| <= 0.5001 ln 2
  static constexpr float kExpm1[7] = {
      0x1p0f, 0x1p-1f, 0x1.555554p-3f, 0x1.5554fp-5f,
      0x1.1112ecp-7f, 0x1.6d437p-10f, 0x1.9e484ep-13f,
  };
  static constexpr double kExpm1Error = 0x1.092p-31;  // < 2^-30.9
  // 0 <= s <= 0.172
  static constexpr float kAtanh[4] = {
      0x1p0f, 0x1.55557ap-2f, 0x1.995eaap-3f, 0x1.31e84ep-3f,
  };
  static constexpr double kAtanhError = 0x1.c98p-31;  // < 2^-30.1
};

struct Float64Fit {
  // |r| <= 0.5001 ln 2
  static constexpr double kExpm1[12] = {
      0x1p0, 0x1p-1, 0x1.5555555555559p-3,
      0x1.555555555554dp-5, 0x1.111111110f658p-7, 0x1.6c16c16c1ab2ap-10,
      0x1.a01a01b0016fcp-13, 0x1.a01a018df3f54p-16, 0x1.71ddf816214f2p-19,
      0x1.27e5138ce3b17p-22, 0x1.af5f1e6bf3f28p-26, 0x1.1f19944b6644dp-29,
  };
  static constexpr double kExpm1Error = 0x1.66p-62;  // < 2^-61.5
  // 0 <= s <= 0.172
  static constexpr double kAtanh[8] = {
      0x1p0, 0x1.5555555555594p-2, 0x1.999999997f37ep-3,
      0x1.24924942931e8p-3, 0x1.c71c5179534efp-4, 0x1.74665ec92df39p-4,
      0x1.399e4c5d68dc6p-4, 0x1.2f2a06a874e96p-4,
  };
  static constexpr double kAtanhError = 0x1.796p-60;  // < 2^-59.4
};

struct WideFit {
  // |r| <= 0.5001 ln 2
  static constexpr double kExpm1[9] = {
      0x1p0, 0x1.fffffffff7bdap-2, 0x1.5555555566ffdp-3,
      0x1.5555557329198p-5, 0x1.111110e1b47acp-7, 0x1.6c164fc1099eep-10,
      0x1.a01a7b6987a9bp-13, 0x1.a1585c94452adp-16, 0x1.71eb5384d4a55p-19,
  };
  static constexpr double kExpm1Error = 0x1.668p-44;  // < 2^-43.5
  // 0 <= s <= 0.172
  static constexpr double kAtanh[6] = {
      0x1p0, 0x1.555555562298p-2, 0x1.9999969bfd2fcp-3,
      0x1.2494181bc399ep-3, 0x1.c628dcfb867ebp-4, 0x1.913826281860fp-4,
  };
  static constexpr double kAtanhError = 0x1.11cp-45;  // < 2^-44.9
};

struct Tables {
  // 2^(j / 16), 1 / (1 + (j + 1/2) / 16) and -log(kInverses[j]), rounded to nearest
  alignas(64) static constexpr double kPowers[16] = {
      0x1p0, 0x1.0b5586cf9890fp0, 0x1.172b83c7d517bp0,
      0x1.2387a6e756238p0, 0x1.306fe0a31b715p0, 0x1.3dea64c123422p0,
      0x1.4bfdad5362a27p0, 0x1.5ab07dd485429p0, 0x1.6a09e667f3bcdp0,
      0x1.7a11473eb0187p0, 0x1.8ace5422aa0dbp0, 0x1.9c49182a3f09p0,
      0x1.ae89f995ad3adp0, 0x1.c199bdd85529cp0, 0x1.d5818dcfba487p0,
      0x1.ea4afa2a490dap0,
  };
  alignas(64) static constexpr double kInverses[16] = {
      0x1.f07c1f07c1f08p-1, 0x1.d41d41d41d41dp-1, 0x1.bacf914c1badp-1,
      0x1.a41a41a41a41ap-1, 0x1.8f9c18f9c18fap-1, 0x1.7d05f417d05f4p-1,
      0x1.6c16c16c16c17p-1, 0x1.5c9882b931057p-1, 0x1.4e5e0a72f0539p-1,
      0x1.4141414141414p-1, 0x1.3521cfb2b78c1p-1, 0x1.29e4129e4129ep-1,
      0x1.1f7047dc11f7p-1, 0x1.15b1e5f75270dp-1, 0x1.0c9714fbcda3bp-1,
      0x1.041041041041p-1,
  };
  alignas(64) static constexpr double kLogs[16] = {
      0x1.f829b0e7832f8p-6, 0x1.6f0d28ae56b4ep-4, 0x1.29552f81ff521p-3,
      0x1.9525a9cf456b6p-3, 0x1.fb9186d5e3e29p-3, 0x1.2e8e2bae11d31p-2,
      0x1.5d1bdbf5809cap-2, 0x1.89a3386c1425bp-2, 0x1.b44f77bcc8f64p-2,
      0x1.dd46a04c1c4a1p-2, 0x1.02552a5a5d0ffp-1, 0x1.154c3d2f4d5eap-1,
      0x1.2795e1289b11bp-1, 0x1.393e0d3562a1ap-1, 0x1.4a4f85db03ebbp-1,
      0x1.5ad404c359f2dp-1,
  };
  // |r| <= 0.5001 ln 2 / 16
  static constexpr double kExpm1[5] = {
      0x1p0, 0x1.fffffffe5ca1dp-2, 0x1.5555555635e68p-3,
      0x1.55570a7816b2ep-5, 0x1.11113869515cdp-7,
  };
  static constexpr double kExpm1Error = 0x1.d42p-42;  // < 2^-41.1
  // z kLog1p(z) ~ log(1 + z) for |z| <= 0.0304, with the absolute error of that product
  static constexpr double kLog1p[5] = {
      0x1.000000001295ap0, -0x1.fffffbe16a88bp-2, 0x1.55554c61dc7e7p-2,
      -0x1.0038435a2c115p-2, 0x1.9a202929eff9cp-3,
  };
  static constexpr double kLog1pError = 0x1.652p-38;  // < 2^-37.5
};

}  // namespace logaddexp::ops::difference
// clang-format on
