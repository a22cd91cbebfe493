// The best path. The forward pass keeps each state's best score, and no pointers: the backward pass
// finds the best move again, for the one state that needs it.
//
// Error. The leader's score is subtracted before each block, so that sums do not grow with the
// length. Each step rounds twice and each block once, and rounding is monotonic. So if no partial
// sum of the path found or of the best path exceeds M in magnitude, the former's score is within
// 5 (n + 1) M u of the latter's. That score is added up again in two doubles.
#if defined(LOGADDEXP_CPU_CHAIN_VITERBI_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_VITERBI_INL_H
#undef LOGADDEXP_CPU_CHAIN_VITERBI_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_VITERBI_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/chain/band-inl.h"
#include "cpu/chain/replay.h"
#include "cpu/chain/solver.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

class ViterbiSolver final : public Solver {
 public:
  explicit ViterbiSolver(const Chain& chain) : states_(chain.states), width_(padded(states_)) {}

  bool solve(const Sequence& sequence) override {
    sequence_ = &sequence;
    const Replay replay(sequence.length - 1, segment_for(width_), true);
    spare_ = replay.places();
    tape_.reserve((spare_ + kBlock) * width_);
    saved_.clear();
    double* const best = best_.reserve(width_);
    std::fill_n(best, width_, 0);
    if (!add(sequence.edge(Chain::kStart)) || !add(sequence.emissions()) || !replay.forward(*this) ||
        !add(sequence.edge(Chain::kEnd)))
      return false;
    state_ = std::max_element(best, best + states_) - best;
    if (best[state_] == -kInfinity) {
      sequence.write_no_path();
      return true;
    }
    score_ = {0, 0};
    lowest_ = 0;
    take(sequence.edge(Chain::kEnd).at(0, state_));
    take(sequence.emissions().at(sequence.length - 1, state_));
    sequence.write_state(sequence.length - 1, state_);
    replay.backward(*this);
    take(sequence.edge(Chain::kStart).at(0, state_));
    sequence.write_total(score_.high, score_.low);
    return lowest_ >= -kLimit;
  }

  HWY_FLATTEN bool advance(int64_t first, int64_t end, int64_t place) {
    const Sequence& sequence = *sequence_;
    if (!rows_.read(sequence, sequence.emissions().from(first + 1, 0), end - first, kLimit))
      return false;
    const double* emissions = rows_.scores();
    double* const best = best_.data();
    double* row = tape_.data() + (place == kNoPlace ? spare_ : place) * width_;
    V leader(std::max(largest_of(best, width_), kHopeless));
    for (int64_t j = 0; j < width_; j += kLanes) store(load<V>(best + j) - leader, row + j);
    for (int64_t move = first; move < end; ++move, emissions += states_, row += width_) {
      if ((move == first || sequence.chain.varies) && !read(move)) return false;
      double* const next = move + 1 == end ? best : row + width_;
      band_.fold(
          row, moves_.data(), -kInfinity,
          [](V from, V score, V most) HWY_ATTR { return greater(most, from + score); },
          [&](int64_t j, V most) HWY_ATTR {
            store(most + bounded(load<V>(emissions + j)), next + j);
          });
    }
    return true;
  }

  void retreat(int64_t first, int64_t end, int64_t place) {
    const Sequence& sequence = *sequence_;
    const Grid emissions = sequence.emissions();
    for (int64_t move = end - 1; move >= first; --move) {
      if (move == end - 1 || sequence.chain.varies) read(move);
      const double* const best = tape_.data() + (place + move - first) * width_;
      const Panel& panel = band_.panels()[panel_of_[state_ / kLanes]];
      const int32_t* const rows = band_.rows(panel);
      const double* const scores = moves_.data() + panel.first + state_ - panel.column;
      const int64_t width = panel.width();
      double most = -kInfinity;
      int64_t chosen = 0;
      for (int64_t i = 0; i < panel.rows; ++i) {
        const double score = best[rows[i]] + scores[i * width];
        chosen += (i - chosen) & -int64_t{score > most};  // no branch could be predicted
        most = greater(score, most);
      }
      state_ = rows[chosen];
      take(scores[chosen * width]);
      take(emissions.at(move, state_));
      sequence.write_state(move, state_);
    }
  }

  void push() { saved_.insert(saved_.end(), best_.data(), best_.data() + width_); }
  void pop() {
    std::copy(saved_.end() - width_, saved_.end(), best_.data());
    saved_.resize(saved_.size() - width_);
  }

 private:
  // A larger score would swallow the digits of others. The exact solver takes over if there is one,
  // or if the path meets its negative.
  static constexpr double kLimit = 0x1p32;

  // Lower finite scores are raised to this, so that no sum overflows to -inf.
  static constexpr double kHopeless = -0x1p900;

  static HWY_INLINE V bounded(V score) {
    return if_equal(score, V(-kInfinity), score, greater(score, V(kHopeless)));
  }

  // Adds a row of scores to the best ones.
  bool add(const Grid& scores) {
    if (!rows_.read(*sequence_, scores, 1, kLimit)) return false;
    for (int64_t j = 0; j < width_; j += kLanes)
      store(load<V>(best_.data() + j) + bounded(load<V>(rows_.scores() + j)), best_.data() + j);
    return true;
  }

  HWY_NOINLINE bool read(int64_t move) {
    if (band_.read(*sequence_, sequence_->transitions(move))) {
      double* const moves = moves_.reserve(band_.size());
      for (int64_t i = 0; i < band_.size(); i += kLanes)
        store(bounded(load<V>(band_.scores() + i)), moves + i);
      panel_of_.clear();
      for (size_t i = 0; i < band_.panels().size(); ++i)
        panel_of_.insert(panel_of_.end(), band_.panels()[i].vectors, i);
    }
    return band_.largest() <= kLimit;
  }

  // A score on the path.
  HWY_INLINE void take(double score) {
    score_ = plus(score_, score);
    lowest_ = lesser(lowest_, score);
  }

  const int64_t states_;
  const int64_t width_;  // of a row of states, in whole vectors
  const Sequence* sequence_ = nullptr;
  ScoreRows rows_;
  Band band_;
  Buffer moves_;                  // the band's scores, bounded
  std::vector<size_t> panel_of_;  // each vector of states
  Buffer best_;
  Buffer tape_;
  int64_t spare_ = 0;  // the place of a block that needs no record
  std::vector<double> saved_;
  int64_t state_ = 0;  // of the path, at the step that the backward pass has reached
  Split<double> score_{};
  double lowest_ = 0;
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
