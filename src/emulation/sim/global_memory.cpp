#include "emulation/sim/global_memory.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "emulation/sim/violation.h"

namespace logaddexp::sim {
namespace {

constexpr int64_t kSeveralCores = -2;

}  // namespace

GlobalMemory::GlobalMemory(std::vector<Range> inputs, const std::vector<Range>& output)
    : inputs_(std::move(inputs)) {
  for (const Range& range : output) output_.insert(output_.end(), {range.begin, {range.end}});
}

GlobalMemory::Pieces::iterator GlobalMemory::cut_at(uintptr_t address) {
  const auto after = output_.lower_bound(address);
  if (after == output_.begin()) return after;
  Piece& before = std::prev(after)->second;
  if (before.end <= address) return after;
  const auto rest = output_.insert(after, {address, before});
  before.end = address;
  return rest;
}

void GlobalMemory::read(int64_t core, const Stamp& now, Range range) {
  const auto holds = [&](const Range& input) {
    return input.begin <= range.begin && range.end <= input.end;
  };
  if (std::ranges::none_of(inputs_, holds)) {
    violate(name_of(now.op), "reads global memory outside the inputs");
  }
  const auto last = cut_at(range.end);
  for (auto at = cut_at(range.begin); at != last; ++at) {
    Piece& piece = at->second;
    if (piece.writer != -1) {
      violate(name_of(now.op), "reads an input that core ", piece.writer, " overwrites");
    }
    piece.reader = piece.reader == -1 || piece.reader == core ? core : kSeveralCores;
    piece.read = now;
  }
}

void GlobalMemory::write(int64_t core, const Pipes& pipes, const Stamp& now, Range range) {
  const char* const call = name_of(now.op);
  const auto last = cut_at(range.end);
  uintptr_t covered = range.begin;
  for (auto at = cut_at(range.begin); at != last && at->first == covered; ++at) {
    Piece& piece = at->second;
    if (piece.writer != -1 && piece.writer != core) {
      violate(call, "writes output that core ", piece.writer, " has written");
    }
    if (piece.reader != -1 && piece.reader != core) {
      violate(call, "overwrites an input that another core reads");
    }
    pipes.require_finished(piece.read, "reading", now, "writes");
    pipes.require_finished(piece.written, "writing", now, "writes");
    piece.writer = core;
    piece.written = now;
    covered = piece.end;
  }
  if (covered != range.end) violate(call, "writes global memory outside the output");
}

void GlobalMemory::check_all_written() const {
  uint64_t missed = 0;
  for (const auto& [begin, piece] : output_) missed += piece.writer == -1 ? piece.end - begin : 0;
  if (missed != 0) violate("the kernel", missed, " bytes of the output are never written");
}

}  // namespace logaddexp::sim
