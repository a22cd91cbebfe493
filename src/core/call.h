// A call of an operation on rows: its operands, as its descriptor in ops/ lists them, and options.
#pragma once

#include <cmath>
#include <cstddef>
#include <optional>

#include "core/base.h"
#include "core/loops.h"

namespace logaddexp::core {

enum class Kind { real, index, mask };

constexpr Kind kind_of(DType dtype) {
  return dtype == DType::boolean ? Kind::mask : dtype == DType::int64 ? Kind::index : Kind::real;
}

// Inputs come first. The first three broadcast together, and so give the terms their shape.
enum class Role {
  values,       // always the first operand
  weights,      // each multiplies the power of its value
  addends,      // each is added to its value
  where,        // broadcasts to the terms, and drops some
  row_input,    // has the terms' shape less the axes, or with an extent of 1 for each
  term_input,   // has the terms' shape
  list_input,   // has the terms' shape, but along the axis the index's length, or `record`
  row_output,   // like row_input
  term_output,  // like term_input
  list_output,  // like list_input
  gradient,     // has the shape of an input. It is a sum where that input was broadcast
};

struct Parameter {
  constexpr bool is_output() const { return role >= Role::row_output; }
  constexpr bool is_list() const { return role == Role::list_input || role == Role::list_output; }

  const char* name;
  Role role;
  bool is_optional = false;
  Kind kind = Kind::real;
  size_t of = 0;  // a gradient's input
  // The extent of a further, consecutive last axis of a row_output, or that of a list of float64.
  int64_t record = 0;
};

inline constexpr bool kOptional = true;
inline constexpr Parameter kWhereParameter{"where", Role::where, kOptional, Kind::mask};

constexpr Parameter gradient_of(size_t input, const char* name) {
  return {name, Role::gradient, kOptional, Kind::real, input};
}

inline constexpr size_t kValues = 0;
inline constexpr size_t kMaxRowOperands = 6;
inline constexpr size_t kMaxParameters = 10;  // a chain has more, and is not cut into rows

// What the back ends do with a row.
enum class Driver {
  reduce,
  reduce_then_map,
  summarise,  // reduces a row along one axis to a summary, from which its outputs follow
  scan,       // in order, along one axis
  product,    // reduces the terms a[..., i, k] + b[..., k, j] along k, and takes no axes
  chain,      // follows the paths through the values' last two axes, and takes no others
};

struct Signature {
  Driver driver;
  const Parameter* parameters;
  size_t size;
};

// Derivatives are in base e, and have no initial value.
struct Options {
  Mode mode = Mode::accurate;
  Base base = Base::e;
  double initial = -HUGE_VAL;  // a value before each row's own, if there are no weights
  Direction direction = Direction::forward;
  double temperature = 1;
  int64_t ignore_index = -100;
  bool may_raise = true;  // or else a bad index gives NaN, as it always does on a GPU
};

using Argument = std::optional<ConstView>;

// Each operand has a type of its own, and no output shares an element with another operand.
struct Call {
  const Parameter& parameter(size_t operand) const { return signature.parameters[operand]; }

  // These two need only the inputs.
  Dims shape_of_terms() const;
  Dims shape_of(size_t operand, bool keeps_axes) const;

  const Signature& signature;
  const Argument* arguments;  // one for each parameter
  const Dims& axes;           // negative ones count from the end of the terms' shape
  Options options;
};

}  // namespace logaddexp::core
