// The recursions in logarithms, with exact sums of scores. A term's power is off by 5 u and a
// logarithm by 4 u, so the bounds of ops/chain/formulas-inl.h hold here too.
#include "ops/chain/exact.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "cpu/chain/replay.h"
#include "cpu/chain/solver.h"
#include "ops/chain/formulas-inl.h"

namespace logaddexp::cpu::chain {
namespace {

using namespace ops::chain::single_lane;
using ops::chain::ExactScore;

using Score = std::optional<ExactScore>;  // none for -inf
using Scores = std::vector<Score>;

Score plus(const Score& a, double b) {
  return !a || b == -kInfinity ? Score() : *a + ExactScore(b);
}

// e^gap, for a gap of about 0 or less.
double share_of(Split<double> gap) {
  if (gap.high < -1000) return 0;
  const double share = aligned(power_of(gap.high), 0.0);
  return mul_add(share, gap.low, share);
}

Split<double> difference(const ExactScore& a, const ExactScore& b) {
  const auto [high, low] = (a - b).parts();
  return {high, low};
}

// The terms alpha[i] + scores[i][column] of one state. Exact sums are slow, and most terms need
// none: a huge part that all states share cancels in the gaps between them.
class Terms {
 public:
  void start(const Scores& alpha) {
    alpha_ = &alpha;
    gaps_.assign(alpha.size(), {0, 0});
    const Score& leader = *std::max_element(alpha.begin(), alpha.end());
    for (size_t i = 0; i < alpha.size(); ++i) {
      if (alpha[i]) gaps_[i] = difference(*alpha[i], leader.value());
    }
  }

  void gather(const Grid& scores, int64_t column) {
    terms_.clear();
    double highest = -kInfinity;  // of the scores
    double top = -kInfinity;      // of the terms, roughly
    for (int64_t i = 0; i < std::ssize(gaps_); ++i) {
      const double score = scores.at(i, column);
      if (!(*alpha_)[i] || score == -kInfinity) continue;
      terms_.push_back({i, score, gaps_[i].high + score, 0});
      highest = std::max(highest, score);
      top = std::max(top, terms_.back().rough);
    }
    is_tame_ = highest <= kTame && top >= -kTame;
    best_.reset();
    for (const Term& term : terms_) {
      if (is_tame_ && term.rough < top - 0x1p-10) continue;
      if (const Score own = exactly(term); best_ < own) {
        best_ = own;
        leader_ = term;
      }
    }
  }

  // The first of the largest.
  int64_t best_state() const { return leader_.state; }
  const Score& best() const { return best_; }

  Score total() {
    if (terms_.empty()) return {};
    const Split<double> logarithm = logarithm_of({add_up(), 0});
    return plus(plus(best_, logarithm.high), logarithm.low);
  }

  // Calls take(state, its term's part of the probability).
  template <class Take>
  void share_out(double probability, const Take& take) {
    const double ratio = probability / add_up();
    for (const Term& term : terms_) take(term.state, term.share * ratio);
  }

 private:
  // If no score is above this and the best term is not below its negative, the terms that matter
  // have parts under 2^40. A rough term is then off by under 2^-12, and one in two doubles by
  // 2^-63.
  static constexpr double kTame = 0x1p38;

  struct Term {
    int64_t state;
    double score;
    double rough;  // less the largest alpha
    double share;
  };

  Score exactly(const Term& term) const { return plus((*alpha_)[term.state], term.score); }

  Split<double> gap_of(const Term& term) const {
    if (!is_tame_) return difference(exactly(term).value(), best_.value());
    if (term.rough < leader_.rough - 1000) return {-kInfinity, 0};
    const Split<double> own = two_sum(gaps_[term.state].high, term.score);
    const Split<double> best = two_sum(gaps_[leader_.state].high, leader_.score);
    const Split<double> gap = two_sum(own.high, -best.high);
    const double lows = gaps_[term.state].low - gaps_[leader_.state].low;
    return two_sum(gap.high, gap.low + ((own.low - best.low) + lows));
  }

  double add_up() {
    double sum = 0;
    for (Term& term : terms_) sum += term.share = share_of(gap_of(term));
    return sum;
  }

  const Scores* alpha_ = nullptr;
  std::vector<Split<double>> gaps_;  // below the largest alpha
  std::vector<Term> terms_;
  bool is_tame_ = false;
  Term leader_{};
  Score best_;
};

class ExactPass {
 public:
  explicit ExactPass(const Sequence& sequence)
      : sequence_(sequence),
        states_(sequence.chain.states),
        decodes_(sequence.wants(Chain::kPath)) {}

  void solve() {
    const Grid start = sequence_.edge(Chain::kStart);
    for (int64_t j = 0; j < states_; ++j)
      alpha_.push_back(plus(plus(ExactScore(), start.at(0, j)), sequence_.emissions().at(0, j)));
    const bool goes_back = decodes_ || sequence_.wants_derivatives();
    const Replay replay(sequence_.length - 1, kBlock, goes_back);
    tape_.resize(replay.places());
    replay.forward(*this);

    terms_.start(alpha_);
    terms_.gather(sequence_.edge(Chain::kEnd).transposed(), 0);
    const Score total = combined();
    if (!total) return sequence_.write_no_path();
    sequence_.write_total(total->parts().high, total->parts().low);
    if (!goes_back) return;
    if (decodes_) {
      sequence_.path().set(sequence_.length - 1, state_ = terms_.best_state());
      return replay.backward(*this);
    }
    probabilities_.resize(states_);
    if (sequence_.wants(Chain::kCounts)) counts_.resize(states_ * states_);
    terms_.share_out(1, [&](int64_t i, double part) { probabilities_[i] = part; });
    std::vector<double> last = probabilities_;
    write_marginals(sequence_.length - 1);
    replay.backward(*this);
    sequence_.report_edge(Chain::kAtStart, probabilities_.data());
    sequence_.report_edge(Chain::kAtEnd, last.data());
  }

  void advance(int64_t first, int64_t end, int64_t place) {
    for (int64_t move = first; move < end; ++move) {
      Scores next(states_);
      terms_.start(alpha_);
      for (int64_t j = 0; j < states_; ++j) {
        terms_.gather(sequence_.transitions(move), j);
        next[j] = plus(combined(), sequence_.emissions().at(move + 1, j));
      }
      std::swap(alpha_, next);
      if (place != kNoPlace) tape_[place + move - first] = std::move(next);
    }
  }

  void retreat(int64_t first, int64_t end, int64_t place) {
    for (int64_t move = end - 1; move >= first; --move) {
      terms_.start(tape_[place + move - first]);
      if (decodes_) {
        terms_.gather(sequence_.transitions(move), state_);
        sequence_.path().set(move, state_ = terms_.best_state());
      } else {
        share_out(move);
      }
    }
  }

  void push() { saved_.push_back(alpha_); }
  void pop() {
    alpha_ = std::move(saved_.back());
    saved_.pop_back();
  }

 private:
  Score combined() { return decodes_ ? terms_.best() : terms_.total(); }

  void share_out(int64_t move) {
    const std::vector<double> later = std::exchange(probabilities_, std::vector<double>(states_));
    for (int64_t j = 0; j < states_; ++j) {
      if (later[j] < kLeastProbability) continue;
      terms_.gather(sequence_.transitions(move), j);
      terms_.share_out(later[j], [&](int64_t i, double part) {
        probabilities_[i] += part;
        if (!counts_.empty()) counts_[j * states_ + i] += part;
      });
    }
    write_marginals(move);
    if (counts_.empty() || (move != 0 && !sequence_.chain.varies)) return;
    for (double& each : counts_) each = times_or_zero(each, sequence_.cotangent);
    sequence_.report_counts(move, 0, 0, {counts_.data(), states_, states_, states_});
    std::ranges::fill(counts_, 0);
  }

  void write_marginals(int64_t step) const {
    if (!sequence_.wants(Chain::kMarginals)) return;
    std::vector<double> row = probabilities_;
    for (double& each : row) each = marginal_of(each, sequence_.cotangent);
    sequence_.write_marginals(step, 1, row.data());
  }

  const Sequence& sequence_;
  int64_t states_;
  bool decodes_;
  Scores alpha_;
  std::vector<Scores> tape_;
  std::vector<Scores> saved_;
  Terms terms_;
  int64_t state_ = 0;  // of the best path, at the step that the backward pass has reached
  std::vector<double> probabilities_;  // likewise
  std::vector<double> counts_;
};

bool has_nan(const Grid& grid, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      if (std::isnan(grid.at(row, column))) return true;
    }
  }
  return false;
}

bool has_nan(const Sequence& sequence) {
  const int64_t states = sequence.chain.states;
  for (int64_t move = 0; move < sequence.length - 1 && (move == 0 || sequence.chain.varies);
       ++move) {
    if (has_nan(sequence.transitions(move), states, states)) return true;
  }
  return has_nan(sequence.emissions(), sequence.length, states) ||
         has_nan(sequence.edge(Chain::kStart), 1, states) ||
         has_nan(sequence.edge(Chain::kEnd), 1, states);
}

}  // namespace

void solve_exactly(const Sequence& sequence) {
  has_nan(sequence) ? sequence.write_nan() : ExactPass(sequence).solve();
}

}  // namespace logaddexp::cpu::chain
