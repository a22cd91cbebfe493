// The best path, from a pointer for each state and step to the best state before it.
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
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "cpu/chain/band-inl.h"
#include "cpu/chain/replay.h"
#include "cpu/chain/solver.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

class ViterbiSolver final : public Solver {
 public:
  explicit ViterbiSolver(const Chain& chain)
      : states_(chain.states), width_(padded(states_)), numbers_(states_) {
    std::iota(numbers_.begin(), numbers_.end(), 0);
  }

  void solve(std::span<const Sequence> group) override {
    for (const Sequence& sequence : group) {
      if (!advance(sequence) || !retreat(sequence)) solve_exactly(sequence);
    }
  }

 private:
  // A larger score would swallow the digits of others. The exact solver takes over if there is one,
  // or if the path meets its negative after the masks have been taken out.
  static constexpr double kLimit = 0x1p32;

  // Lower finite scores are raised to this, so that no sum overflows to -inf.
  static constexpr double kHopeless = -0x1p900;

  static HWY_INLINE V bounded(V score) {
    return if_equal(score, V(-kInfinity), score, greater(score, V(kHopeless)));
  }

  // A path's terms are numbered: the start, the end, the emissions, and then the moves.
  static constexpr int64_t kStart = 0;
  static constexpr int64_t kEnd = 1;
  static constexpr int64_t kEmissions = 2;
  static int64_t first_move(const Sequence& sequence) { return kEmissions + sequence.length; }

  HWY_NOINLINE void note_mask(const Sequence& sequence, int64_t term, double mask) {
    if (mask == 0) return;
    masks_.resize(first_move(sequence) + sequence.length - 1);
    masks_[term] = mask;
  }

  bool fits_bytes() const { return states_ <= 256; }

  template <class Body>
  HWY_INLINE void with_pointers(const Body& body) const {
    fits_bytes() ? body(reinterpret_cast<uint8_t*>(pointers_.get())) : body(pointers_.get());
  }

  bool advance(const Sequence& sequence) {
    const int64_t moves = sequence.length - 1;
    if (moves > room_) {
      room_ = moves;
      pointers_.reset();
      pointers_.reset(new int32_t[ceil_div(moves * states_, fits_bytes() ? 4 : 1)]);
    }
    std::fill_n(best_.reserve(width_), width_, 0);
    masks_.clear();
    if (!add(sequence, sequence.edge(Chain::kStart), kStart)) return false;
    if (!add(sequence, sequence.emissions(), kEmissions)) return false;
    for (int64_t first = 0; first < moves; first += kBlock) {
      if (!advance_block(sequence, first, std::min(kBlock, moves - first))) return false;
    }
    return add(sequence, sequence.edge(Chain::kEnd), kEnd);
  }

  HWY_FLATTEN bool advance_block(const Sequence& sequence, int64_t first, int64_t count) {
    const Grid block = sequence.emissions().from(first + 1, 0);
    if (!read_rows(sequence, block, count, kEmissions + first + 1)) return false;
    const int64_t states = states_;
    const bool varies = sequence.chain.varies;
    double* best = best_.data();
    double* next = next_.reserve(width_);
    V leader(std::max(largest_of(best, width_), kHopeless));
    for (int64_t j = 0; j < width_; j += kLanes) store(load<V>(best + j) - leader, best + j);
    const double* const emissions = rows_.scores();
    double* const chosen = chosen_.reserve(rows_.size());  // laid out like the emissions
    // A whole block's scores would otherwise come from memory at once, while nothing is computed.
    const bool has_next = first + count + kBlock < sequence.length;
    const Grid ahead = sequence.emissions().from(first + 1 + (has_next ? kBlock : 0), 0);
    const auto take = [&]<int kVectors>(const Panel& panel, int64_t row) HWY_ATTR {
      choose<kVectors>(panel, best, [&](int64_t j, V most, V from) HWY_ATTR {
        store(most + bounded(load<V>(emissions + row * states + j)), next + j);
        store(from, chosen + row * states + j);
        __builtin_prefetch(ahead.from(row, j).data);
      });
    };
    if (!read_matrix(sequence, first, varies ? 1 : count)) return false;
    if (!varies && band_.panels().size() == 1) {  // a short row would feel the choice of a loop
      band_.each_panel([&]<int kVectors>(const Panel panel) HWY_ATTR {
        for (int64_t row = 0; row < count; ++row, std::swap(best, next))
          take.template operator()<kVectors>(panel, row);
      });
    } else {
      for (int64_t row = 0; row < count; ++row, std::swap(best, next)) {
        if (varies && !read_matrix(sequence, first + row, 1)) return false;
        band_.each_panel([&]<int kVectors>(const Panel& panel)
                             HWY_ATTR { take.template operator()<kVectors>(panel, row); });
      }
    }
    if (best != best_.data()) std::swap(best_, next_);
    with_pointers([&]<class Pointer>(Pointer* all) HWY_ATTR {
      Pointer* const pointers = all + first * states;
      for (int64_t i = 0; i < count * states; ++i)
        pointers[i] = static_cast<Pointer>(static_cast<int32_t>(chosen[i]));
    });
    return true;
  }

  // Calls finish(j, the best score of a move into j, the lowest state that it can come from).
  template <int kVectors, class Finish>
  HWY_INLINE void choose(const Panel& panel, const double* best, const Finish& finish) const {
    const double* const moves = moves_.data();
    const double* const numbers = numbers_.data();
    V most[kVectors];
    V from[kVectors];
    unrolled<kVectors>([&](int v) HWY_ATTR {
      most[v] = V(-kInfinity);
      from[v] = V(0);
    });
    band_.each_row(panel, panel.column, [&](int64_t i, int64_t at) HWY_ATTR {
      V before(best[i]);
      V number(numbers[i]);
      unrolled<kVectors>([&](int v) HWY_ATTR {
        V score = before + load<V>(moves + at + v * kLanes);
        from[v] = if_less(most[v], score, number, from[v]);
        most[v] = greater(score, most[v]);
      });
    });
    const int64_t column = panel.column;
    unrolled<kVectors>([&](int v) HWY_ATTR { finish(column + v * kLanes, most[v], from[v]); });
  }

  // Of a path without its masks, in the same partial sums for every width of vector.
  class Score {
   public:
    explicit Score(std::span<const double> masks) : lowest_(0), masks_(masks) {}

    // The terms' numbers count down from `last`.
    HWY_INLINE void add(const Grid& grid, std::span<const int64_t> offsets, int64_t last) {
      double terms[kBlock + kParts];
      grid.gather(offsets, terms);
      if (!masks_.empty()) {
        for (int64_t i = 0; i < std::ssize(offsets); ++i) terms[i] -= masks_[last - i];
      }
      std::fill_n(terms + offsets.size(), kParts, 0);
      for (int64_t j = 0; j < kParts; j += kLanes) {
        Split<V> sum{load<V>(high_ + j), load<V>(low_ + j)};
        for (int64_t i = j; i < std::ssize(offsets); i += kParts) {
          sum = plus(sum, load<V>(terms + i));
          lowest_ = lesser(lowest_, load<V>(terms + i));
        }
        store(sum.high, high_ + j);
        store(sum.low, low_ + j);
      }
    }

    HWY_INLINE void add(const Grid& row, int64_t state, int64_t term) {
      const int64_t offset = row.offset_of(0, state);
      add(row, {&offset, 1}, term);
    }

    double lowest_term() const { return -largest_lane(-lowest_); }

    Split<double> total() const {
      Split<double> sum{0, 0};
      for (int64_t j = 0; j < kParts; ++j) sum = plus(sum, Split<double>{high_[j], low_[j]});
      return sum;
    }

   private:
    static constexpr int64_t kParts = 8;

    double high_[kParts] = {};
    double low_[kParts] = {};
    V lowest_;
    std::span<const double> masks_;
  };

  bool retreat(const Sequence& sequence) const {
    int64_t state = std::max_element(best_.data(), best_.data() + states_) - best_.data();
    if (best_.data()[state] == -kInfinity) {
      sequence.write_no_path();
      return true;
    }
    Score score(masks_);
    score.add(sequence.edge(Chain::kEnd), state, kEnd);
    const Grid emissions = sequence.emissions();
    const Path path = sequence.path();
    const int64_t states = states_;
    const int64_t matrix = sequence.chain.tensors[Chain::kTransitions].strides.step;
    for (int64_t end = sequence.length; end > 1; end -= kBlock) {
      // The offsets of a block's scores come first, so that their type is looked up once.
      const int64_t count = std::min(kBlock, end - 1);
      const Grid moves = sequence.transitions(0);
      int64_t of_emissions[kBlock];
      int64_t of_moves[kBlock];
      with_pointers([&](const auto* pointers) HWY_ATTR {
        for (int64_t i = 0, step = end - 1; i < count; ++i, --step) {
          path.set(step, state);
          const int64_t entered = std::exchange(state, pointers[(step - 1) * states + state]);
          of_emissions[i] = emissions.offset_of(step, entered);
          __builtin_prefetch(emissions.data + of_emissions[i] * emissions.bytes);
          of_moves[i] = (step - 1) * matrix + moves.offset_of(state, entered);
        }
      });
      score.add(emissions, {of_emissions, of_emissions + count}, kEmissions + end - 1);
      score.add(moves, {of_moves, of_moves + count}, first_move(sequence) + end - 2);
    }
    path.set(0, state);
    score.add(emissions, state, kEmissions);
    score.add(sequence.edge(Chain::kStart), state, kStart);
    if (score.lowest_term() < -kLimit) return false;
    MaskSum masks;
    for (const double mask : masks_) masks.add(mask);
    masks.write_total(sequence, score.total().high, score.total().low);
    return true;
  }

  // Adds a row of scores to the best ones.
  bool add(const Sequence& sequence, const Grid& scores, int64_t term) {
    if (!read_rows(sequence, scores, 1, term)) return false;
    for (int64_t j = 0; j < width_; j += kLanes)
      store(load<V>(best_.data() + j) + bounded(load<V>(rows_.scores() + j)), best_.data() + j);
    return true;
  }

  // The first row is for that term.
  bool read_rows(const Sequence& sequence, const Grid& scores, int64_t rows, int64_t term) {
    const auto note = [&](int64_t row, double mask) { note_mask(sequence, term + row, mask); };
    return rows_.read(sequence, scores, rows, note) <= kLimit;
  }

  // The one that `count` moves share.
  HWY_NOINLINE bool read_matrix(const Sequence& sequence, int64_t first, int64_t count) {
    if (band_.read(sequence, sequence.transitions(first))) {
      double* const moves = moves_.reserve(band_.size());
      for (int64_t i = 0; i < band_.size(); i += kLanes)
        store(bounded(load<V>(band_.scores() + i)), moves + i);
    }
    for (int64_t move = first; move < first + count && band_.mask() != 0; ++move)
      note_mask(sequence, first_move(sequence) + move, band_.mask());
    return band_.largest() <= kLimit;
  }

  const int64_t states_;
  const int64_t width_;          // of a row of states, in whole vectors
  std::vector<double> numbers_;  // of the states, since loading one is faster than converting it
  ScoreRows rows_;
  Band<4> band_;  // each vector takes two registers
  Buffer moves_;  // the band's scores, bounded
  Buffer best_;
  Buffer next_;
  Buffer chosen_;
  std::vector<double> masks_;  // of each term, or empty if there are none
  std::unique_ptr<int32_t[]> pointers_;
  int64_t room_ = 0;  // in moves
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
