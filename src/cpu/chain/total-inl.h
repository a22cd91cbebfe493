// The sum over all paths by the forward recursion, and its derivatives by the backward one.
#if defined(LOGADDEXP_CPU_CHAIN_TOTAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_TOTAL_INL_H
#undef LOGADDEXP_CPU_CHAIN_TOTAL_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_TOTAL_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/chain/moves-inl.h"
#include "cpu/chain/replay.h"
#include "cpu/chain/solver.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

class TotalSolver final : public Solver {
 public:
  explicit TotalSolver(const Chain& chain)
      : states_(chain.states),
        width_(padded(states_)),
        // Rows that lie a power of two apart would share a few sets of the cache.
        pitch_(width_ % 32 == 0 ? width_ + 8 : width_),
        alpha_(powers_in(buffers_[0], width_)),
        next_(powers_in(buffers_[1], width_)) {}

  bool solve(const Sequence& sequence) override {
    sequence_ = &sequence;
    limit_ = kReach / static_cast<double>(2 * sequence.length + 1);
    const bool goes_back = sequence.wants_derivatives();
    const Replay replay(sequence.length - 1, segment_for(4 * pitch_), goes_back);
    places_ = replay.places() + 1;
    tape_.reserve(4 * places_ * pitch_);
    is_shared_.resize(places_);
    saved_.clear();

    for (int64_t j = 0; j < width_; j += kLanes) alpha_.set<V>(j, {V(1), V(0)});
    if (!multiply_by(sequence.edge(Chain::kStart)) || !multiply_by(sequence.emissions()) ||
        !replay.forward(*this) || !multiply_by(sequence.edge(Chain::kEnd)))
      return false;
    const double top = largest_of(alpha_.exponents, width_);
    if (top == -kInfinity) {
      sequence.write_no_path();
      return true;
    }
    if (top < -kReach) return false;
    double* const last = probabilities_.reserve((kBlock + 1) * width_);
    double sum = 0;
    for (int64_t j = 0; j < states_; ++j) sum += last[j] = aligned(alpha_.at<double>(j), top);
    const Split<double> total = logarithm_of({sum, top});
    sequence.write_total(total.high, total.low);
    if (!goes_back) return true;

    for (int64_t j = 0; j < width_; ++j) last[j] = j < states_ ? last[j] / sum : 0;
    sequence.report_edge(Chain::kAtEnd, last);
    write_marginals(sequence.length - 1, 1);
    replay.backward(*this);
    sequence.report_edge(Chain::kAtStart, probabilities_.data());
    return true;
  }

  HWY_FLATTEN bool advance(int64_t first, int64_t end, int64_t place) {
    const Sequence& sequence = *sequence_;
    if (!rows_.read(sequence, sequence.emissions().from(first + 1, 0), end - first, limit_))
      return false;
    Powers emissions = rows_.powers();
    Powers alpha = alpha_;
    Powers next = next_;
    int failures = 0;  // in a row. States that have drifted apart tend to stay apart
    for (int64_t move = first; move < end; ++move, emissions = emissions + states_) {
      if ((move == first || sequence.chain.varies) && !read_forward(move)) return false;
      const int64_t own = place == kNoPlace ? places_ - 1 : place + move - first;
      const Record record = record_at(own);
      if (failures < 2) failures = forward_.shared(alpha, emissions, record, next) ? 0 : failures + 1;
      if (failures != 0) forward_.separate(alpha, emissions, record, next);
      is_shared_[own] = failures == 0;
      std::swap(alpha, next);
      if (move % kMovesPerNormalisation != kMovesPerNormalisation - 1) continue;
      for (int64_t j = 0; j < width_; j += kLanes) alpha.set(j, normalised(alpha.at(j)));
    }
    alpha_ = alpha;
    next_ = next;
    return true;
  }

  // The probabilities of the step after the block are in the first row. So are those of its first
  // step afterwards.
  HWY_FLATTEN void retreat(int64_t first, int64_t end, int64_t place) {
    const Sequence& sequence = *sequence_;
    const bool varies = sequence.chain.varies;
    const bool counts = sequence.wants(Chain::kCounts);
    double* const probabilities = probabilities_.data();
    double* const ratios = ratios_.reserve(kBlock * pitch_);
    const double* later = probabilities;
    int64_t offsets[kBlock];
    Backward::Moves shared{record_at(place).alpha.mantissas, ratios, offsets, 0};
    for (int64_t move = end - 1; move >= first; --move) {
      if (move == end - 1 || varies) read_backward(move);
      const int64_t row = move - first;
      const Record record = record_at(place + row);
      double* const own = ratios + row * pitch_;
      for (int64_t j = 0; j < width_; j += kLanes)  // the division need not wait for the last move
        store(load<V>(later + j) * (V(1) / load<V>(record.sums.mantissas + j)), own + j);
      double* const earlier = probabilities + row * width_;
      if (is_shared_[place + row] != 0) {
        backward_.shared(record, own, earlier);
        offsets[shared.size++] = row * pitch_;
      } else {
        backward_.separate(record, own, earlier);
      }
      later = earlier;
      if (counts && (move == first || varies)) count(std::exchange(shared.size, 0), shared, move);
    }
    write_marginals(first, end - first);
  }

  void push() {
    saved_.insert(saved_.end(), alpha_.mantissas, alpha_.mantissas + 2 * width_);
  }
  void pop() {
    std::copy(saved_.end() - 2 * width_, saved_.end(), alpha_.mantissas);
    saved_.resize(saved_.size() - 2 * width_);
  }

 private:
  Record record_at(int64_t place) const {
    double* const first = tape_.data() + place * pitch_;
    const int64_t size = places_ * pitch_;
    return {{first, first + 2 * size}, {first + size, first + 3 * size}};
  }

  // Multiplies alpha by the powers of a row of scores.
  bool multiply_by(const Grid& scores) {
    if (!rows_.read(*sequence_, scores, 1, limit_)) return false;
    const Powers powers = rows_.powers();
    for (int64_t j = 0; j < width_; j += kLanes)
      alpha_.set(j, normalised(product_of(alpha_.at(j), powers.at(j))));
    return true;
  }

  HWY_NOINLINE bool read_forward(int64_t move) {
    forward_.read(*sequence_, move);
    return forward_.band().largest() <= limit_;
  }

  HWY_NOINLINE void read_backward(int64_t move) {
    read_forward(move);
    backward_.read(*sequence_, move, forward_);
  }

  HWY_NOINLINE void count(int64_t size, Backward::Moves moves, int64_t move) {
    moves.size = size;
    if (size != 0) backward_.count_shared(moves);
    if (move == 0 || sequence_->chain.varies) backward_.report_counts(*sequence_, move);
  }

  // From the first rows of the probabilities.
  void write_marginals(int64_t first, int64_t count) {
    if (!sequence_->wants(Chain::kMarginals)) return;
    const double* const from = probabilities_.data();
    double* const to = ratios_.reserve(kBlock * pitch_);
    V cotangent(sequence_->cotangent);
    for (int64_t row = 0; row < count; ++row) {  // each row overwrites the last one's spare lanes
      for (int64_t j = 0; j < width_; j += kLanes)
        store(marginal_of(load<V>(from + row * width_ + j), cotangent), to + row * states_ + j);
    }
    sequence_->write_marginals(first, count, to);
  }

  const int64_t states_;
  const int64_t width_;  // of a row of states, in whole vectors
  const int64_t pitch_;  // between the rows of the tape, and of the ratios
  Buffer buffers_[2];
  Powers alpha_;
  Powers next_;
  const Sequence* sequence_ = nullptr;
  double limit_ = 0;  // of a score
  ScoreRows rows_;
  Forward forward_;
  Backward backward_;
  Buffer tape_;
  int64_t places_ = 0;  // the last one is for moves that need no record
  std::vector<int> is_shared_;
  std::vector<double> saved_;
  Buffer probabilities_;
  Buffer ratios_;
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
