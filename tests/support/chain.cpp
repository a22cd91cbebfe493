#include "support/chain.h"

#include <cmath>
#include <deque>

#include "support/real.h"

namespace reference {
namespace {

constexpr mpfr_prec_t kBits = 192;
constexpr mpfr_rnd_t kNearest = MPFR_RNDN;

using Reals = std::deque<Real>;

Reals reals(size_t size, double value = 0) {
  Reals all;
  while (all.size() < size) all.emplace_back(kBits, value);
  return all;
}

Reals powers_of(const std::vector<double>& scores) {
  Reals all;
  for (const double score : scores) {
    Real& power = all.emplace_back(kBits, score);
    mpfr_exp(power, power, kNearest);
  }
  return all;
}

std::vector<long double> quotients(Reals& parts, Real& sum) {
  std::vector<long double> all;
  for (Real& part : parts) {
    if (!sum.is_zero()) mpfr_div(part, part, sum, kNearest);
    all.push_back(mpfr_get_ld(part, kNearest));
  }
  return all;
}

int64_t entry_of(const Chain& chain, int64_t move, int64_t from, int64_t to) {
  return ((chain.varies ? move : 0) * chain.states + from) * chain.states + to;
}

// Calls visit(path, score) on each possible path. The last step's state changes most slowly.
template <class Visit>
void each_path(const Chain& chain, const Visit& visit) {
  std::vector<int64_t> path(chain.steps);
  Real score(kExactSum + 64);
  for (int64_t carried = 0; carried < chain.steps;) {
    mpfr_set_d(score, chain.start[path.front()], kNearest);
    mpfr_add_d(score, score, chain.end[path.back()], kNearest);
    for (int64_t t = 0; t < chain.steps; ++t) {
      mpfr_add_d(score, score, chain.emissions[t * chain.states + path[t]], kNearest);
      if (t > 0) mpfr_add_d(score, score, chain.transition(t - 1, path[t - 1], path[t]), kNearest);
    }
    if (mpfr_inf_p(score) == 0) visit(path, score);
    for (carried = 0; carried < chain.steps && ++path[carried] == chain.states; ++carried)
      path[carried] = 0;
  }
}

void decode(const Chain& chain, ChainResults& results) {
  const int64_t states = chain.states;
  Reals best = reals(chain.steps * states + 1, -kInfinity);
  std::vector<int64_t> before(best.size());
  Real score(kBits);
  const auto offer = [&](int64_t to, int64_t from, double move) {
    mpfr_add_d(score, best[from], move, kNearest);
    if (mpfr_greater_p(score, best[to]) == 0) return;
    mpfr_set(best[to], score, kNearest);
    before[to] = from;
  };
  for (int64_t at = 0; at < chain.steps * states; ++at) {
    const int64_t move = at / states - 1;
    if (move < 0) mpfr_set_d(best[at], chain.start[at], kNearest);
    for (int64_t i = 0; i < states && move >= 0; ++i)
      offer(at, move * states + i, chain.transition(move, i, at % states));
    mpfr_add_d(best[at], best[at], chain.emissions[at], kNearest);
  }
  int64_t at = chain.steps * states;
  for (int64_t i = 0; i < states; ++i) offer(at, at - states + i, chain.end[i]);
  results.best = mpfr_get_ld(best[at], kNearest);
  results.path.assign(chain.steps, -1);
  for (int64_t t = chain.steps - 1; t >= 0 && std::isfinite(results.best); --t)
    results.path[t] = (at = before[at]) % states;
}

}  // namespace

ChainResults by_enumeration(const Chain& chain) {
  ChainResults results;
  results.path.assign(chain.steps, -1);
  Real best(kExactSum + 64, -kInfinity);
  each_path(chain, [&](const std::vector<int64_t>& path, Real& score) {
    if (mpfr_greater_p(score, best) == 0) return;
    mpfr_set(best, score, kNearest);
    results.path = path;
  });
  Reals marginals = reals(chain.emissions.size());
  Reals counts = reals(chain.transitions.size());
  Real sum(kBits);
  Real weight(kBits);
  each_path(chain, [&](const std::vector<int64_t>& path, Real& score) {
    mpfr_sub(weight, score, best, kNearest);
    mpfr_exp(weight, weight, kNearest);
    const auto add_to = [&](Real& total) { mpfr_add(total, total, weight, kNearest); };
    add_to(sum);
    for (int64_t t = 0; t < chain.steps; ++t) {
      add_to(marginals[t * chain.states + path[t]]);
      if (t > 0) add_to(counts[entry_of(chain, t - 1, path[t - 1], path[t])]);
    }
  });
  results.marginals = quotients(marginals, sum);
  results.counts = quotients(counts, sum);
  results.best = mpfr_get_ld(best, kNearest);
  mpfr_log(sum, sum, kNearest);
  mpfr_add(sum, sum, best, kNearest);
  results.total = mpfr_get_ld(sum, kNearest);
  return results;
}

ChainResults by_recursion(const Chain& chain) {
  const mpfr_exp_t least = mpfr_get_emin();
  const mpfr_exp_t most = mpfr_get_emax();
  mpfr_set_emin(mpfr_get_emin_min());
  mpfr_set_emax(mpfr_get_emax_max());
  const int64_t states = chain.states;
  const int64_t last = (chain.steps - 1) * states;
  Reals emissions = powers_of(chain.emissions);
  Reals moves = powers_of(chain.transitions);
  Reals alpha = powers_of(chain.start);
  Reals beta = powers_of(chain.end);
  for (int64_t at = 0; at < last; ++at) {
    alpha.emplace_back(kBits);
    beta.emplace_front(kBits);
  }
  for (int64_t at = 0; at < last + states; ++at) {
    const int64_t move = at / states - 1;
    for (int64_t i = 0; i < states && move >= 0; ++i) {
      mpfr_fma(alpha[at], alpha[move * states + i], moves[entry_of(chain, move, i, at % states)],
               alpha[at], kNearest);
    }
    mpfr_mul(alpha[at], alpha[at], emissions[at], kNearest);
  }
  Reals counts = reals(moves.size());
  Real term(kBits);
  for (int64_t at = last - 1; at >= 0; --at) {
    for (int64_t j = 0; j < states; ++j) {
      const int64_t entry = entry_of(chain, at / states, at % states, j);
      const int64_t next = (at / states + 1) * states + j;
      mpfr_mul(term, moves[entry], emissions[next], kNearest);
      mpfr_mul(term, term, beta[next], kNearest);
      mpfr_add(beta[at], beta[at], term, kNearest);
      mpfr_fma(counts[entry], alpha[at], term, counts[entry], kNearest);
    }
  }
  Real sum(kBits);
  for (int64_t at = 0; at < last + states; ++at) {
    mpfr_mul(alpha[at], alpha[at], beta[at], kNearest);
    if (at >= last) mpfr_add(sum, sum, alpha[at], kNearest);
  }
  ChainResults results;
  results.marginals = quotients(alpha, sum);
  results.counts = quotients(counts, sum);
  mpfr_log(sum, sum, kNearest);
  results.total = mpfr_get_ld(sum, kNearest);
  decode(chain, results);
  mpfr_set_emin(least);
  mpfr_set_emax(most);
  return results;
}

}  // namespace reference
