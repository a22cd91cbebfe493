#include "ptx/syntax.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

#include "ptx/errors.h"

namespace logaddexp::ptx {
namespace {

bool is_in_word(char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

void drop_past(std::string_view& text, std::string_view end) {
  const size_t found = text.find(end);
  text.remove_prefix(found == text.npos ? text.size() : found + end.size());
}

}  // namespace

void Tokens::advance() {
  while (!rest_.empty()) {
    if (std::isspace(rest_[0]) != 0) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("//")) {
      drop_past(rest_, "\n");
    } else if (rest_.starts_with("/*")) {
      drop_past(rest_, "*/");
    } else {
      break;
    }
  }
  size_t size = rest_.starts_with('"') ? rest_.find('"', 1) + 1 : 0;
  while (size < rest_.size()) {
    if (is_in_word(rest_[size])) {
      ++size;
    } else if (rest_.substr(size).starts_with("::")) {
      size += 2;
    } else {
      break;
    }
  }
  token_ = rest_.substr(0, std::max<size_t>(size, 1));
  rest_.remove_prefix(token_.size());
}

std::string_view Tokens::next() {
  if (token_.empty()) throw Unknown("the PTX ends too soon");
  const std::string_view token = token_;
  advance();
  return token;
}

bool Tokens::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view token) {
  if (accept(token)) return;
  throw Unknown("expected " + std::string(token) + " and not " + std::string(token_));
}

uint64_t Tokens::number() {
  const bool is_negative = accept("-");
  const std::string_view token = next();
  std::string_view digits = token;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  // 0f and 0d introduce the bits of a float and of a double.
  const bool is_hexadecimal = digits.size() > 2 && digits[0] == '0' &&
                              std::string_view("xXfFdD").find(digits[1]) != digits.npos;
  if (is_hexadecimal) digits.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(digits.begin(), digits.end(), value, is_hexadecimal ? 16 : 10);
  if (error != std::errc() || end != digits.end()) {
    throw Unknown("unknown number " + std::string(token));
  }
  return is_negative ? -value : value;
}

void Tokens::skip_past(std::string_view token) {
  while (next() != token) {
  }
}

void Tokens::skip_line() {
  drop_past(rest_, "\n");
  advance();
}

void Tokens::skip_braces() {
  if (token_ != "{") expect("{");
  size_t size = 0;
  for (int depth = 1; depth > 0 && size < rest_.size(); ++size) {
    depth += (rest_[size] == '{') - (rest_[size] == '}');
  }
  rest_.remove_prefix(size);
  advance();
}

bool is_number(std::string_view token) {
  return token == "-" || (!token.empty() && std::isdigit(token[0]) != 0);
}

std::optional<Type> Type::named(std::string_view name) {
  if (name == "pred") return Type{'p', 1};
  if (name == "bf16") return Type{'h', 16};
  if (name.empty() || std::string_view("bsuf").find(name[0]) == name.npos) return std::nullopt;
  int bits = 8;
  for (const std::string_view digits : {"8", "16", "32", "64"}) {
    if (name.substr(1) == digits) return Type{name[0], bits};
    bits *= 2;
  }
  return std::nullopt;
}

Declaration::Declaration(Tokens& tokens) {
  while (tokens.peek().starts_with('.')) {
    const std::string_view word = tokens.next();
    if (const std::optional<Type> type = Type::named(word.substr(1))) {
      element_bytes = type->bits / 8;
    } else if (word == ".align") {
      const auto stated = static_cast<uint32_t>(tokens.number());
      if (element_bytes == 0) alignment = stated;  // after the type, it is of what is pointed at
    } else if (word != ".ptr" && word != ".global") {
      throw Unknown("unknown attribute " + std::string(word));
    }
  }
  name = tokens.next();
  alignment = std::max(alignment, element_bytes);
  bytes = element_bytes;
  if (tokens.accept("[")) {
    bytes *= tokens.peek() == "]" ? 0 : tokens.number();
    tokens.expect("]");
  }
}

Opcode::Opcode(std::string_view text) : name(text.substr(0, text.find('.'))), text_(text) {
  for (drop_past(text, "."); !text.empty(); drop_past(text, ".")) {
    const std::string_view part = text.substr(0, text.find('.'));
    if (const std::optional<Type> type = Type::named(part)) {
      types_.push_back(*type);
    } else {
      modifiers_.push_back(part);
    }
  }
}

bool Opcode::is_any(std::initializer_list<std::string_view> names) const {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool Opcode::take(std::string_view modifier) { return std::erase(modifiers_, modifier) != 0; }

std::string_view Opcode::take_any(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) {
    if (take(modifier)) return modifier;
  }
  return {};
}

void Opcode::drop_hints() {
  while (!take_any({"nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt", "volatile", "weak", "relaxed",
                    "acquire", "release", "acq_rel", "sc", "cta", "gl", "gpu", "sys"})
              .empty()) {
  }
  std::erase_if(modifiers_, [](std::string_view modifier) {
    return modifier.starts_with("L1::") || modifier.starts_with("L2::");
  });
}

void Opcode::require_all_taken() const {
  if (!modifiers_.empty()) refuse();
}

void Opcode::refuse() const { throw Unknown("unknown instruction " + std::string(text_)); }

Type Opcode::type(size_t index) const {
  if (index >= types_.size()) refuse();
  return types_[index];
}

}  // namespace logaddexp::ptx
