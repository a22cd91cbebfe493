// The PTX of one translation unit. A function is decoded when it is first wanted.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/program.h"
#include "ptx/syntax.h"

namespace logaddexp::ptx {

// What a name stands for: a register, or a variable at `base` + `offset`.
struct Symbol {
  Operand base;
  Word offset = 0;
  Space space = Space::generic;  // which marks a register
  uint32_t bytes = 0;
};

class Module {
 public:
  explicit Module(std::string_view text);  // which must outlive it

  const std::vector<std::string_view>& kernels() const { return kernels_; }
  const Function& function(std::string_view name);

  const Symbol* variable(std::string_view name) const;
  Symbol add_shared(const Declaration& declaration);

  // Of each shared variable. It is 0 if the launch gives it.
  const std::vector<uint32_t>& shared_bytes() const { return shared_bytes_; }
  const std::vector<std::span<std::byte>>& tables() const { return tables_; }

 private:
  void add_function(Tokens& tokens);
  void add_table(Tokens& tokens);

  std::vector<std::string_view> kernels_;
  std::map<std::string_view, Tokens> definitions_;
  std::map<std::string_view, Function> functions_;
  std::map<std::string_view, Symbol> variables_;
  std::vector<uint32_t> shared_bytes_;
  std::vector<std::span<std::byte>> tables_;
  std::vector<std::vector<Lanes>> storage_;  // of the tables, in a type that aligns them
};

}  // namespace logaddexp::ptx
