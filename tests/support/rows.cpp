#include "support/rows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "support/real.h"

namespace reference {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr mpfr_prec_t kUsual = 256;
constexpr mpfr_prec_t kHighest = 6000;

double weight_of(const Row& row, size_t i) { return row.weights.empty() ? 1 : row.weights[i]; }

double value_of(const Row& row, size_t i) {
  return row.values[i] + (row.addends.empty() ? 0 : row.addends[i]);
}

// e^(what value_of() rounded away). Beyond 64 that counts only by its sign, and could overflow.
void correction_of(const Row& row, size_t i, Real& factor) {
  Real rest(kExactSum, row.values[i]);
  mpfr_add_d(rest, rest, row.addends.empty() ? 0 : row.addends[i], MPFR_RNDN);
  mpfr_sub_d(rest, rest, value_of(row, i), MPFR_RNDN);
  if (mpfr_cmpabs_ui(rest, 64) > 0) mpfr_set_d(rest, mpfr_cmp_d(rest, 0) < 0 ? -64 : 64, MPFR_RNDN);
  mpfr_exp(factor, rest, MPFR_RNDN);
}

std::optional<Signed> special_result(const Row& row) {
  double infinite = 0;
  for (size_t i = 0; i < row.values.size(); ++i) {
    const double value = value_of(row, i);
    const double weight = weight_of(row, i);
    if (weight == 0) continue;
    if (std::isnan(value) || std::isnan(weight) || (std::isinf(weight) && value == -kInfinity))
      return Signed{kNaN, kNaN};
    if (value == kInfinity || std::isinf(weight)) infinite += weight * kInfinity;
  }
  if (std::isnan(infinite)) return Signed{kNaN, kNaN};
  if (infinite == 0) return std::nullopt;
  return Signed{kInfinity, std::copysign(1, infinite)};
}

// base^top (lead + rest), with equal values merged exactly.
struct Sum {
  Sum(const Row& row, mpfr_prec_t bits)
      : is_base2(row.is_base2), precision(bits), rest(bits), total(bits) {
    std::map<double, Real, std::greater<>> merged;
    for (size_t i = 0; i < row.values.size(); ++i) {
      if (weight_of(row, i) == 0 || value_of(row, i) == -kInfinity) continue;
      Real& weight = merged.try_emplace(value_of(row, i), kExactSum + 64).first->second;
      if (row.addends.empty()) {
        mpfr_add_d(weight, weight, weight_of(row, i), MPFR_RNDN);
      } else {
        Real factor(400);
        correction_of(row, i, factor);
        mpfr_add(weight, weight, factor, MPFR_RNDN);
      }
    }
    Real term(bits);
    for (auto& [value, weight] : merged) {
      if (weight.is_zero()) continue;
      if (top == -kInfinity) {
        top = value;
        mpfr_set(lead, weight, MPFR_RNDN);
        continue;
      }
      power(value, term);
      mpfr_mul(term, term, weight, MPFR_RNDN);
      mpfr_add(rest, rest, term, MPFR_RNDN);
      mpfr_abs(term, term, MPFR_RNDN);
      mpfr_add(size, size, term, MPFR_RNDN);
    }
    mpfr_add(total, lead, rest, MPFR_RNDN);
  }

  // base^(value - top). So low a floor changes no rounding, and keeps the power above 0.
  void power(double value, Real& result) const {
    Real gap(kExactSum, value);
    mpfr_sub_d(gap, gap, top, MPFR_RNDN);
    if (value - top < -1e5) mpfr_set_d(gap, -1e5, MPFR_RNDN);
    (is_base2 ? mpfr_exp2 : mpfr_exp)(result, gap, MPFR_RNDN);
  }

  double sign() { return mpfr_cmp_d(total, 0) < 0 ? -1 : 1; }

  // log|lead + rest|
  void logarithm(Real& term) {
    if (mpfr_cmp_d(lead, sign()) == 0) {
      mpfr_mul_d(term, rest, sign(), MPFR_RNDN);
      (is_base2 ? mpfr_log2p1 : mpfr_log1p)(term, term, MPFR_RNDN);
    } else {
      mpfr_abs(term, total, MPFR_RNDN);
      (is_base2 ? mpfr_log2 : mpfr_log)(term, term, MPFR_RNDN);
    }
  }

  // Whether the logarithm is good to about 2^-130, or that much of itself beside a lead of 1.
  bool is_sound() {
    return !total.is_zero() && (size.is_zero() || size.binade() - total.binade() < precision - 160);
  }

  bool is_base2;
  mpfr_prec_t precision;
  double top = -kInfinity;
  Real lead{kExactSum + 64};
  Real rest;
  Real total;
  Real size{32};
};

double round_sum(const Format& format, double top, Real& term, double factor) {
  Real result(2 * kHighest);
  mpfr_mul_d(result, term, factor, MPFR_RNDN);
  mpfr_add(result, result, term, MPFR_RNDN);
  if (!result.is_zero() && result.binade() < -kHighest)
    mpfr_set_exp(result, -kHighest);  // it can break a tie
  mpfr_add_d(result, result, top, MPFR_RNDN);
  const double value = round_to(format, result);
  return std::isinf(decode(format, encode(format, value))) ? value * kInfinity : value;
}

// For each term of a row with addends, sets `power` to e^(term - top) and calls visit().
template <class Visit>
void for_each_power(const Row& row, Real& top, Real& power, const Visit& visit) {
  Real term(kExactSum);
  const auto take = [&](size_t i) {
    mpfr_set_d(term, row.values[i], MPFR_RNDN);
    mpfr_add_d(term, term, row.addends[i], MPFR_RNDN);
  };
  mpfr_set_d(top, -kInfinity, MPFR_RNDN);
  for (size_t i = 0; i < row.values.size(); ++i) {
    take(i);
    mpfr_max(top, top, term, MPFR_RNDN);
  }
  for (size_t i = 0; i < row.values.size(); ++i) {
    take(i);
    mpfr_sub(term, term, top, MPFR_RNDN);
    mpfr_exp(power, term, MPFR_RNDN);
    visit();
  }
}

// The value whose power brings the row's result up to target + offset, or -inf if it is past that.
double value_to_reach(const Row& row, double target, double offset) {
  Sum sum(row, 600);
  Real term(600);
  Real missing(600, target);
  mpfr_add_d(missing, missing, offset, MPFR_RNDN);
  mpfr_sub_d(missing, missing, sum.top, MPFR_RNDN);
  (row.is_base2 ? mpfr_exp2 : mpfr_exp)(missing, missing, MPFR_RNDN);
  mpfr_sub(missing, missing, sum.total, MPFR_RNDN);
  if (mpfr_cmp_d(missing, 0) <= 0) return -kInfinity;
  (row.is_base2 ? mpfr_log2 : mpfr_log)(term, missing, MPFR_RNDN);
  return mpfr_get_d(term, MPFR_RNDD) + sum.top;
}

class Sampler {
 public:
  Sampler(const Format& format, std::mt19937_64& random) : format_(format), random_(random) {}

  double stored(double value) const { return decode(format_, encode(format_, value)); }
  double uniform(double low, double high) {
    return std::uniform_real_distribution(low, high)(random_);
  }
  double normal() { return std::normal_distribution()(random_); }
  double one_of(std::initializer_list<double> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  double ulp(double value) const {
    return std::ldexp(1, std::max(value == 0 ? -2000 : std::ilogb(value), format_.min_exponent) +
                             1 - format_.precision);
  }

  double any_finite() {
    const double value = decode(format_, random_() >> (64 - 8 * format_.bytes));
    return std::isfinite(value) ? value : any_finite();
  }

  void normalise(Row& row, double to) const {
    const double total = rounded(kFloat64, row).value - to;
    for (double& value : row.values) value = stored(value - total);
  }

  // The last few values each close nearly all that is left of the way to the target.
  void aim(Row& row, bool at_zero) {
    const size_t length = row.values.size();
    row.values.resize(std::max<ptrdiff_t>(static_cast<ptrdiff_t>(length - 1 - random_() % 6), 1));
    if (at_zero) normalise(row, -0.5);
    const double target = at_zero ? 0 : rounded(format_, row).value;
    while (row.values.size() < length) {
      const double value = value_to_reach(row, target, at_zero ? 0 : 1.5 * ulp(target));
      row.values.push_back(stored(value - (std::isinf(value) ? 0 : 2 * ulp(value))));
    }
  }

  // Each of the second half undoes one of the first, exactly or nearly.
  void cancel(Row& row) {
    const size_t half = row.values.size() / 2;
    const double chance = one_of({0, 1.0 / static_cast<double>(half + 1), 1});
    for (size_t i = 0; i < half; ++i) {
      row.weights[half + i] = -row.weights[i];
      row.values[half + i] =
          stored(row.values[i] + (uniform(0, 1) < chance ? ulp(row.values[i]) : 0));
    }
    if (row.values.size() % 2 == 1) row.values.back() = stored(-uniform(0, one_of({1, 100, 3000})));
  }

  double value(std::string_view region, size_t i, double scale, double centre) {
    if (region == "dominant")
      return i == 0 ? one_of({0, -0x1p-20, 0x1p-70, 3}) : -scale * uniform(16, 17);
    if (region == "ascending") return centre + scale * static_cast<double>(i) / 8;
    if (region == "masked") return one_of({-kInfinity, -kInfinity, -1e9, -6e4, 0, normal()});
    if (region == "any") return any_finite();
    if (region == "ties")
      return std::ldexp(1, format_.precision - 1) - 0.5 - one_of({0, 0, 0, 1, scale * 40 + 1});
    if (region == "special")
      return one_of({-kInfinity, -kInfinity, -kInfinity, kInfinity, kNaN, -0.0, 1});
    return centre + scale * normal();
  }

 private:
  const Format& format_;
  std::mt19937_64& random_;
};

}  // namespace

Signed rounded(const Format& format, const Row& row) {
  if (const auto special = special_result(row)) return *special;
  for (const mpfr_prec_t precision : {kUsual, kHighest}) {
    Sum sum(row, precision);
    if (sum.top == -kInfinity) break;
    Real term(precision);
    sum.logarithm(term);
    const double margin = precision == kHighest ? 0 : 0x1p-110;
    const double first = round_sum(format, sum.top, term, -margin);
    const bool is_clear = sum.is_sound() &&
                          identical(first, round_sum(format, sum.top, term, margin)) &&
                          (row.weights.empty() || (!term.is_zero() && term.binade() > -20));
    if (is_clear || precision == kHighest) return {first, sum.sign()};
  }
  return {-kInfinity, 0};
}

double sum_less(const Row& row, int scale, const std::vector<double>& parts) {
  Real total(kHighest, 0);
  for (size_t i = 0; i < row.values.size(); ++i) {
    const double value = row.values[i];
    Real term(std::abs(value) < 0x1p-100 ? 1500 : 400, value);
    if (!row.addends.empty()) mpfr_add_d(term, term, row.addends[i], MPFR_RNDN);
    (row.is_base2 ? mpfr_exp2 : mpfr_exp)(term, term, MPFR_RNDN);
    mpfr_mul_d(term, term, weight_of(row, i), MPFR_RNDN);
    mpfr_add(total, total, term, MPFR_RNDN);
  }
  mpfr_mul_2si(total, total, scale, MPFR_RNDN);
  for (const double part : parts) mpfr_sub_d(total, total, part, MPFR_RNDN);
  return mpfr_get_d(total, MPFR_RNDN);
}

double error_of(const Row& row, double estimate) {
  Sum sum(row, kUsual);
  Real term(kUsual);
  sum.logarithm(term);
  Real error(kExactSum, sum.top);
  mpfr_sub_d(error, error, estimate, MPFR_RNDN);
  mpfr_add(error, error, term, MPFR_RNDN);
  return mpfr_get_d(error, MPFR_RNDN);
}

std::vector<long double> shares(const Row& row) {
  Real top(kExactSum);
  Real power(80);
  std::vector<long double> all;
  long double sum = 0;
  for_each_power(row, top, power, [&] { sum += all.emplace_back(mpfr_get_ld(power, MPFR_RNDN)); });
  for (long double& share : all) share /= sum;
  return all;
}

double logarithm_of_product(const Row& row) {
  Real top(kExactSum);
  Real power(1400);
  Real sum(1400, 0);
  for_each_power(row, top, power, [&] { mpfr_add(sum, sum, power, MPFR_RNDN); });
  mpfr_log(sum, sum, MPFR_RNDN);
  mpfr_add(sum, sum, top, MPFR_RNDN);
  return mpfr_get_d(sum, MPFR_RNDN);
}

std::vector<long double> slopes(const Row& row) {
  Sum sum(row, row.weights.empty() ? 80 : 1400);
  Real slope(80);
  std::vector<long double> all;
  for (const double value : row.values) {
    sum.power(value, slope);
    mpfr_div(slope, slope, sum.total, MPFR_RNDN);
    all.push_back(mpfr_get_ld(slope, MPFR_RNDN));
  }
  return all;
}

Row sample_row(const Format& format, std::string_view region, bool is_base2, size_t length,
               std::mt19937_64& random) {
  Sampler sampler(format, random);
  const bool is_weighted = region == "weighted" || region == "cancelling";
  const double scale = sampler.one_of({0x1p-20, 0.25, 1, 1, 6, 45});
  const double centre = sampler.one_of({0, 0, -3, 20, -1000});
  const bool has_any_weights = sampler.uniform(0, 1) < 0.2;
  Row row{{}, {}, is_base2 && !is_weighted};
  for (size_t i = 0; i < length; ++i) {
    row.values.push_back(sampler.stored(sampler.value(region, i, scale, centre)));
    if (!is_weighted) continue;
    row.weights.push_back(has_any_weights
                              ? sampler.any_finite()
                              : sampler.stored(sampler.one_of({0, 1, -1, sampler.normal(), 0.5})));
  }
  if (region == "normalised") sampler.normalise(row, 0);
  if (region == "midpoint" || region == "zero") sampler.aim(row, region == "zero");
  if (region == "cancelling") sampler.cancel(row);
  return row;
}

}  // namespace reference
