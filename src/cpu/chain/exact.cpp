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

// e^(term - largest).
double share_of(const ExactScore& term, const ExactScore& largest) {
  const auto [high, low] = (term - largest).parts();
  if (high < -1000) return 0;
  const double share = aligned(power_of(high), 0.0);
  return mul_add(share, low, share);
}

// The terms alpha[i] + scores[i][column] of one state.
class Terms {
 public:
  void gather(const Scores& alpha, const Grid& scores, int64_t column) {
    terms_.clear();
    best_ = 0;
    for (int64_t i = 0; i < std::ssize(alpha); ++i) {
      const Score term = plus(alpha[i], scores.at(i, column));
      if (!term) continue;
      terms_.push_back({i, *term, 0});
      if (terms_[best_].score < *term) best_ = terms_.size() - 1;
    }
  }

  int64_t best_state() const { return terms_[best_].state; }
  Score best() const { return terms_.empty() ? Score() : terms_[best_].score; }

  Score total() {
    if (terms_.empty()) return {};
    const Split<double> logarithm = logarithm_of({add_up(), 0});
    return plus(plus(best(), logarithm.high), logarithm.low);
  }

  // Calls take(state, its term's part of the probability).
  template <class Take>
  void share_out(double probability, const Take& take) {
    const double ratio = probability / add_up();
    for (const Term& term : terms_) take(term.state, term.share * ratio);
  }

 private:
  struct Term {
    int64_t state;
    ExactScore score;
    double share;
  };

  double add_up() {
    double sum = 0;
    for (Term& term : terms_) sum += term.share = share_of(term.score, terms_[best_].score);
    return sum;
  }

  std::vector<Term> terms_;
  size_t best_ = 0;  // the first of the largest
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

    terms_.gather(alpha_, sequence_.edge(Chain::kEnd).transposed(), 0);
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
      for (int64_t j = 0; j < states_; ++j) {
        terms_.gather(alpha_, sequence_.transitions(move), j);
        next[j] = plus(combined(), sequence_.emissions().at(move + 1, j));
      }
      std::swap(alpha_, next);
      if (place != kNoPlace) tape_[place + move - first] = std::move(next);
    }
  }

  void retreat(int64_t first, int64_t end, int64_t place) {
    for (int64_t move = end - 1; move >= first; --move) {
      const Scores& alpha = tape_[place + move - first];
      if (decodes_) {
        terms_.gather(alpha, sequence_.transitions(move), state_);
        sequence_.path().set(move, state_ = terms_.best_state());
      } else {
        share_out(alpha, move);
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

  void share_out(const Scores& alpha, int64_t move) {
    const std::vector<double> later = std::exchange(probabilities_, std::vector<double>(states_));
    for (int64_t j = 0; j < states_; ++j) {
      if (later[j] < kLeastProbability) continue;
      terms_.gather(alpha, sequence_.transitions(move), j);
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
