// One sequence on its way through the forward and the backward recursion.
#if defined(LOGADDEXP_CPU_CHAIN_TRACK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_TRACK_INL_H
#undef LOGADDEXP_CPU_CHAIN_TRACK_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_TRACK_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cpu/chain/moves-inl.h"
#include "cpu/chain/replay.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

class Track {
 public:
  // Between the rows of the tape, and of the ratios. Rows that lay a power of two apart would share
  // a few sets of the cache.
  static constexpr int64_t pitch_for(int64_t width) { return width % 32 == 0 ? width + 8 : width; }

  // The tape gets that many places.
  void start(const Sequence& own, int64_t places) {
    sequence = &own;
    moves = own.length - 1;
    is_lost = false;
    counts = nullptr;
    masks = {};
    has_no_path_ = false;
    states_ = own.chain.states;
    width_ = padded(states_);
    pitch_ = pitch_for(width_);
    limit_ = kReach / static_cast<double>(2 * own.length + 1);
    is_shared_.resize(std::min(places, moves) + 1);
    part_ = std::ssize(is_shared_) * pitch_;
    tape_.reserve(4 * part_);
    saved_.clear();
    alpha = powers_in(alphas_[0], width_);
    next = powers_in(alphas_[1], width_);
    for (int64_t j = 0; j < width_; j += kLanes) alpha.set<V>(j, {V(1), V(0)});
    multiply_by(own.edge(Chain::kStart));
    multiply_by(own.emissions());
  }

  // Leaves the sequence to the exact solver if this score is NaN or too large.
  void check(double largest) {
    if (largest > limit_) lose();
  }

  // Its own among a block's moves.
  int64_t moves_in(int64_t first, int64_t end) const { return std::min(end, moves) - first; }

  // Whether the backward recursion has nothing to do.
  bool is_settled() const { return is_lost || has_no_path_; }

  // The forward recursion.

  HWY_NOINLINE void read_block(int64_t first, int64_t end) {
    if (first >= moves) return;
    emissions = read(sequence->emissions().from(first + 1, 0), moves_in(first, end));
    failures_ = 0;
  }

  // States that have drifted apart tend to stay apart, so two failures in a row settle a block.
  bool tries_shared(int64_t move) const { return move < moves && failures_ < 2; }

  // The first record is for the moves that have no place.
  Record record_at(int64_t place) const {
    double* const first = tape_.data() + (place - kNoPlace) * pitch_;
    return {{first, first + 2 * part_}, {first + part_, first + 3 * part_}};
  }

  HWY_INLINE void end_move(int64_t move, int64_t place, bool is_shared) {
    failures_ = is_shared ? 0 : failures_ + 1;
    is_shared_[place - kNoPlace] = int{is_shared};
    std::swap(alpha, next);
    if (move % kMovesPerNormalisation != kMovesPerNormalisation - 1) return;
    const Powers own = alpha;
    for (int64_t j = 0, width = width_; j < width; j += kLanes) own.set(j, normalised(own.at(j)));
  }

  void set_shared(int64_t place, int64_t count) {
    if (place != kNoPlace) std::fill_n(&is_shared_[place - kNoPlace], count, 1);
  }

  void push() { saved_.insert(saved_.end(), alpha.mantissas, alpha.mantissas + 2 * width_); }
  void pop() {
    std::copy(saved_.end() - 2 * width_, saved_.end(), alpha.mantissas);
    saved_.resize(saved_.size() - 2 * width_);
  }

  // Writes the total, and finds the last step's probabilities.
  void finish() {
    multiply_by(sequence->edge(Chain::kEnd));
    if (is_lost) return;
    const double top = largest_of(alpha.exponents, width_);
    if (top == -kInfinity) {
      has_no_path_ = true;
      moves = 0;
      return sequence->write_no_path();
    }
    if (top < -kReach) return lose();
    double* const last = last_.reserve(width_);
    double sum = 0;
    for (int64_t j = 0; j < width_; j += kLanes) store(aligned(alpha.at(j), V(top)), last + j);
    for (int64_t j = 0; j < states_; ++j) sum += last[j];
    const Split<double> total = logarithm_of({sum, top});
    masks.write_total(*sequence, total.high, total.low);
    if (!sequence->wants_derivatives()) return;
    for (int64_t j = 0; j < width_; j += kLanes) store(load<V>(last + j) / V(sum), last + j);
    const int64_t rows = std::clamp<int64_t>(moves, 1, kBlock);
    ratios_.reserve(rows * pitch_);
    std::copy_n(last, width_, probabilities_.reserve(rows * width_));
    write_rows(moves, 1);
  }

  // The backward recursion. It keeps a row of ratios and of probabilities for each move of a block.

  bool was_shared(int64_t place) const { return is_shared_[place - kNoPlace] != 0; }
  bool were_shared(int64_t place, int64_t count) const {
    return std::count(&is_shared_[place - kNoPlace], is_shared_.data() + place - kNoPlace + count,
                      1) == count;
  }
  double* ratios() const { return ratios_.data(); }
  double* probabilities(int64_t row) const { return probabilities_.data() + row * width_; }

  // Returns the move's ratios. The step that follows a block has its probabilities in row 0.
  HWY_INLINE const double* divide(int64_t move, int64_t row, Record record) const {
    const double* const later = probabilities(row + 1 == kBlock || move + 1 == moves ? 0 : row + 1);
    double* const own = ratios_.data() + row * pitch_;
    // The reciprocal need not wait for the move before.
    for (int64_t j = 0, width = width_; j < width; j += kLanes)
      store(load<V>(later + j) * (V(1) / load<V>(record.sums.mantissas + j)), own + j);
    return own;
  }

  void clear_counts(int64_t size) {
    if (!sequence->wants(Chain::kCounts)) return;
    counts = counts_.reserve(size);
    std::fill_n(counts, size, 0);
  }

  void write_marginals(int64_t first, int64_t end) {
    if (first < moves) write_rows(first, moves_in(first, end));
  }

  void report_edges() const {
    sequence->report_edge(Chain::kAtStart, probabilities(0));
    sequence->report_edge(Chain::kAtEnd, last_.data());
  }

  const Sequence* sequence = nullptr;
  int64_t moves = 0;     // none once it is settled
  bool is_lost = false;  // to the exact solver
  Powers alpha{};
  Powers next{};
  Powers emissions{};        // of the steps that the block's moves enter
  double* counts = nullptr;  // unless there are any
  MaskSum masks;             // finish() reads it, before a replay adds some again

 private:
  void lose() {
    is_lost = true;
    moves = 0;
  }

  Powers read(const Grid& scores, int64_t rows) {
    check(rows_.read(*sequence, scores, rows, [&](int64_t, double mask) { masks.add(mask); }));
    return rows_.powers();
  }

  // Multiplies alpha by the powers of a row of scores.
  void multiply_by(const Grid& scores) {
    const Powers powers = read(scores, 1);
    for (int64_t j = 0; j < width_; j += kLanes)
      alpha.set(j, normalised(product_of(alpha.at(j), powers.at(j))));
  }

  // From the first rows of the probabilities, by way of the ratios' memory.
  HWY_NOINLINE void write_rows(int64_t first, int64_t count) {
    if (!sequence->wants(Chain::kMarginals)) return;
    const double* from = probabilities(0);
    double* to = ratios_.data();
    V cotangent(sequence->cotangent);
    // Each row overwrites the spare lanes of the one before.
    for (int64_t row = 0, width = width_; row < count; ++row, from += width, to += states_) {
      for (int64_t j = 0; j < width; j += kLanes)
        store(marginal_of(load<V>(from + j), cotangent), to + j);
    }
    sequence->write_marginals(first, count, ratios_.data());
  }

  bool has_no_path_ = false;
  int64_t states_ = 0;
  int64_t width_ = 0;  // of a row of states, in whole vectors
  int64_t pitch_ = 0;
  double limit_ = 0;  // of a score
  int failures_ = 0;  // of shared moves, in a row
  ScoreRows rows_;
  Buffer alphas_[2];
  std::vector<double> saved_;
  Buffer tape_;  // the four members of the records lie apart, so that unused ones stay untouched
  int64_t part_ = 0;  // the size of each
  std::vector<int> is_shared_;
  Buffer last_;
  Buffer probabilities_;
  Buffer ratios_;
  Buffer counts_;
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
