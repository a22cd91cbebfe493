#include "ptx/module.h"

#include <cstring>
#include <string>

#include "ptx/decode.h"
#include "ptx/errors.h"

namespace logaddexp::ptx {

Module::Module(std::string_view text) {
  for (Tokens tokens(text); !tokens.peek().empty();) {
    const std::string_view word = tokens.peek();
    if (word == ".version" || word == ".target" || word == ".address_size" || word == ".file") {
      tokens.skip_line();
    } else if (word == ".visible" || word == ".weak" || word == ".extern") {
      tokens.next();
    } else if (word == ".entry" || word == ".func") {
      add_function(tokens);
    } else if (tokens.accept(".global") || tokens.accept(".const")) {
      add_table(tokens);
    } else if (tokens.accept(".shared")) {
      const Declaration declaration(tokens);
      variables_[declaration.name] = add_shared(declaration);
      tokens.expect(";");
    } else if (tokens.accept(".section")) {
      tokens.next();
      tokens.skip_braces();
    } else {
      throw Unknown("unknown directive " + std::string(word));
    }
  }
}

void Module::add_function(Tokens& tokens) {
  const Tokens start = tokens;
  const bool is_kernel = tokens.next() == ".entry";
  if (tokens.accept("(")) tokens.skip_past(")");
  const std::string_view name = tokens.next();
  while (tokens.peek() != "{") {
    if (tokens.next() == ";") return;  // only a declaration
  }
  tokens.skip_braces();
  definitions_.emplace(name, start);
  if (is_kernel) kernels_.push_back(name);
}

void Module::add_table(Tokens& tokens) {
  const Declaration declaration(tokens);
  auto* const first = reinterpret_cast<std::byte*>(
      storage_.emplace_back(declaration.bytes / sizeof(Lanes) + 1).data());
  tables_.emplace_back(first, declaration.bytes);
  variables_[declaration.name] = {{}, reinterpret_cast<Word>(first), Space::global};
  if (tokens.accept("=")) {
    const bool is_list = tokens.accept("{");
    for (uint32_t at = 0; at < declaration.bytes; at += declaration.element_bytes) {
      const Word value = tokens.number();
      std::memcpy(first + at, &value, declaration.element_bytes);
      if (!tokens.accept(",")) break;
    }
    if (is_list) tokens.expect("}");
  }
  tokens.expect(";");
}

Symbol Module::add_shared(const Declaration& declaration) {
  shared_bytes_.push_back(declaration.bytes);
  return {{}, shared_address(shared_bytes_.size() - 1), Space::shared};
}

const Symbol* Module::variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : &found->second;
}

const Function& Module::function(std::string_view name) {
  const auto definition = definitions_.find(name);
  if (definition == definitions_.end()) throw Unknown("unknown function " + std::string(name));
  // The entry is made first, so that a recursive call finds it.
  const auto [entry, is_new] = functions_.try_emplace(definition->first);
  try {
    if (is_new) decode(definition->second, *this, entry->second);
  } catch (const Unknown& error) {
    functions_.erase(entry);
    throw Unknown(error.what() + (", in " + std::string(name)));
  }
  return entry->second;
}

}  // namespace logaddexp::ptx
