// A call's operands, checked and cut into rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/call.h"
#include "core/plan.h"

namespace logaddexp::core {

// Operands have their places in the signature. Loops of no axis have one of extent 1, and so do
// empty ones.
struct Rows {
  Rows() = default;
  explicit Rows(const Call& given) : call(&given) { cut(given); }

  bool has(size_t operand) const { return data[operand] != nullptr; }

  // A row of no terms still has a sum.
  bool has_work() const {
    const Role role = call->parameter(result).role;
    return across.size != 0 &&
           (along.size != 0 || role == Role::row_output || role == Role::list_output);
  }

  // Whether an operand of the terms' shape is broadcast, so that its gradient is a sum.
  bool is_broadcast(size_t operand) const;

  const Call* call = nullptr;
  bool has_float64 = false;  // among the terms and the outputs
  PerOperand<DType> dtype{};
  PerOperand<int64_t> bytes{};
  PerOperand<char*> data{};     // the first element visited, or null
  PerOperand<bool> is_total{};  // an array of doubles that is added to, and not overwritten
  Loops across;                 // from row to row
  Loops along;                  // within one

  // The places of the operands that were given, by role.
  std::optional<size_t> weights;
  std::optional<size_t> addends;
  std::optional<size_t> where;
  std::optional<size_t> row_input;
  std::optional<size_t> term_input;
  size_t result = 0;  // the first output, given or not

 protected:
  void cut(const Call& views);
};

// Counted from the front.
size_t axis_in(const Dims& shape, int64_t axis);

// That it is there if it has to be, and has a type of the right kind.
void check_argument(const Call& call, size_t operand);

void check_kind(const Parameter& parameter, DType dtype);
void check_shape(const char* name, const ConstView& view, const Dims& shape);

}  // namespace logaddexp::core
