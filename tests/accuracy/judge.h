// Judges results at a rate that MPFR alone could not: the C library's exp and log1p decide what is
// clear, first in double and then in long double, and MPFR decides the rest. One judge serves one
// thread.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

#include "support/reference.h"

namespace accuracy {

class Judge {
 public:
  Judge(const reference::Format& format, reference::Op op) : format_(format), op_(op) {
    if (format.bytes != 2) return;
    for (uint64_t bits = 0; bits <= 0xffff; ++bits) halves_.push_back(decode(format, bits));
  }

  double value(uint64_t bits) const {
    if (format_.bytes == 2) return halves_[bits];
    return format_.bytes == 4 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                              : std::bit_cast<double>(bits);
  }

  enum class Verdict { right, right_by_mpfr, wrong };

  Verdict correctly_rounded(double x, double y, uint64_t bits) {
    const double result = value(bits);
    const bool is_regular = reference::is_regular(op_, x, y);
    const int far = 80 - format_.min_exponent;  // from there on the term only gives a zero its sign
    if (!is_regular || std::abs(x - y) > std::max(far, 200)) {
      const double vanishing = op_ == reference::Op::logsubexp ? -0.0 : 0.0;
      const double larger = std::max(x, y) == 0 ? vanishing : std::max(x, y);
      const double expected = is_regular ? larger : reference::rounded(format_, op_, x, y);
      return reference::identical(result, expected) ? Verdict::right : Verdict::wrong;
    }
    // The midpoints on either side. That between the two zeros is 0.
    const long double wide = result;
    const long double inner = result == 0 ? 0 : (wide + value(bits - 1)) / 2;
    const long double outer = std::isfinite(result) ? (wide + value(bits + 1)) / 2 : NAN;
    const auto [low, high] =
        std::signbit(result) ? std::pair(outer, inner) : std::pair(inner, outer);
    if ((format_.bytes < 8 && clearly_between<double>(x, y, low, high)) ||
        clearly_between<long double>(x, y, low, high) ||
        (format_.bytes == 8 && is_between_by_anchor(x, y, low, high))) {
      return Verdict::right;
    }
    return reference::identical(result, reference::rounded(format_, op_, x, y))
               ? Verdict::right_by_mpfr
               : Verdict::wrong;
  }

  // In ULP of S. Exact if it is above `worst_so_far`, and otherwise at most that.
  double error(double x, double y, double result, double worst_so_far) const {
    if (reference::is_regular(op_, x, y) && std::isfinite(result)) {
      const auto added = term<long double>(x, y);
      const long double size = std::max(std::abs(added), std::abs(std::max(x, y) + added));
      const int ulp = std::max(std::ilogb(size), format_.min_exponent) - format_.precision + 1;
      const long double off = std::abs(added - (static_cast<long double>(result) - std::max(x, y)));
      const long double most = std::ldexp(off + slack(x, y, added), -ulp);
      if (most <= worst_so_far) return static_cast<double>(most);
    }
    return error_in_ulps(format_, op_, x, y, result);
  }

  bool is_clearly_within(double tolerance, double x, double y, double result) const {
    if (!reference::is_regular(op_, x, y)) return false;
    const auto added = term<long double>(x, y);
    const long double exact = std::max(x, y) + added;
    return std::abs(result - exact) + 2 * slack(x, y, added) < tolerance * std::abs(exact);
  }

 private:
  template <class Real>
  Real term(Real x, Real y) const {
    const Real gap = -std::abs(x - y);
    if (op_ == reference::Op::logsubexp) {
      return gap > -0.7 ? std::log(-std::expm1(gap)) : std::log1p(-std::exp(gap));
    }
    if (op_ == reference::Op::logaddexp) return std::log1p(std::exp(gap));
    return std::log1p(std::exp2(gap)) / std::numbers::ln2_v<Real>;
  }

  // The C library's functions are within a few ULP, and the gap's rounding is magnified by its
  // size.
  template <class Real>
  static Real slack(double x, double y, Real added) {
    return (16 + std::min(std::abs(x - y), 1e5)) * std::numeric_limits<Real>::epsilon() *
           std::abs(added);
  }

  template <class Real>
  bool clearly_between(double x, double y, Real low, Real high) const {
    const Real added = term<Real>(x, y);
    const Real margin = slack(x, y, added);
    return low - std::max(x, y) < added - margin && added + margin < high - std::max(x, y);
  }

  // MPFR's value for one pair also serves its neighbours, as the C library gives the small change.
  bool is_between_by_anchor(double x, double y, long double low, long double high) {
    const long double ln_base =
        op_ == reference::Op::logaddexp2 ? std::numbers::ln2_v<long double> : 1;
    if (!(std::abs(x - anchor_.x) <= 0x1p-48 * std::abs(x) &&
          std::abs(y - anchor_.y) <= 0x1p-48 * std::abs(y))) {
      const reference::Wide result = reference::wide_result(op_, x, y);
      const auto share = [&](long double own) {
        return std::exp((own - result.high - result.low) * ln_base);
      };
      anchor_ = {x, y, result, share(x), op_ == reference::Op::logsubexp ? -share(y) : share(y)};
    }
    const long double by_x = anchor_.share_of_x * std::expm1((x - anchor_.x) * ln_base);
    const long double by_y = anchor_.share_of_y * std::expm1((y - anchor_.y) * ln_base);
    const long double size = std::abs(by_x) + std::abs(by_y);
    if (!(size < 0x1p-10 && std::abs(x) < 1e4 && std::abs(y) < 1e4)) return false;
    const long double rest = anchor_.result.low + std::log1p(by_x + by_y) / ln_base;
    const double distance = std::abs(x - anchor_.result.high) + std::abs(y - anchor_.result.high);
    const long double margin =
        (16 + 3 * distance) * std::numeric_limits<long double>::epsilon() *
            (size + std::abs(anchor_.result.low)) +
        0x1p-240L * (std::abs(std::max(x, y)) + std::abs(anchor_.result.high));
    return low - anchor_.result.high < rest - margin && rest + margin < high - anchor_.result.high;
  }

  struct Anchor {
    long double x = NAN;
    long double y = NAN;
    reference::Wide result{};
    long double share_of_x = 0;
    long double share_of_y = 0;
  };

  Anchor anchor_;
  reference::Format format_;
  reference::Op op_;
  std::vector<double> halves_;
};

}  // namespace accuracy
