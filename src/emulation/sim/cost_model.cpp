#include "emulation/sim/cost_model.h"

#include <algorithm>
#include <deque>
#include <limits>

namespace logaddexp::sim {
namespace {

constexpr double kMemoryBytesPerSecond = 1.47e12;  // all cores, loads and stores, no L2 hits
constexpr double kCoreBytesPerSecond = 68e9;
constexpr double kCopyLatency = 0.18e-6;
constexpr double kIssueCycles =
    21;  // known for a copy; taken for all that the scalar unit hands on
constexpr double kScalarCycles = 34.0 / 3;  // for one GetValue or SetValue
constexpr double kNever = std::numeric_limits<double>::infinity();

double launch_seconds(double cores) { return 1.7e-6 + std::max(cores - 8, 0.0) * 0.045e-6; }

// An instruction holds the vector pipe for `slope` cycles a repeat, and finishes `fixed` later.
struct Cost {
  double slope;
  double fixed;
};

// Slopes are for banks that do not collide. Unpublished fixed costs are taken as 27.
Cost cost_of(Op op) {
  switch (op) {
    // clang-format off
    case Op::Add: case Op::Sub: return {1.05, 24};
    case Op::Mul: return {1.15, 25};
    case Op::Div: return {2, 31};
    case Op::Max: case Op::Min: case Op::Maxs: return {1, 23};
    case Op::Adds: return {1, 31};
    case Op::Muls: return {1, 26};
    case Op::Mins: return {1, 30};
    case Op::Abs: return {1, 29};
    case Op::Exp: return {2, 31};
    case Op::Ln: return {2, 33};
    case Op::Cast: return {0.9, 27};
    case Op::Duplicate: case Op::Copy: return {1, 24};
    case Op::GatherMask: case Op::MulAddDst: case Op::Select: return {2, 27};
    case Op::Gather: return {64.0 / 5, 27};
    default: return {1, 27};
      // clang-format on
  }
}

// The scalar unit issues the trace in order and runs ahead. Each pipe takes its own events in
// order, and the earliest that can start goes first, since loads and stores compete for the memory.
class Timeline {
 public:
  Timeline(const Trace& trace, const Assumptions& assumptions, double cores)
      : trace_(trace),
        assumptions_(assumptions),
        bytes_per_second_(std::min(kCoreBytesPerSecond, kMemoryBytesPerSecond / cores)),
        issued_at_(trace.size()),
        raised_at_(trace.size(), kNever) {}

  Estimate run() {
    for (;;) {
      issue();
      size_t first = 0;
      for (size_t pipe = 1; pipe < kPipes; ++pipe) {
        if (next_start(pipe) < next_start(first)) first = pipe;
      }
      if (next_start(first) == kNever) break;
      execute(first);
    }
    return {*std::ranges::max_element(finished_at_), busy_};
  }

 private:
  double seconds(double cycles) const { return cycles / assumptions_.cycles_per_second; }

  // Up to the scalar unit's own next event, which has to finish before it goes on.
  void issue() {
    constexpr size_t kScalar = index_of(Pipe::S);
    for (; next_ < trace_.size() && waiting_[kScalar].empty(); ++next_) {
      if (trace_[next_].kind == Event::Kind::instruction && trace_[next_].pipe != Pipe::S) {
        free_at_[kScalar] += seconds(kIssueCycles);
        busy_[kScalar] += seconds(kIssueCycles);
      }
      issued_at_[next_] = free_at_[kScalar];
      waiting_[index_of(trace_[next_].pipe)].push_back(next_);
    }
  }

  double next_start(size_t pipe) const {
    if (waiting_[pipe].empty()) return kNever;
    const size_t index = waiting_[pipe].front();
    const Event& event = trace_[index];
    return std::max({free_at_[pipe], issued_at_[index],
                     event.kind == Event::Kind::wait_flag ? raised_at_[event.amount] : 0});
  }

  void execute(size_t pipe) {
    const size_t index = waiting_[pipe].front();
    const double start = free_at_[pipe] = next_start(pipe);
    waiting_[pipe].pop_front();
    const double drained = std::max(start, finished_at_[pipe]);
    switch (trace_[index].kind) {
      case Event::Kind::instruction:
        return occupy(trace_[index], start);
      case Event::Kind::barrier:
        busy_[pipe] += drained - start;
        free_at_[pipe] = drained;
        return;
      case Event::Kind::set_flag:
        raised_at_[index] = drained;
        return;
      case Event::Kind::wait_flag:
        return;
    }
  }

  void occupy(const Event& event, double start) {
    const auto amount = static_cast<double>(event.amount);
    double duration = seconds(amount * kScalarCycles);
    double latency = 0;
    if (event.pipe == Pipe::V) {
      const bool collides =
          event.banks_collide || (assumptions_.two_sources_always_collide && event.op <= Op::Axpy);
      duration = seconds(amount * cost_of(event.op).slope * (collides ? 2 : 1));
      latency = seconds(cost_of(event.op).fixed);
    } else if (event.pipe != Pipe::S) {
      start = std::max(start, memory_free_at_);
      duration = amount / bytes_per_second_;
      latency = kCopyLatency;
      memory_free_at_ = start + duration;
    }
    const size_t pipe = index_of(event.pipe);
    busy_[pipe] += duration;
    free_at_[pipe] = start + duration;
    finished_at_[pipe] = std::max(finished_at_[pipe], start + duration + latency);
  }

  const Trace& trace_;
  const Assumptions& assumptions_;
  double bytes_per_second_;
  size_t next_ = 0;
  std::vector<double> issued_at_;
  std::vector<double> raised_at_;
  std::array<std::deque<size_t>, kPipes> waiting_;
  std::array<double, kPipes> free_at_{};
  std::array<double, kPipes> finished_at_{};
  std::array<double, kPipes> busy_{};
  double memory_free_at_ = 0;
};

}  // namespace

const char* Estimate::limit() const {
  const double scalar = busy_seconds[index_of(Pipe::S)];
  const double vector = busy_seconds[index_of(Pipe::V)];
  const double memory = busy_seconds[index_of(Pipe::MTE2)] + busy_seconds[index_of(Pipe::MTE3)];
  return memory >= std::max(scalar, vector) ? "MTE" : vector >= scalar ? "V" : "S";
}

Estimate estimate(const std::vector<Trace>& cores, const Assumptions& assumptions) {
  const auto count = static_cast<double>(cores.size());
  Estimate slowest{};
  for (const Trace& trace : cores) {
    const Estimate core = Timeline(trace, assumptions, count).run();
    if (core.seconds > slowest.seconds) slowest = core;
  }
  slowest.seconds += launch_seconds(count);
  return slowest;
}

}  // namespace logaddexp::sim
