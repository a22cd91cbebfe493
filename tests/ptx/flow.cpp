#include "ptx/flow.h"

#include <algorithm>
#include <utility>

namespace logaddexp::ptx {
namespace {

constexpr uint32_t kNone = UINT32_MAX;

using Graph = std::vector<std::vector<uint32_t>>;

// A trap has none, so a path that ends in one delays no join.
Graph successors_in(const Function& function) {
  Graph successors(function.code.size());
  for (uint32_t at = 0; at + 1 < function.code.size(); ++at) {
    const Instruction& instruction = function.code[at];
    const bool is_branch = instruction.action == Action::branch;
    if (is_branch) successors[at] = function.targets[instruction.entry];
    if (instruction.is_guarded || (!is_branch && instruction.action != Action::trap)) {
      successors[at].push_back(at + 1);
    }
  }
  return successors;
}

// Of a search backwards from the last instruction.
std::vector<uint32_t> postorder(const Graph& successors) {
  Graph unvisited(successors.size());
  for (uint32_t at = 0; at < successors.size(); ++at) {
    for (const uint32_t next : successors[at]) unvisited[next].push_back(at);
  }
  std::vector<uint32_t> order;
  std::vector<bool> is_seen(successors.size());
  for (std::vector<uint32_t> path(1, successors.size() - 1); !path.empty();) {
    std::vector<uint32_t>& predecessors = unvisited[path.back()];
    if (predecessors.empty()) {
      order.push_back(path.back());
      path.pop_back();
      continue;
    }
    if (!is_seen[predecessors.back()]) path.push_back(predecessors.back());
    is_seen[predecessors.back()] = true;
    predecessors.pop_back();
  }
  return order;
}

// Inputs come first.
template <class Visit>
void for_each_register(Instruction& instruction, const Visit& visit) {
  if (instruction.guard.is_register()) visit(instruction.guard, false);
  for (Operand& operand : instruction.in) {
    if (operand.is_register()) visit(operand, false);
  }
  for (Operand& operand : instruction.out) {
    if (operand.is_register()) visit(operand, true);
  }
}

struct Life {
  uint32_t block = kNone;
  uint32_t last_use = 0;
  bool is_within_block = false;
  uint32_t packed = kNone;
};

std::vector<Life> lives_in(Function& function) {
  std::vector<bool> starts_block(function.code.size() + 1);
  for (const std::vector<uint32_t>& targets : function.targets) {
    for (const uint32_t target : targets) starts_block[target] = true;
  }
  std::vector<Life> lives(function.registers);
  uint32_t block = 0;
  for (uint32_t at = 0; at < function.code.size(); ++at) {
    Instruction& instruction = function.code[at];
    // Other paths may run while one waits at a collective, or at the call that returns to it.
    if (starts_block[at] || instruction.is_collective) ++block;
    for_each_register(instruction, [&](const Operand& operand, bool is_written) {
      Life& life = lives[operand.index];
      if (life.block == kNone) life = {block, at, is_written && !instruction.is_guarded};
      life.is_within_block &= life.block == block;
      life.last_use = at;
    });
    if (instruction.action == Action::branch || instruction.is_collective) ++block;
  }
  return lives;
}

}  // namespace

// The iterative algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
void find_joins(Function& function) {
  const Graph successors = successors_in(function);
  const std::vector<uint32_t> order = postorder(successors);
  std::vector<uint32_t> rank(successors.size());
  for (uint32_t i = 0; i < order.size(); ++i) rank[order[i]] = i;

  const uint32_t end = order.back();
  std::vector<uint32_t> joins(successors.size(), kNone);
  joins[end] = end;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto at = order.rbegin() + 1; at != order.rend(); ++at) {
      uint32_t join = kNone;
      for (uint32_t next : successors[*at]) {
        if (joins[next] == kNone) continue;
        if (join == kNone) join = next;
        while (join != next) {
          uint32_t& earlier = rank[join] < rank[next] ? join : next;
          earlier = joins[earlier];
        }
      }
      has_changed |= std::exchange(joins[*at], join) != join;
    }
  }
  for (uint32_t at = 0; at < end; ++at) function.code[at].join = std::min(joins[at], end);
}

void pack_registers(Function& function) {
  std::vector<Life> lives = lives_in(function);
  lives[kFrameBase.index].packed = kFrameBase.index;
  function.registers = 1;
  std::vector<uint32_t> spare;
  for (uint32_t at = 0; at < function.code.size(); ++at) {
    Instruction& instruction = function.code[at];
    const Operand result = instruction.out[0];
    instruction.owns_result = result.is_register() && lives[result.index].is_within_block &&
                              lives[result.index].packed == kNone;
    std::vector<uint32_t> released;
    for_each_register(instruction, [&](Operand& operand, bool /*is_written*/) {
      Life& life = lives[operand.index];
      if (life.packed == kNone && life.is_within_block && !spare.empty()) {
        life.packed = spare.back();
        spare.pop_back();
      }
      if (life.packed == kNone) life.packed = function.registers++;
      if (life.last_use == at && std::exchange(life.is_within_block, false)) {
        released.push_back(life.packed);
      }
      operand.index = life.packed;
    });
    spare.insert(spare.end(), released.begin(), released.end());
  }
}

}  // namespace logaddexp::ptx
