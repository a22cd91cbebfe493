// The order between a core's pipes. Nothing is ordered unless a barrier or a flag says so, not even
// two instructions in one pipe: the simulator assumes that the compiler adds no synchronisation.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "emulation/sim/trace.h"

namespace logaddexp::sim {

// The `number`-th instruction of a pipe. Number 0 is no instruction.
struct Stamp {
  Pipe pipe = Pipe::S;
  uint32_t number = 0;
  Op op = {};
};

class Pipes {
 public:
  static constexpr int kEventIds = 8;

  Stamp issue(Pipe pipe, Op op, uint64_t amount, bool banks_collide = false);

  // `use` says what `now` does to the bytes, and `earlier_use` what `earlier` did.
  void require_finished(const Stamp& earlier, const char* earlier_use, const Stamp& now,
                        const char* use) const {
    const bool is_now = earlier.pipe == now.pipe && earlier.number == now.number;
    if (earlier.number > finished_[index_of(now.pipe)][index_of(earlier.pipe)] && !is_now) {
      report_hazard(earlier, earlier_use, now, use);
    }
  }

  // For an instruction that returns a value. It costs what a flag does, but orders no access.
  void stall_scalar_unit(Pipe on);

  // For a short instruction and a barrier inside a call. They take time, but are not promised, so
  // they order no access.
  void spend_latency(Pipe pipe, Op op);

  void barrier(Pipe pipe);
  void set_flag(const char* call, Pipe from, Pipe to, int id);
  void wait_flag(const char* call, Pipe from, Pipe to, int id);

  // Queues reserve an ID for each flag that they have set.
  int free_id(const char* call, Pipe from, Pipe to) const;
  int set_reserved_flag(const char* call, Pipe from, Pipe to);
  void wait_reserved_flag(const char* call, Pipe from, Pipe to, int id);

  // Checks that no flag is left up, and gives the trace away.
  Trace finish();

 private:
  // For each pipe, how many of its instructions are known to have finished.
  using Clock = std::array<uint32_t, kPipes>;

  struct Flag {
    std::optional<Clock> raised;
    size_t set_at = 0;
    bool reserved = false;
  };

  Flag& flag(const char* call, Pipe from, Pipe to, int id);
  [[noreturn]] static void report_hazard(const Stamp& earlier, const char* earlier_use,
                                         const Stamp& now, const char* use);

  Clock issued_{};
  std::array<Clock, kPipes> finished_{};  // as seen from each pipe
  Flag flags_[kPipes][kPipes][kEventIds];
  Trace trace_;
};

}  // namespace logaddexp::sim
