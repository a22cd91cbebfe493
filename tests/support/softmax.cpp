#include "support/softmax.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "support/real.h"

namespace reference {
namespace {

constexpr mpfr_prec_t kBits = 512;
constexpr double kLowestGap = -4000;      // a lower power counts only by being above 0
constexpr mpfr_prec_t kGapAndLog = 9000;  // holds any gap together with the least logarithm

// The sum of the powers is 1 + rest.
struct Normaliser {
  explicit Normaliser(const Logits& given) : row(given) {
    std::map<double, long> counts;
    for (const double value : row.values) {
      if (value != -kInfinity) ++counts[value];
    }
    if (counts.empty()) return;
    top = counts.rbegin()->first;
    --counts.rbegin()->second;
    Real term(kBits);
    for (const auto& [value, count] : counts) {
      power(value, term);
      mpfr_mul_si(term, term, count, MPFR_RNDN);
      mpfr_add(rest, rest, term, MPFR_RNDN);
    }
    mpfr_log1p(log, rest, MPFR_RNDN);
    mpfr_add_ui(sum, rest, 1, MPFR_RNDN);
  }

  void gap(double value, Real& result) const {
    mpfr_set_d(result, value == top && value != -kInfinity ? 0 : value, MPFR_RNDN);
    if (value == top || value == -kInfinity) return;
    mpfr_sub_d(result, result, top, MPFR_RNDN);
    mpfr_div_d(result, result, row.temperature, MPFR_RNDN);
  }

  void power(double value, Real& result) const {
    Real exact(kExactSum);
    gap(value, exact);
    if (mpfr_inf_p(static_cast<mpfr_ptr>(exact)) == 0 && mpfr_cmp_d(exact, kLowestGap) < 0)
      mpfr_set_d(exact, kLowestGap, MPFR_RNDN);
    mpfr_exp(result, exact, MPFR_RNDN);
  }

  void probability(double value, Real& result) {
    power(value, result);
    mpfr_div(result, result, sum, MPFR_RNDN);
  }

  // Returns false, for a term that is masked.
  bool log_probability(double value, Real& result) {
    gap(value, result);
    mpfr_sub(result, result, log, MPFR_RNDN);
    return mpfr_inf_p(static_cast<mpfr_ptr>(result)) == 0;
  }

  double rounded(const Format& format, double value, bool is_log) {
    Real result(is_log ? kGapAndLog : kBits);
    if (is_log) {
      gap(value, result);
      if (mpfr_inf_p(static_cast<mpfr_ptr>(result)) != 0) return -kInfinity;
      mpfr_sub(result, result, log, MPFR_RNDN);
    } else {
      probability(value, result);
    }
    return decode(format, encode(format, round_to(format, result)));
  }

  const Logits& row;
  double top = -kInfinity;
  Real rest{kBits};
  Real sum{kBits, 1};
  Real log{kBits};
};

// A masked term has a probability and a gap of 0.
struct Term {
  long double p;
  long double gap;
};

std::vector<Term> terms_of(const Logits& row) {
  Normaliser normaliser(row);
  std::vector<Term> terms;
  Real p(kBits);
  Real gap(kBits);
  for (const double value : row.values) {
    normaliser.probability(value, p);
    normaliser.gap(value, gap);
    terms.push_back({mpfr_get_ld(p, MPFR_RNDN), p.is_zero() ? 0 : mpfr_get_ld(gap, MPFR_RNDN)});
  }
  return terms;
}

}  // namespace

std::vector<double> softmax(const Format& format, const Logits& row, bool is_log) {
  std::vector<double> results(row.values.size(), NAN);
  if (std::ranges::any_of(row.values, [](double value) { return std::isnan(value); }))
    return results;
  Normaliser normaliser(row);
  std::map<double, double> known;
  std::ranges::transform(row.values, results.begin(), [&](double value) {
    if (!known.contains(value)) known[value] = normaliser.rounded(format, value, is_log);
    return known[value];
  });
  return results;
}

// Both are written with the other terms alone, so nothing cancels that need not:
//   log_softmax   g[i] (1 - p[i]) - p[i] (the others' g)
//   softmax       p[i] (g[i] (1 - p[i]) - the others' p g)
std::vector<Gradient> softmax_gradients(const Logits& row, const std::vector<double>& cotangents,
                                        bool is_log) {
  Normaliser normaliser(row);
  const size_t length = row.values.size();
  std::vector<long double> p(length);
  Real probability(80);
  for (size_t i = 0; i < length; ++i) {
    normaliser.probability(row.values[i], probability);
    p[i] = mpfr_get_ld(probability, MPFR_RNDN);
  }
  // Of p, of the terms in g, and of their magnitudes: before each place, and then after it.
  std::vector<std::array<long double, 3>> others(length);
  for (const bool is_backward : {false, true}) {
    std::array<long double, 3> sums{};
    for (size_t k = 0; k < length; ++k) {
      const size_t i = is_backward ? length - 1 - k : k;
      for (size_t j = 0; j < 3; ++j) others[i][j] += sums[j];
      const long double term =
          row.values[i] == -kInfinity ? 0 : cotangents[i] * (is_log ? 1 : p[i]);
      sums = {sums[0] + p[i], sums[1] + term, sums[2] + std::abs(term)};
    }
  }
  std::vector<Gradient> gradients(length);
  for (size_t i = 0; i < length; ++i) {
    if (row.values[i] == -kInfinity) continue;
    const long double own = cotangents[i] * others[i][0] * (is_log ? 1 : p[i]);
    gradients[i] = {(own - p[i] * others[i][1]) / row.temperature,
                    (std::abs(own) + p[i] * others[i][2]) / row.temperature};
  }
  return gradients;
}

long double entropy(const Logits& row) {
  Normaliser normaliser(row);
  Real total(kBits);
  Real p(kBits);
  Real log(kBits);
  for (const double value : row.values) {
    if (!normaliser.log_probability(value, log)) continue;
    normaliser.probability(value, p);
    mpfr_fma(total, p, log, total, MPFR_RNDN);
  }
  return 0 - mpfr_get_ld(total, MPFR_RNDN);
}

// -p (log p + entropy), which is p (the mean gap - the gap).
std::vector<Gradient> entropy_gradients(const Logits& row) {
  const std::vector<Term> terms = terms_of(row);
  long double mean = 0;
  for (const auto [p, gap] : terms) mean += p * gap;
  std::vector<Gradient> gradients;
  gradients.reserve(terms.size());
  for (const auto [p, gap] : terms)
    gradients.push_back({p * (mean - gap) / row.temperature, -p * (mean + gap) / row.temperature});
  return gradients;
}

long double kl(const Logits& p, const Logits& q) {
  Normaliser of_p(p);
  Normaliser of_q(q);
  Real total(kBits);
  Real share(kBits);
  Real log(kBits);
  Real other(kBits);
  for (size_t i = 0; i < p.values.size(); ++i) {
    if (!of_p.log_probability(p.values[i], log)) continue;
    if (!of_q.log_probability(q.values[i], other)) return HUGE_VALL;
    of_p.probability(p.values[i], share);
    mpfr_sub(log, log, other, MPFR_RNDN);
    mpfr_fma(total, share, log, total, MPFR_RNDN);
  }
  return mpfr_get_ld(total, MPFR_RNDN);
}

// In q it is q - p. In p it is p (log(p / q) - KL). With d the difference of the gaps, that is p
// times the sum of each other term's p (d - its d), and so nothing cancels that need not.
std::array<std::vector<Gradient>, 2> kl_gradients(const Logits& p, const Logits& q) {
  const std::vector<Term> of_p = terms_of(p);
  const std::vector<Term> of_q = terms_of(q);
  const auto top = static_cast<size_t>(std::ranges::max_element(p.values) - p.values.begin());
  std::array<long double, 3> rest{};  // of p, of p d, and of p times the gaps' magnitudes
  const auto with = [&](std::array<long double, 3> sums, size_t i) {
    return std::array{sums[0] + of_p[i].p, sums[1] + of_p[i].p * (of_p[i].gap - of_q[i].gap),
                      sums[2] - of_p[i].p * (of_p[i].gap + of_q[i].gap)};
  };
  for (size_t i = 0; i < of_p.size(); ++i) rest = i == top ? rest : with(rest, i);
  std::array<std::vector<Gradient>, 2> gradients;
  for (size_t i = 0; i < of_p.size(); ++i) {
    const auto [share, mean, size] = i == top ? rest : with(rest, top);
    const long double own = of_p[i].p / p.temperature;
    const long double other = of_q[i].p / q.temperature;
    gradients[0].push_back({own * (share * (of_p[i].gap - of_q[i].gap) - mean),
                            own * (size - share * (of_p[i].gap + of_q[i].gap))});
    gradients[1].push_back({other - own, other + own});
  }
  return gradients;
}

void aim_softmax(const Format& format, Logits& row, bool is_log, std::mt19937_64& random) {
  const size_t length = row.values.size();
  row.values.resize(std::max<ptrdiff_t>(static_cast<ptrdiff_t>(length - 1 - random() % 5), 1));
  Real midpoint(kBits, softmax(format, row, is_log)[0]);
  Real step(kBits, 1.5);
  mpfr_mul_2si(step, step, ulp_exponent(format, midpoint), MPFR_RNDN);
  mpfr_sub(midpoint, midpoint, step, MPFR_RNDN);
  if (is_log) mpfr_exp(midpoint, midpoint, MPFR_RNDN);
  while (row.values.size() < length) {
    Normaliser normaliser(row);
    Real missing(kBits);
    normaliser.power(row.values[0], missing);
    mpfr_div(missing, missing, midpoint, MPFR_RNDN);
    mpfr_sub(missing, missing, normaliser.sum, MPFR_RNDN);
    mpfr_log(missing, missing, MPFR_RNDN);
    const double value = mpfr_get_d(missing, MPFR_RNDD) * row.temperature + normaliser.top;
    const double below = value - std::ldexp(std::abs(value), 2 - format.precision);
    row.values.push_back(std::isfinite(value) ? decode(format, encode(format, below)) : -kInfinity);
  }
}

}  // namespace reference
