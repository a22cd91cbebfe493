#include "ptx/warp.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "ptx/errors.h"

namespace logaddexp::ptx {
namespace {

constexpr Mask kAll = ~Mask{0};
constexpr uint32_t kNever = UINT32_MAX;
constexpr size_t kMostDepth = 64;

template <class Visit>
void for_each_lane(Mask lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

Mask lanes_holding(const Lanes& predicate) {
  Mask lanes = 0;
#pragma GCC unroll 32
  for (int lane = 0; lane < kLanes; ++lane) lanes |= static_cast<Mask>(predicate[lane] & 1) << lane;
  return lanes;
}

Lanes all_equal_to(Word value) {
  Lanes lanes;
  lanes.fill(value);
  return lanes;
}

}  // namespace

// Calls.

void Warp::start(const Function& kernel) { enter(kernel, nullptr, threads_); }

void Warp::select_frame() {
  registers_ = frame().registers.data();
  banks_ = {frame().function->constants.data(), registers_, specials_.data()};
  stack_bytes_ = frame().base + frame().function->frame_bytes;
}

void Warp::copy_variables(std::span<const FrameVariable> from, uint32_t from_base,
                          std::span<const FrameVariable> to, uint32_t to_base, Mask lanes) {
  for (size_t i = 0; i < std::min(from.size(), to.size()); ++i) {
    for_each_lane(lanes, [&](int lane) {
      std::byte* const stack = stacks_[lane].data();
      std::memcpy(stack + to_base + to[i].offset, stack + from_base + from[i].offset,
                  std::min(from[i].bytes, to[i].bytes));
    });
  }
}

void Warp::enter(const Function& function, const Call* call, Mask lanes) {
  if (depth_ == kMostDepth) throw Fault("calls nest too deeply");
  const uint32_t base = depth_ == 0 ? 0 : stack_bytes_;
  if (stacks_[0].size() < base + function.frame_bytes) {
    for (std::vector<std::byte>& stack : stacks_) {
      stack.resize(base + function.frame_bytes, std::byte{0xff});
    }
  }
  if (call != nullptr)
    copy_variables(call->arguments, frame().base, function.parameters, base, lanes);
  if (++depth_ > frames_.size()) frames_.emplace_back();
  Frame& entered = frame();
  entered.function = &function;
  entered.call = call;
  entered.base = base;
  if (entered.registers.size() < function.registers) entered.registers.resize(function.registers);
  entered.registers[kFrameBase.index].fill(base);
  entered.paths = {{0, kNever, lanes}};
  select_frame();
}

void Warp::leave(Mask lanes) {
  const Frame& left = frames_[--depth_];
  if (depth_ == 0) return;
  copy_variables(left.function->results, left.base, left.call->results, frame().base, lanes);
  select_frame();
}

// Registers.

void Warp::write(Operand operand, const Lanes& values, Mask lanes) {
  Lanes& target = registers_[operand.index];
  if (lanes == kAll) {
    target = values;
  } else {
    for_each_lane(lanes, [&](int lane) { target[lane] = values[lane]; });
  }
}

inline Mask Warp::guarded(const Instruction& instruction, Mask lanes) const {
  if (!instruction.is_guarded) return lanes;
  const Mask holding = lanes_holding(read(instruction.guard));
  return lanes & (instruction.is_guard_negated ? ~holding : holding);
}

inline void Warp::charge(const Instruction& instruction) {
  machine_.counts.issued[instruction.cost.unit] += int64_t{kLanes} * instruction.cost.count;
  machine_.counts.issued[kInteger] += int64_t{kLanes} * instruction.cost.further_integer;
}

inline void Warp::compute(const Instruction& instruction, Mask lanes) {
  Lanes scratch;
  Lanes& result = instruction.owns_result ? registers_[instruction.out[0].index] : scratch;
  const auto& in = instruction.in;
  if (instruction.rounding != FE_TONEAREST) std::fesetround(instruction.rounding);
  instruction.compute(result.data(), read(in[0]).data(), read(in[1]).data(), read(in[2]).data(),
                      read(in[3]).data());
  if (instruction.rounding != FE_TONEAREST) std::fesetround(FE_TONEAREST);
  if (!instruction.owns_result) write(instruction.out[0], scratch, lanes);
}

// Control flow.

void Warp::branch(const Instruction& instruction, Mask taken) {
  std::vector<Path>& paths = frame().paths;
  const std::vector<uint32_t>& targets = frame().function->targets[instruction.entry];
  const Path whole = paths.back();
  if (taken == whole.lanes && targets.size() == 1) {
    paths.back().at = targets[0];
    return;
  }
  // If the path ends where its parts do, it need not wait. So a loop does not lengthen the list.
  paths.back().at = instruction.join;
  if (whole.join == instruction.join) paths.pop_back();
  const auto add = [&](uint32_t at, Mask lanes) {
    if (lanes != 0 && at != instruction.join) paths.push_back({at, instruction.join, lanes});
  };
  add(whole.at, whole.lanes & ~taken);
  if (targets.size() == 1) return add(targets[0], taken);
  const Lanes& indices = read(instruction.in[0]);
  const auto target_of = [&](int lane) {
    const auto index = static_cast<uint32_t>(indices[lane]);
    if (index >= targets.size()) throw Fault("a branch's index is beyond its table");
    return targets[index];
  };
  while (taken != 0) {
    const uint32_t target = target_of(std::countr_zero(taken));
    Mask alike = 0;
    for_each_lane(taken, [&](int lane) { alike |= Mask{target_of(lane) == target} << lane; });
    add(target, alike);
    taken &= ~alike;
  }
}

// The compiler may leave several paths to one collective, before their join. The device then lets
// each wait for the others. This gives the turn to a path that can still run, and returns no lanes.
// If there is none, it steps all that are at the last path's instruction, and returns their lanes.
Mask Warp::gather() {
  std::vector<Path>& paths = frame().paths;
  Mask later = 0;
  for (auto path = paths.rbegin(); path != paths.rend(); later |= path++->lanes) {
    const bool has_split = (path->lanes & later) != 0;
    if (has_split) continue;
    if (path->at == path->join || !frame().function->code[path->at].is_collective) {
      std::rotate(paths.rbegin(), path, path + 1);
      return 0;
    }
  }
  const uint32_t at = paths.back().at;
  Mask gathered = 0;
  later = 0;
  for (auto path = paths.rbegin(); path != paths.rend(); later |= path++->lanes) {
    if ((path->lanes & later) != 0 || path->at != at) continue;
    gathered |= path->lanes;
    ++path->at;
  }
  return gathered;
}

const Instruction* Warp::run() {
  while (depth_ > 0) {
    Path& path = frame().paths.back();
    // Most instructions are of this kind, so they have a loop of their own.
    const Instruction* const code = frame().function->code.data();
    uint32_t at = path.at;
    for (; at != path.join && code[at].action == Action::compute; ++at) {
      charge(code[at]);
      compute(code[at], guarded(code[at], path.lanes));
    }
    path.at = at;
    if (at == path.join) {
      frame().paths.pop_back();
      continue;
    }
    const Instruction& instruction = code[at];
    Mask lanes = path.lanes;
    if (instruction.is_collective) {
      lanes = gather();
      if (lanes == 0) continue;
    } else {
      ++path.at;
    }
    charge(instruction);
    lanes = guarded(instruction, lanes);
    if (lanes == 0) continue;
    switch (instruction.action) {
      case Action::branch:
        branch(instruction, lanes);
        break;
      case Action::call: {
        const Call& call = frame().function->calls[instruction.entry];
        enter(*call.callee, &call, lanes);
        break;
      }
      case Action::leave:
        leave(lanes);
        break;
      case Action::trap:
        throw Fault("trap");
      case Action::active_mask:
        write(instruction.out[0], all_equal_to(lanes), lanes);
        break;
      case Action::shuffle:
        shuffle(instruction, lanes);
        break;
      case Action::reduce_warp:
        reduce(instruction, lanes);
        break;
      case Action::barrier:
        if (lanes != threads_) throw Fault("only some lanes of a warp reach a barrier");
        votes_ = std::popcount(lanes_holding(read(instruction.in[1])) & lanes);
        return &instruction;
      default:
        access_memory(instruction, lanes);
    }
  }
  return nullptr;
}

// Collectives.

void Warp::pass_barrier(const Instruction& barrier, int votes_of_block) {
  write(barrier.out[0], all_equal_to(votes_of_block), threads_);
}

void Warp::require_members(const Instruction& instruction, Mask lanes) const {
  const Lanes& members = read(instruction.in[0]);
  for_each_lane(lanes, [&](int lane) {
    if ((members[lane] & threads_ & ~lanes) != 0) {
      throw Fault("only some lanes of its mask reach a shuffle, a vote or a warp's barrier");
    }
    if ((members[lane] >> lane & 1) == 0) throw Fault("a lane is not in its own mask");
  });
}

void Warp::shuffle(const Instruction& instruction, Mask lanes) {
  require_members(instruction, lanes);
  Lanes values;
  Lanes are_in_range;
  for_each_lane(lanes, [&](int lane) {
    const auto argument = static_cast<int>(read(instruction.in[2])[lane] & 31);
    const auto limits = static_cast<int>(read(instruction.in[3])[lane] & 0x1f1f);
    const int segment = limits >> 8;
    const int limit = (lane & segment) | (limits & 31 & ~segment);
    int source = (lane & segment) | (argument & ~segment);
    if (instruction.shuffle == Shuffle::up) source = lane - argument;
    if (instruction.shuffle == Shuffle::down) source = lane + argument;
    if (instruction.shuffle == Shuffle::butterfly) source = lane ^ argument;
    const bool is_in_range = instruction.shuffle == Shuffle::up ? source >= limit : source <= limit;
    if (!is_in_range) source = lane;
    const bool is_defined = ((read(instruction.in[0])[lane] & lanes) >> source & 1) != 0;
    values[lane] = is_defined ? read(instruction.in[1])[source] : kAll;
    are_in_range[lane] = is_in_range ? 1 : 0;
  });
  write(instruction.out[0], values, lanes);
  write(instruction.out[1], are_in_range, lanes);
}

void Warp::reduce(const Instruction& instruction, Mask lanes) {
  require_members(instruction, lanes);
  while (lanes != 0) {
    const Mask group = read(instruction.in[0])[std::countr_zero(lanes)] & lanes;
    Lanes totals{};
    int count = 0;
    for_each_lane(group, [&](int lane) { totals[count++] = read(instruction.in[1])[lane]; });
    // Each step combines the first half with the last, and keeps the middle of an odd count.
    for (; count > 1; count -= count / 2) {
      Lanes last{};
      Lanes combined;
      std::copy_n(&totals[count - count / 2], count / 2, last.begin());
      instruction.compute(combined.data(), totals.data(), last.data(), last.data(), last.data());
      std::copy_n(combined.begin(), count / 2, totals.begin());
    }
    write(instruction.out[0], all_equal_to(totals[0]), group);
    lanes &= ~group;
  }
}

// Memory.

inline std::byte* Warp::reach(const Instruction& instruction, Word address, int lane,
                              Access access) {
  const size_t bytes = size_t{instruction.bytes} * instruction.values;
  Space space = instruction.space;
  address += instruction.offset;
  if (space == Space::shared) address = static_cast<uint32_t>(address);
  if (space == Space::generic) {
    space = address < window_of(Space::generic) ? static_cast<Space>(address >> kWindowShift)
                                                : Space::global;
    address -= window_of(space);
  }
  if ((address & (bytes - 1)) != 0) throw_bad_access("misaligned", access, space, address, bytes);
  if (space == Space::global) return machine_.global.reach(address, bytes, access);
  if (space == Space::shared) return machine_.shared.reach(address, bytes, access, index_);
  if (space == Space::local && Range{0, stack_bytes_}.contains(address, bytes)) {
    return &stacks_[lane][address];
  }
  if (space == Space::param && access == Access::read &&
      Range{0, machine_.parameters.size()}.contains(address, bytes)) {
    return &machine_.parameters[address];
  }
  throw_bad_access("out-of-bounds", access, space, address, bytes);
}

template <class T>
void Warp::load(const Instruction& instruction, Mask lanes) {
  const auto value_at = [](const std::byte* first, int index) {
    T value;
    std::memcpy(&value, first + index * sizeof(T), sizeof(T));
    return static_cast<Word>(value);  // NOLINT(bugprone-signed-char-misuse): it extends the sign
  };
  const Lanes& addresses = read(instruction.in[0]);
  const Word first = addresses[std::countr_zero(lanes)];
  Word differences = 0;
  for (const Word address : addresses) differences |= address ^ first;
  const bool is_local = instruction.space == Space::local ||
                        (first >> kWindowShift) == static_cast<Word>(Space::local);
  if (differences == 0 && !is_local) {  // as for most parameters
    const std::byte* const source = reach(instruction, first, 0, Access::read);
    for (int i = 0; i < instruction.values; ++i) {
      write(instruction.out[i], all_equal_to(value_at(source, i)), lanes);
    }
    return;
  }
  for_each_lane(lanes, [&](int lane) {
    const std::byte* const source = reach(instruction, addresses[lane], lane, Access::read);
    for (int i = 0; i < instruction.values; ++i) {
      registers_[instruction.out[i].index][lane] = value_at(source, i);
    }
  });
}

template <class T>
void Warp::store(const Instruction& instruction, Mask lanes) {
  for_each_lane(lanes, [&](int lane) {
    std::byte* const target =
        reach(instruction, read(instruction.in[0])[lane], lane, Access::write);
    for (int i = 0; i < instruction.values; ++i) {
      std::memcpy(target + i * sizeof(T), &read(instruction.in[1 + i])[lane], sizeof(T));
    }
  });
}

void Warp::update(const Instruction& instruction, Mask lanes) {
  Lanes old{};
  Lanes updated;
  const auto& in = instruction.in;
  for_each_lane(lanes, [&](int lane) {
    std::byte* const target = reach(instruction, read(in[0])[lane], lane, Access::atomic);
    std::memcpy(&old[lane], target, instruction.bytes);
    instruction.compute(updated.data(), old.data(), read(in[1]).data(), read(in[2]).data(),
                        old.data());
    std::memcpy(target, &updated[lane], instruction.bytes);
  });
  write(instruction.out[0], old, lanes);
}

void Warp::access_memory(const Instruction& instruction, Mask lanes) {
  Access access = Access::atomic;
  const auto move = [&]<class T>(T) {
    if (instruction.action == Action::store) {
      access = Access::write;
      return store<T>(instruction, lanes);
    }
    access = Access::read;
    instruction.is_signed ? load<std::make_signed_t<T>>(instruction, lanes)
                          : load<T>(instruction, lanes);
  };
  if (instruction.action == Action::atomic) {
    update(instruction, lanes);
  } else if (instruction.bytes <= 2) {
    instruction.bytes == 1 ? move(uint8_t{}) : move(uint16_t{});
  } else {
    instruction.bytes == 4 ? move(uint32_t{}) : move(uint64_t{});
  }
  machine_.global.finish_instruction(access, machine_.counts);
}

}  // namespace logaddexp::ptx
