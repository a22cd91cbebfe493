#include "ptx/launch.h"

#include <cxxabi.h>

#include <algorithm>
#include <cfenv>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "ptx/errors.h"
#include "ptx/warp.h"

namespace logaddexp::ptx {
namespace {

// The one in core/ leaves out the x87 unit, whose rounding the interpreter also changes.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

std::array<Word, 3> coordinates(int64_t index, const Extent& extent) {
  const auto flat = static_cast<Word>(index);
  return {flat % extent.x, flat / extent.x % extent.y, flat / extent.x / extent.y};
}

void set_in_all_lanes(Warp& warp, Special first, const std::array<Word, 3>& values) {
  for (uint32_t axis = 0; axis < 3; ++axis) warp.special(first + axis).fill(values[axis]);
}

void check(const Grid& grid, const Function& kernel) {
  if (grid.blocks.count() == 0 || grid.blocks.x > INT32_MAX || grid.blocks.y > UINT16_MAX ||
      grid.blocks.z > UINT16_MAX || grid.threads.count() == 0 ||
      static_cast<uint64_t>(grid.threads.count()) > kernel.most_threads) {
    throw Fault("the device would refuse this grid");
  }
}

std::vector<std::byte> pack(const Function& kernel, void* const* arguments) {
  std::vector<std::byte> packed;
  for (const FrameVariable& parameter : kernel.parameters) {
    packed.resize(parameter.offset + parameter.bytes);
    std::memcpy(&packed[parameter.offset], *arguments++, parameter.bytes);
  }
  return packed;
}

std::vector<Warp> make_warps(Machine& machine, const Grid& grid) {
  const auto threads = static_cast<int>(grid.threads.count());
  const int count = (threads + kLanes - 1) / kLanes;
  std::vector<Warp> warps;
  warps.reserve(count);
  for (int turn = 0; turn < count; ++turn) {
    const int index = grid.is_backwards ? count - 1 - turn : turn;
    const int absent = std::max((index + 1) * kLanes - threads, 0);
    Warp& warp = warps.emplace_back(machine, index, ~Mask{0} >> absent);
    set_in_all_lanes(warp, kBlockSize, {grid.threads.x, grid.threads.y, grid.threads.z});
    set_in_all_lanes(warp, kGridSize, {grid.blocks.x, grid.blocks.y, grid.blocks.z});
    for (int lane = 0; lane < kLanes; ++lane) {
      const std::array<Word, 3> thread = coordinates(index * kLanes + lane, grid.threads);
      for (uint32_t axis = 0; axis < 3; ++axis)
        warp.special(kThreadIndex + axis)[lane] = thread[axis];
      warp.special(kLaneIndex)[lane] = lane;
      warp.special(kLanesBelow)[lane] = (Word{1} << lane) - 1;
    }
  }
  return warps;
}

// Returns the length of its longest thread.
int64_t run_block(Machine& machine, std::vector<Warp>& warps) {
  machine.shared.start_block();
  for (int64_t length = 0;; machine.shared.pass_barrier()) {
    const Instruction* barrier = nullptr;
    int64_t slowest = 0;
    int votes = 0;
    for (Warp& warp : warps) {
      const int64_t before = machine.counts.instructions();
      const Instruction* const reached = warp.run();
      if (&warp != warps.data() && reached != barrier)
        throw Fault("only some warps reach a barrier");
      barrier = reached;
      slowest = std::max(slowest, (machine.counts.instructions() - before) / kLanes);
      votes += warp.votes();
    }
    length += slowest;
    if (barrier == nullptr) return length;
    for (Warp& warp : warps) warp.pass_barrier(*barrier, votes);
  }
}

}  // namespace

Counts launch(Module& module, std::string_view kernel, const Grid& grid, void* const* arguments,
              std::span<const Range> exposed) {
  const DefaultFloatEnvironment environment;
  const Function& function = module.function(kernel);
  Machine machine{
      {exposed, module}, {module, grid.dynamic_shared_bytes}, pack(function, arguments), {}};
  int64_t block = 0;
  try {
    check(grid, function);
    std::vector<Warp> warps = make_warps(machine, grid);
    for (int64_t turn = 0; turn < grid.blocks.count(); ++turn) {
      block = grid.is_backwards ? grid.blocks.count() - 1 - turn : turn;
      for (Warp& warp : warps) {
        set_in_all_lanes(warp, kBlockIndex, coordinates(block, grid.blocks));
        warp.start(function);
      }
      const int64_t length = run_block(machine, warps);
      machine.counts.longest_thread = std::max(machine.counts.longest_thread, length);
    }
  } catch (const Fault& fault) {
    throw Fault(fault.what() + (", in block " + std::to_string(block)) + " of " +
                demangled(function.name));
  }
  return machine.counts;
}

std::string demangled(const std::string& name) {
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : name;
}

}  // namespace logaddexp::ptx
