// Appends instructions to a function.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <unordered_map>

#include "ptx/program.h"

namespace logaddexp::ptx {

class Builder {
 public:
  explicit Builder(Function& function) : function_(function) {
    constant(0);
    carry_ = new_register();
  }

  Operand new_register() { return {Bank::registers, function_.registers++}; }
  Operand carry() const { return carry_; }

  Operand constant(Word value) {
    const auto [entry, is_new] = constants_.try_emplace(value, function_.constants.size());
    if (is_new) function_.constants.emplace_back().fill(value);
    return {Bank::constants, entry->second};
  }

  // Machine code has room in an instruction for only the high word of a double.
  bool is_long_constant(Operand operand) const {
    return operand.bank == Bank::constants &&
           static_cast<uint32_t>(function_.constants[operand.index][0]) != 0;
  }

  // The guard applies to all that is added until the next statement.
  void start_statement(const Operand* guard, bool is_negated) {
    blank_.is_guarded = guard != nullptr;
    blank_.is_guard_negated = is_negated;
    blank_.guard = guard != nullptr ? *guard : Operand();
  }

  Instruction& add(Action action, std::initializer_list<Operand> in = {}) {
    Instruction& instruction = function_.code.emplace_back(blank_);
    instruction.action = action;
    std::copy(in.begin(), in.end(), instruction.in.begin());
    return instruction;
  }

  Instruction& assign(Operand result, Lanewise operation, std::initializer_list<Operand> in) {
    Instruction& instruction = add(Action::compute, in);
    instruction.compute = operation;
    instruction.out[0] = result;
    return instruction;
  }

  Operand compute(Lanewise operation, std::initializer_list<Operand> in) {
    return assign(new_register(), operation, in).out[0];
  }

  Instruction& last() { return function_.code.back(); }

 private:
  Function& function_;
  std::unordered_map<Word, uint32_t> constants_;
  Instruction blank_;
  Operand carry_;
};

}  // namespace logaddexp::ptx
