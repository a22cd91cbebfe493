// The memory that a launch can reach. Every access is checked.
#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "ptx/module.h"

namespace logaddexp::ptx {

enum class Access : uint8_t { read, write, atomic };

// Host memory that kernels may use as global memory.
struct Range {
  bool contains(Word address, size_t size) const {
    return address - first < bytes && size <= bytes - (address - first);
  }

  Word first = 0;
  Word bytes = 0;
  bool is_writable = false;
};

[[noreturn]] void throw_bad_access(const char* what, Access access, Space space, Word address,
                                   size_t bytes);

class GlobalMemory {
 public:
  GlobalMemory(std::span<const Range> exposed, const Module& module);

  std::byte* reach(Word address, size_t bytes, Access access);

  // Counts the sectors that have been reached since the last call.
  void finish_instruction(Access access, Counts& counts);

 private:
  // A bit for each of 64 consecutive sectors.
  using SectorSet = std::unordered_map<Word, uint64_t>;

  std::vector<Range> ranges_;  // the exposed ones, and then the module's tables
  size_t exposed_;
  size_t latest_ = 0;
  std::vector<Word> requested_;
  SectorSet read_;
  SectorSet written_;
};

class SharedMemory {
 public:
  SharedMemory(const Module& module, size_t dynamic_bytes);

  void start_block() { block_start_ = ++interval_; }
  void pass_barrier() { ++interval_; }
  std::byte* reach(Word address, size_t bytes, Access access, int warp);

 private:
  // Of one byte, between two barriers.
  struct History {
    uint32_t interval = 0;
    std::array<uint8_t, 3> user{};  // for each kind of access: nobody, a warp + 1, or kSeveral
  };
  static constexpr uint8_t kSeveral = 0xff;

  struct Variable {
    size_t size;
    uint32_t block_start = 0;
    std::vector<std::byte> bytes = {};
    std::vector<History> history = {};
  };

  std::vector<Variable> variables_;
  uint32_t interval_ = 0;
  uint32_t block_start_ = 0;
};

}  // namespace logaddexp::ptx
