// Hands the rows that one stage leaves uncertain to the next. The lists stay on the device, and a
// later stage has a fixed grid, so the host never waits and a graph can capture the call.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "cuda/gpu.cuh"
#include "cuda/team.cuh"

namespace logaddexp::cuda::rows {

// What one stage's kernels see.
struct Worklist {
  using Count = unsigned long long;  // as atomicAdd has it

  __host__ __device__ bool is_first() const { return stage == 0; }
  LOGADDEXP_INLINE int64_t size() const {
    return is_first() ? all : static_cast<int64_t>(counts[stage - 1]);
  }

  // Negative beyond the end.
  LOGADDEXP_INLINE int64_t row(int64_t i, int64_t size) const {
    return i >= size ? -1 : is_first() ? i : rows[i];
  }

  // Whether the stage before left a result of this part uncertain.
  LOGADDEXP_INLINE bool wants(int64_t row, int64_t part) const {
    return row >= 0 &&
           (is_first() || stamps == nullptr || stamps[row * (parts + 1) + part] >= stage);
  }

  // One thread calls this for the row.
  LOGADDEXP_INLINE void hand_on(int64_t row) const {
    next_rows[atomicAdd(&counts[stage], Count{1})] = row;
  }

  // Every thread of the block calls this.
  LOGADDEXP_INLINE void hand_on_if(bool is_uncertain, Team team, int64_t row, int64_t part) const {
    if (__syncthreads_or(is_uncertain) == 0) return;
    if (!team.any(is_uncertain) || team.lane() != 0) return;
    if (stamps != nullptr) {
      stamps[row * (parts + 1) + part] = stage + 1;
      if (atomicExch(&stamps[row * (parts + 1) + parts], stage + 1) > stage) return;
    }
    hand_on(row);
  }

  // A later stage's blocks loop over the list.
  int64_t blocks(Team team, int64_t parts_at_once) const {
    constexpr int64_t kEnough = 2048;
    return std::min(team.blocks_for(all),
                    is_first() ? INT32_MAX : std::max<int64_t>(kEnough / parts_at_once, 1));
  }

  int64_t all;
  int64_t parts;
  uint32_t stage;
  Count* counts;     // of the rows that each stage has left
  uint32_t* stamps;  // 1 more than the last stage that left each part, and then its row; or null
  int64_t* rows;
  int64_t* next_rows;
};

class Retries {
 public:
  // `parts` counts those of a row that can be left by themselves.
  Retries(int64_t rows, int64_t parts, Gpu& gpu) : next_{.all = rows, .parts = parts, .stage = 0} {
    const int64_t stamps = parts > 1 ? rows * (parts + 1) : 0;
    next_.counts = gpu.allocate_zeros<Worklist::Count>(kMostStages + ceil_div(stamps, 2));
    next_.stamps = parts > 1 ? reinterpret_cast<uint32_t*>(next_.counts + kMostStages) : nullptr;
    next_.rows = gpu.allocate<int64_t>(2 * rows);
    next_.next_rows = next_.rows + rows;
  }

  Worklist next_stage() {
    if (next_.stage == kMostStages) throw std::logic_error("a call has too many stages");
    const Worklist own = next_;
    std::swap(next_.rows, next_.next_rows);
    ++next_.stage;
    return own;
  }

 private:
  static constexpr uint32_t kMostStages = 8;

  Worklist next_;
};

}  // namespace logaddexp::cuda::rows
