// The one loop that takes rows through the stages, for every driver.
#pragma once

#include <cstdint>
#include <span>

#include "cpu/rows/kernels.h"

namespace logaddexp::cpu::rows {

// The rows that a stage leaves to the next, in ascending order.
struct Doubts {
  void add(int64_t lane) { lanes[count++] = static_cast<uint16_t>(lane); }

  uint16_t lanes[kMostLanes];
  int64_t count = 0;
  int64_t reach = 1;  // rows this close are taken again together, with those between them
  bool need_last_stage = false;  // a guess that saves the time of the others
};

// Calls attempt(stage, first, lanes, doubts), whose doubts count from `first`. Then it does the
// same for each stretch of those in the next stage, and after the last stage calls exactly(lane).
template <class Kind, class Attempt, class Exactly>
void through_stages(std::span<const Kind> stages, int64_t first, int64_t lanes,
                    const Attempt& attempt, const Exactly& exactly) {
  Doubts doubts;
  attempt(stages.front(), first, lanes, doubts);
  for (int64_t i = 0; i < doubts.count; ++i) {
    const int64_t start = doubts.lanes[i];
    if (stages.size() == 1) {
      exactly(first + start);
      continue;
    }
    while (i + 1 < doubts.count && doubts.lanes[i + 1] - doubts.lanes[i] <= doubts.reach) ++i;
    through_stages(doubts.need_last_stage ? stages.last(1) : stages.subspan(1), first + start,
                   doubts.lanes[i] + 1 - start, attempt, exactly);
  }
}

}  // namespace logaddexp::cpu::rows
