// The tensors of one launch. Every access stays within them to the byte, each byte of the output is
// written by one core, and an output that is also an input is read before it is written.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "emulation/sim/pipes.h"

namespace logaddexp::sim {

struct Range {
  Range(const void* address, uint64_t bytes)
      : first(address), begin(reinterpret_cast<uintptr_t>(address)), end(begin + bytes) {}

  const void* first;
  uintptr_t begin;
  uintptr_t end;
};

class GlobalMemory {
 public:
  // A strided output is many ranges.
  GlobalMemory(std::vector<Range> inputs, const std::vector<Range>& output);

  void read(int64_t core, const Stamp& now, Range range);
  void write(int64_t core, const Pipes& pipes, const Stamp& now, Range range);
  void check_all_written() const;

 private:
  struct Piece {
    uintptr_t end;
    int64_t writer = -1;  // cores
    int64_t reader = -1;
    Stamp read = {};
    Stamp written = {};
  };
  using Pieces = std::map<uintptr_t, Piece>;

  // The first piece at or after `address`, having cut the one that spans it.
  Pieces::iterator cut_at(uintptr_t address);

  std::vector<Range> inputs_;
  Pieces output_;
};

}  // namespace logaddexp::sim
