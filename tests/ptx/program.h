// A function as the interpreter runs it.
#pragma once

#include <array>
#include <cfenv>
#include <cstdint>
#include <string>
#include <vector>

#include "ptx/counts.h"

namespace logaddexp::ptx {

// Every register has 64 bits. A narrower type is in the low ones, and a predicate in the lowest.
using Word = uint64_t;
struct alignas(32) Lanes : std::array<Word, kLanes> {};
using Mask = uint32_t;

// Computes all lanes, active or not.
using Lanewise = void (*)(Word* __restrict result, const Word*, const Word*, const Word*,
                          const Word*);

enum class Bank : uint8_t { constants, registers, specials };

struct Operand {
  bool is_register() const { return bank == Bank::registers; }

  Bank bank = Bank::constants;
  uint32_t index = 0;  // the first constant is zero
};

// Holds the local address of the running function's frame.
inline constexpr Operand kFrameBase{Bank::registers, 0};

// Each of the first four has x, y and z.
enum Special : uint32_t {
  kThreadIndex = 0,
  kBlockSize = 3,
  kBlockIndex = 6,
  kGridSize = 9,
  kLaneIndex = 12,
  kLanesBelow,
  kSpecials
};

enum class Space : uint8_t { global, shared, local, param, generic };

// A generic address is an address in a space, plus this. So a global one is the host's pointer.
inline constexpr int kWindowShift = 60;
constexpr Word window_of(Space space) { return static_cast<Word>(space) << kWindowShift; }

// Shared variables lie far apart, so that an access beyond one is in no other.
inline constexpr int kSharedShift = 20;
constexpr Word shared_address(size_t variable) { return (variable + 1) << kSharedShift; }

enum class Action : uint8_t {
  compute,
  load,    // in: the address
  store,   // in: the address, and the values
  atomic,  // in: the address, and what `compute` takes after the old value
  branch,  // in: an index into `targets`
  call,
  leave,  // the last instruction, to which every `ret` branches
  trap,
  active_mask,
  // These three wait for other lanes. in[0] says which.
  shuffle,      // in: then the value, the lane and the limits
  reduce_warp,  // in: then the value, which `compute` combines
  barrier,      // in: then a predicate. out: how many threads hold it
};

enum class Shuffle : uint8_t { up, down, butterfly, index };

struct Cost {
  Unit unit = kInteger;
  uint8_t count = 0;
  uint8_t further_integer = 0;
};

struct Function;

// A variable in a function's frame of local memory. Parameters are there too.
struct FrameVariable {
  uint32_t offset;
  uint32_t bytes;
};

struct Call {
  const Function* callee = nullptr;
  std::vector<FrameVariable> arguments;
  std::vector<FrameVariable> results;
};

// One PTX instruction may become several.
struct Instruction {
  Action action = Action::compute;
  Cost cost;
  bool is_guarded = false;
  bool is_guard_negated = false;
  bool is_collective = false;   // lanes on other paths must be able to catch up with it
  bool owns_result = false;     // no inactive lane, and no input, needs the result's register
  Space space = Space::global;  // of the address
  uint8_t bytes = 0;            // of each value in memory
  uint8_t values = 0;
  bool is_signed = false;
  Shuffle shuffle = Shuffle::index;
  int rounding = FE_TONEAREST;
  Lanewise compute = nullptr;
  Operand guard;
  std::array<Operand, 5> in;
  std::array<Operand, 4> out;
  int64_t offset = 0;  // from the address
  uint32_t entry = 0;  // in the function's `targets` or `calls`
  uint32_t join = 0;   // a branch's immediate post-dominator
};

struct Function {
  std::string name;
  std::vector<Instruction> code;
  std::vector<Lanes> constants;
  std::vector<std::vector<uint32_t>> targets;
  std::vector<Call> calls;
  std::vector<FrameVariable> parameters;  // a kernel's are in the space `param` instead
  std::vector<FrameVariable> results;
  uint32_t registers = 1;
  uint32_t frame_bytes = 0;
  uint64_t most_threads = 1024;
  bool has_collectives = false;
};

}  // namespace logaddexp::ptx
