// The words of PTX.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

namespace logaddexp::ptx {

// A token is a word, which may have dots, or a string, or a punctuation mark.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  std::string_view peek() const { return token_; }  // empty at the end
  std::string_view next();
  bool accept(std::string_view token);
  void expect(std::string_view token);
  uint64_t number();  // with its sign

  void skip_past(std::string_view token);
  void skip_line();
  void skip_braces();

 private:
  void advance();

  std::string_view token_;
  std::string_view rest_;
};

bool is_number(std::string_view token);

struct Type {
  static std::optional<Type> named(std::string_view name);

  bool is_float() const { return kind == 'f' || kind == 'h'; }
  bool is_signed() const { return kind == 's'; }
  bool is(char of_kind, int of_bits) const { return kind == of_kind && bits == of_bits; }

  char kind;  // b, s, u or f as in PTX, p for a predicate, or h for bfloat16
  int bits;
};

// What follows the state space, such as `.align 8 .b8 table[64]`.
struct Declaration {
  explicit Declaration(Tokens& tokens);

  std::string_view name;
  uint32_t element_bytes = 0;
  uint32_t alignment = 0;
  uint32_t bytes = 0;
};

// Such as `ld.global.v2.f64`. Decoding takes each modifier that it honours, and must leave none.
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  bool is_any(std::initializer_list<std::string_view> names) const;
  bool take(std::string_view modifier);
  std::string_view take_any(std::initializer_list<std::string_view> modifiers);  // or empty
  void drop_hints();  // about caches and ordering, which one host thread has no use for
  void require_all_taken() const;
  [[noreturn]] void refuse() const;

  Type type(size_t index = 0) const;

  std::string_view name;

 private:
  std::string_view text_;
  std::vector<std::string_view> modifiers_;
  std::vector<Type> types_;
};

}  // namespace logaddexp::ptx
