// Goes back through a recursion of which only a segment fits in memory.
#pragma once

#include <algorithm>
#include <cstdint>

namespace logaddexp::cpu::chain {

// Moves are taken in blocks that start at multiples of this, whatever the segments are.
inline constexpr int64_t kBlock = 64;

// The moves on a tape, if each takes this many doubles. A tape of up to 8 MiB saves the replay. If
// that is too short, one of 512 KiB at least stays in the cache.
inline int64_t segment_for(int64_t moves, int64_t doubles) {
  const auto fitting = [&](int64_t room) {
    return std::max<int64_t>(room / doubles / kBlock, 1) * kBlock;
  };
  return fitting(moves <= fitting(1 << 20) ? 1 << 20 : 1 << 16);
}

// A Pass has these members:
//   advance(first, end, place)  takes those moves. It records them on its tape from `place` on,
//                               unless that is kNoPlace
//   retreat(first, end, place)  goes back over moves that it has recorded
//   push(), pop()               save the recursion's state on a stack, and restore it
inline constexpr int64_t kNoPlace = -1;

class Replay {
 public:
  Replay(int64_t moves, int64_t segment, bool goes_back)
      : moves_(moves),
        segment_(segment),
        last_(!goes_back ? moves : std::max<int64_t>(moves - 1, 0) / segment * segment),
        goes_back_(goes_back) {}

  // The tape needs room for this many moves.
  int64_t places() const { return goes_back_ ? std::min(moves_, segment_) : 0; }

  template <class Pass>
  void forward(Pass& pass) const {
    for (int64_t first = 0; first < moves_; first += kBlock) {
      if (goes_back_ && first < last_ && first % segment_ == 0) pass.push();
      pass.advance(first, end_of(first), first < last_ ? kNoPlace : first - last_);
    }
  }

  template <class Pass>
  void backward(Pass& pass) const {
    for (int64_t origin = last_; origin >= 0 && moves_ > 0; origin -= segment_) {
      const int64_t end = std::min(origin + segment_, moves_);
      if (origin != last_) {
        pass.pop();
        for (int64_t first = origin; first < end; first += kBlock)
          pass.advance(first, end_of(first), first - origin);
      }
      for (int64_t first = (end - 1) / kBlock * kBlock; first >= origin; first -= kBlock)
        pass.retreat(first, end_of(first), first - origin);
    }
  }

 private:
  int64_t end_of(int64_t first) const { return std::min(first + kBlock, moves_); }

  int64_t moves_;
  int64_t segment_;
  int64_t last_;  // the first move of the last segment, which the forward pass records
  bool goes_back_;
};

}  // namespace logaddexp::cpu::chain
