// The one place where a call is validated, broadcast and reduced to the fewest loops.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>

#include "core/loops.h"
#include "logaddexp/types.h"

namespace logaddexp::core {

// An output shares no element with itself or another operand, except that it may be the very same
// view as a reusable input.
enum class Use { input, reusable_input, output };

struct Operand {
  const char* name;       // for error messages
  const ConstView* view;  // null if the operand is absent
  Use use;
};

// Inputs first. Each shape has passed element_count(), and broadcasts to the shape of the loops. An
// output that would be broadcast is reduced along those axes instead.
class Operands {
 public:
  Operands(const Operand* first, size_t size) : first_(first), size_(size) {}
  Operands(const std::initializer_list<Operand>& list) : Operands(list.begin(), list.size()) {}

  const Operand* begin() const { return first_; }
  size_t size() const { return size_; }

 private:
  const Operand* first_;
  size_t size_;
};

// Checks the strides, and never looks at `data`.
Loops make_loops(const Dims& shape, Operands operands);

struct Plan {
  Loops loops;
  size_t inputs;
  PerOperand<const char*> name;
  PerOperand<DType> dtype;
  PerOperand<void*> data;  // the first element visited, or null for an absent operand

  // The first output that is reduced. Its stride is 0 on the reduced axes.
  std::optional<size_t> reduced;

  // False in the plan of a reduction over an empty axis, which loops over the output alone.
  bool has_terms;
};

// Checks addresses and overlap as well. If the shape is empty, so is the plan.
Plan make_plan(const Dims& shape, Operands operands);

// The same checks, for operands whose shapes are unrelated. None is absent or reusable.
void check_memory(Operands operands);

void check(Mode mode);

// The same plan with an operand absent.
Plan without(Plan plan, size_t operand);

}  // namespace logaddexp::core
