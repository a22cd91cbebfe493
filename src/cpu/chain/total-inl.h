// The sum over all paths by the forward recursion, and its derivatives by the backward one.
#if defined(LOGADDEXP_CPU_CHAIN_TOTAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_CHAIN_TOTAL_INL_H
#undef LOGADDEXP_CPU_CHAIN_TOTAL_INL_H
#else
#define LOGADDEXP_CPU_CHAIN_TOTAL_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <span>

#include "cpu/chain/few-inl.h"
#include "cpu/chain/moves-inl.h"
#include "cpu/chain/replay.h"
#include "cpu/chain/solver.h"
#include "cpu/chain/track-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::chain::LOGADDEXP_TARGET {

// The members that `Replay` calls take the whole group through each move.
class TotalSolver final : public Solver {
 public:
  explicit TotalSolver(const Chain& chain)
      : states_(chain.states), width_(padded(states_)), varies_(chain.varies) {}

  void solve(std::span<const Sequence> group) override {
    int64_t moves = 0;
    for (const Sequence& sequence : group) moves = std::max(moves, sequence.length - 1);
    const bool goes_back = group[0].wants_derivatives();
    const Replay replay(moves, segment_for(moves, 4 * Track::pitch_for(width_)), goes_back);
    tracks_ = std::span(all_tracks_).first(group.size());
    for (size_t i = 0; i < group.size(); ++i) tracks_[i].start(group[i], replay.places());
    replay.forward(*this);
    for (Track& track : tracks_) track.finish();
    if (varies_ && group.size() > 1 && std::ranges::any_of(tracks_, &Track::is_lost)) {
      // The others would report their counts on the way back, and so out of order.
      for (const Sequence& sequence : group) solve({&sequence, 1});
      return;
    }
    if (goes_back) replay.backward(*this);
    for (Track& track : tracks_) {
      if (track.is_lost) solve_exactly(*track.sequence);
      if (!goes_back || track.is_settled()) continue;
      track.report_edges();
      if (!varies_ && track.counts != nullptr)
        backward_.report_counts(*track.sequence, 0, track.counts);
    }
  }

  void advance(int64_t first, int64_t end, int64_t place) {
    for (Track& track : tracks_) track.read_block(first, end);
    if (!varies_) read_forward(first, end);
    Lot lot;
    for (Track& track : tracks_) {
      const int64_t count = track.moves_in(first, end);
      if (count > 0 && !(has_few(count) && advance_few(track, count, place))) lot.add(track);
    }
    if (lot.size != 0) advance(lot, first, end, place);
  }

  void retreat(int64_t first, int64_t end, int64_t place) {
    if (!varies_) read_backward(first);
    Lot lot;
    for (Track& track : tracks_) {
      const int64_t count = track.moves_in(first, end);
      if (has_few(count) && track.were_shared(place, count)) {
        retreat_few(track, count, place);
      } else if (count > 0) {
        lot.add(track);
      }
    }
    if (lot.size != 0) retreat(lot, first, end, place);
    if (!varies_) count(first, end, 0, place);
    for (Track& track : tracks_) track.write_marginals(first, end);
  }

  void push() {
    for (Track& track : tracks_) track.push();
  }
  void pop() {
    for (Track& track : tracks_) track.pop();
  }

 private:
  // The tracks that go through a block's moves together.
  struct Lot {
    void add(Track& track) { tracks[size++] = &track; }
    Track* const* begin() const { return tracks; }
    Track* const* end() const { return tracks + size; }

    Track* tracks[kLargestGroup];
    int size = 0;
  };

  // Whether a single move's transitions vary depends on the padding, which must change no bit.
  bool has_few(int64_t count) const { return states_ <= kFewStates && !varies_ && count > 1; }

  HWY_NOINLINE HWY_FLATTEN bool advance_few(Track& track, int64_t count, int64_t place) const {
    bool stands = false;
    with_constant<kFewStates>(states_, [&]<int kStates>() HWY_ATTR {
      stands = FewStates<kStates>(forward_).advance(track, count, place);
    });
    return stands;
  }

  HWY_NOINLINE HWY_FLATTEN void retreat_few(const Track& track, int64_t count,
                                            int64_t place) const {
    with_constant<kFewStates>(states_, [&]<int kStates>() HWY_ATTR {
      FewStates<kStates>(forward_).retreat(track, count, place);
    });
  }

  HWY_NOINLINE HWY_FLATTEN void advance(const Lot lot, int64_t first, int64_t end, int64_t place) {
    for (int64_t move = first; move < end; ++move) {
      if (varies_) read_forward(move, move + 1);
      const int64_t own = place == kNoPlace ? kNoPlace : place + move - first;
      V tops[kLargestGroup];
      Products products;
      for (Track* const track : lot) {
        if (!track->tries_shared(move)) continue;
        const Record record = track->record_at(own);
        tops[products.size] = forward_.align(track->alpha, record);
        products.add(record.alpha.mantissas, record.sums.mantissas);
      }
      if (products.size > 1) forward_.multiply(products);
      const V* top = tops;
      for (Track* const track : lot) {
        if (move >= track->moves) continue;
        const Record record = track->record_at(own);
        const Powers emissions = track->emissions + (move - first) * states_;
        const bool is_shared =
            track->tries_shared(move) &&
            forward_.shared(*top++, emissions, record, track->next,
                            [&](const auto& finish) HWY_ATTR {
                              each_sum(forward_, products, record.sums.mantissas, finish);
                            });
        if (!is_shared) forward_.separate(track->alpha, emissions, record, track->next);
        if (is_shared && varies_) std::copy_n(forward_.tops(), width_, record.sums.exponents);
        track->end_move(move, own, is_shared);
      }
    }
  }

  HWY_NOINLINE HWY_FLATTEN void retreat(const Lot lot, int64_t first, int64_t end, int64_t place) {
    for (int64_t move = end - 1; move >= first; --move) {
      const int64_t row = move - first;
      if (varies_) read_varying(move, place + row);
      Products products;
      for (Track* const track : lot) {
        if (move >= track->moves) continue;
        const Record record = track->record_at(place + row);
        const double* const ratios = track->divide(move, row, record);
        if (track->was_shared(place + row)) {
          products.add(ratios, track->probabilities(row));
        } else {
          backward_.separate(record, ratios, track->probabilities(row), track->counts);
        }
      }
      if (products.size > 1) backward_.multiply(products);
      for (Track* const track : lot) {
        if (move >= track->moves || !track->was_shared(place + row)) continue;
        const Record record = track->record_at(place + row);
        double* const probabilities = track->probabilities(row);
        each_sum(backward_, products, probabilities, [&](int64_t i, V sum) HWY_ATTR {
          Backward::shared(record, i, sum, probabilities);
        });
      }
      if (varies_) count(move, move + 1, row, place);
    }
  }

  // Several products are in memory already. A single one goes straight from the registers, since a
  // short row waits for each store.
  template <class Finish>
  HWY_INLINE void each_sum(const Transitions& matrix, const Products& products, const double* own,
                           const Finish& finish) const {
    if (products.size == 1) return matrix.multiply(products.vectors[0], finish);
    for (int64_t j = 0, width = width_; j < width; j += kLanes) finish(j, load<V>(own + j));
  }

  // The matrix that these moves share.
  HWY_NOINLINE void read_forward(int64_t first, int64_t end) {
    for (Track& track : tracks_) {
      if (first >= track.moves) continue;
      forward_.read(*track.sequence, first);
      track.check(forward_.largest());
      track.masks.add(forward_.mask(), track.moves_in(first, end));
    }
  }

  // For a block, if the matrix does not vary.
  HWY_NOINLINE void read_backward(int64_t first) {
    for (Track& track : tracks_) {
      if (first >= track.moves) continue;
      backward_.read(*track.sequence, first, forward_.tops());
      if (track.counts == nullptr) track.clear_counts(backward_.size());
    }
  }

  // For a move, if it does.
  HWY_NOINLINE void read_varying(int64_t move, int64_t place) {
    for (Track& track : tracks_) {
      if (move >= track.moves) continue;
      backward_.read(*track.sequence, move,
                     track.was_shared(place) ? track.record_at(place).sums.exponents : nullptr);
      track.clear_counts(backward_.size());
    }
  }

  // Adds the counts of the shared moves among these, of which the first is at that row of its
  // block.
  HWY_NOINLINE void count(int64_t first, int64_t end, int64_t row, int64_t place) {
    for (Track& track : tracks_) {
      if (first >= track.moves || track.counts == nullptr) continue;
      int64_t offsets[kBlock];
      size_t size = 0;
      for (int64_t i = row; i < row + track.moves_in(first, end); ++i) {
        if (track.was_shared(place + i)) offsets[size++] = i * Track::pitch_for(width_);
      }
      if (size != 0) {
        backward_.count_shared(track.record_at(place).alpha.mantissas, track.ratios(),
                               {offsets, size}, track.counts);
      }
      if (varies_) backward_.report_counts(*track.sequence, first, track.counts);
    }
  }

  static_assert(kLargestGroup == kTileRows);

  const int64_t states_;
  const int64_t width_;  // of a row of states, in whole vectors
  const bool varies_;
  Forward forward_;
  Backward backward_;
  Track all_tracks_[kLargestGroup];
  std::span<Track> tracks_;  // the group's
};

}  // namespace logaddexp::cpu::chain::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
