// The interpreter: 32 threads that take each instruction together.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "ptx/memory.h"
#include "ptx/program.h"

namespace logaddexp::ptx {

// What the warps of a launch have in common.
struct Machine {
  GlobalMemory global;
  SharedMemory shared;
  std::vector<std::byte> parameters;
  Counts counts;
};

class Warp {
 public:
  Warp(Machine& machine, int index, Mask threads)
      : machine_(machine), index_(index), threads_(threads) {}

  Lanes& special(uint32_t which) { return specials_[which]; }

  void start(const Function& kernel);

  // Until the barrier that it returns, or until the kernel's end.
  const Instruction* run();

  // At a barrier, the number of threads whose predicate holds.
  int votes() const { return votes_; }
  void pass_barrier(const Instruction& barrier, int votes_of_block);

 private:
  // Lanes that run together until `join`. A path that has split waits where its parts, which are
  // later in the list, will join.
  struct Path {
    uint32_t at;
    uint32_t join;
    Mask lanes;
  };

  struct Frame {
    const Function* function = nullptr;
    const Call* call = nullptr;
    uint32_t base = 0;  // in each thread's stack
    std::vector<Lanes> registers;
    std::vector<Path> paths;
  };

  Frame& frame() { return frames_[depth_ - 1]; }
  void select_frame();
  void enter(const Function& function, const Call* call, Mask lanes);
  void leave(Mask lanes);
  void copy_variables(std::span<const FrameVariable> from, uint32_t from_base,
                      std::span<const FrameVariable> to, uint32_t to_base, Mask lanes);

  const Lanes& read(Operand operand) const {
    return banks_[static_cast<int>(operand.bank)][operand.index];
  }
  void write(Operand operand, const Lanes& values, Mask lanes);
  Mask guarded(const Instruction& instruction, Mask lanes) const;
  void charge(const Instruction& instruction);

  void compute(const Instruction& instruction, Mask lanes);
  void branch(const Instruction& instruction, Mask taken);
  Mask gather();
  void require_members(const Instruction& instruction, Mask lanes) const;
  void shuffle(const Instruction& instruction, Mask lanes);
  void reduce(const Instruction& instruction, Mask lanes);

  std::byte* reach(const Instruction& instruction, Word address, int lane, Access access);
  template <class T>
  void load(const Instruction& instruction, Mask lanes);
  template <class T>
  void store(const Instruction& instruction, Mask lanes);
  void update(const Instruction& instruction, Mask lanes);
  void access_memory(const Instruction& instruction, Mask lanes);

  Machine& machine_;
  int index_;
  Mask threads_;
  std::array<Lanes, kSpecials> specials_{};
  std::array<std::vector<std::byte>, kLanes> stacks_;
  std::vector<Frame> frames_;  // those beyond the depth are kept for their memory
  size_t depth_ = 0;
  uint32_t stack_bytes_ = 0;
  Lanes* registers_ = nullptr;
  std::array<const Lanes*, 3> banks_{};
  int votes_ = 0;
};

}  // namespace logaddexp::ptx
