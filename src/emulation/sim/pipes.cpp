#include "emulation/sim/pipes.h"

#include <algorithm>
#include <utility>

#include "emulation/sim/violation.h"

namespace logaddexp::sim {

const char* name_of(Op op) {
  constexpr const char* kNames[] = {
      "Add",    "Sub",    "Mul",        "Div",         "Max",      "Min",       "Compare",
      "Select", "And",    "MulAddDst",  "Axpy",        "Adds",     "Muls",      "Maxs",
      "Mins",   "Abs",    "Exp",        "Ln",          "Cast",     "Duplicate", "Copy",
      "Brcb",   "Gather", "GatherMask", "DataCopyPad", "GetValue", "SetValue"};
  static_assert(std::size(kNames) == static_cast<size_t>(Op::SetValue) + 1);
  return kNames[static_cast<int>(op)];
}

const char* name_of(Pipe pipe) {
  constexpr const char* kNames[] = {"S", "V", "MTE2", "MTE3"};
  return kNames[index_of(pipe)];
}

Stamp Pipes::issue(Pipe pipe, Op op, uint64_t amount, bool banks_collide) {
  const size_t p = index_of(pipe);
  if (pipe == Pipe::S) finished_[p][p] = issued_[p];  // the scalar unit alone keeps its own order
  const bool continues_scalar_loop = pipe == Pipe::S && !trace_.empty() &&
                                     trace_.back().kind == Event::Kind::instruction &&
                                     trace_.back().pipe == Pipe::S;
  if (continues_scalar_loop) {
    trace_.back().amount += amount;
  } else {
    trace_.push_back({Event::Kind::instruction, pipe, op, amount, banks_collide});
  }
  return {pipe, ++issued_[p], op};
}

void Pipes::report_hazard(const Stamp& earlier, const char* earlier_use, const Stamp& now,
                          const char* use) {
  const std::string from = name_of(earlier.pipe);
  const std::string to = name_of(now.pipe);
  violate(name_of(now.op), use, " bytes that ", name_of(earlier.op), " may still be ", earlier_use,
          "; missing ", from == to ? "PipeBarrier<PIPE_" + to + ">" : "flag " + from + "_" + to);
}

void Pipes::stall_scalar_unit(Pipe on) {
  trace_.push_back({Event::Kind::set_flag, on});
  trace_.push_back({Event::Kind::wait_flag, Pipe::S, {}, trace_.size() - 1});
}

void Pipes::spend_latency(Pipe pipe, Op op) {
  trace_.push_back({Event::Kind::instruction, pipe, op, 1});
  trace_.push_back({Event::Kind::barrier, pipe});
}

void Pipes::barrier(Pipe pipe) {
  if (pipe == Pipe::S) violate("PipeBarrier", "PIPE_S is not allowed");
  finished_[index_of(pipe)][index_of(pipe)] = issued_[index_of(pipe)];
  trace_.push_back({Event::Kind::barrier, pipe});
}

Pipes::Flag& Pipes::flag(const char* call, Pipe from, Pipe to, int id) {
  if (id < 0 || id >= kEventIds) violate(call, "event ID ", id, " is out of range");
  return flags_[index_of(from)][index_of(to)][id];
}

void Pipes::set_flag(const char* call, Pipe from, Pipe to, int id) {
  Flag& set = flag(call, from, to, id);
  if (set.raised) {
    violate(call, "flag ", name_of(from), "_", name_of(to), " ", id, " is already up");
  }
  set.raised = finished_[index_of(from)];
  (*set.raised)[index_of(from)] = issued_[index_of(from)];
  set.set_at = trace_.size();
  trace_.push_back({Event::Kind::set_flag, from});
}

void Pipes::wait_flag(const char* call, Pipe from, Pipe to, int id) {
  Flag& awaited = flag(call, from, to, id);
  if (!awaited.raised) {
    violate(call, "flag ", name_of(from), "_", name_of(to), " ", id, " has not been set");
  }
  Clock& known = finished_[index_of(to)];
  for (size_t p = 0; p < kPipes; ++p) known[p] = std::max(known[p], (*awaited.raised)[p]);
  awaited.raised.reset();
  trace_.push_back({Event::Kind::wait_flag, to, {}, awaited.set_at});
}

int Pipes::free_id(const char* call, Pipe from, Pipe to) const {
  for (int id = 0; id < kEventIds; ++id) {
    if (!flags_[index_of(from)][index_of(to)][id].reserved) return id;
  }
  violate(call, "all ", kEventIds, " IDs of ", name_of(from), "_", name_of(to), " are in use");
}

int Pipes::set_reserved_flag(const char* call, Pipe from, Pipe to) {
  const int id = free_id(call, from, to);
  set_flag(call, from, to, id);
  flag(call, from, to, id).reserved = true;
  return id;
}

void Pipes::wait_reserved_flag(const char* call, Pipe from, Pipe to, int id) {
  wait_flag(call, from, to, id);
  flag(call, from, to, id).reserved = false;
}

Trace Pipes::finish() {
  // TPipe's destructor waits for the reserved flags, those of freed queue buffers.
  for (size_t from = 0; from < kPipes; ++from) {
    for (size_t to = 0; to < kPipes; ++to) {
      for (const Flag& left : flags_[from][to]) {
        if (!left.raised || left.reserved) continue;
        violate("SetFlag", "flag ", name_of(static_cast<Pipe>(from)), "_",
                name_of(static_cast<Pipe>(to)), " is never waited for");
      }
    }
  }
  return std::move(trace_);
}

}  // namespace logaddexp::sim
