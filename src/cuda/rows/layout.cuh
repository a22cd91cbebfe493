// The Rows of core/rows.h as a kernel's parameter. Types are told apart at run time, since every
// thread takes the same branch.
#pragma once

#include <array>
#include <cmath>
#include <cstdlib>

#include "core/rows.h"
#include "cuda/indexing.h"
#include "cuda/team.cuh"
#include "math/element.h"
#include "ops/rows/sums-inl.h"

namespace logaddexp::cuda::rows {

using namespace ops::row;
using namespace ops::row::single_lane;

// A kernel knows its operands by their roles. kOther is a term's weight, addend or cotangent.
enum Slot : uint32_t { kValue, kOther, kWhere, kRowInput, kFirst, kSecond, kRowNumber, kSlots };

// An operation with lists has no mask and no row numbers.
inline constexpr Slot kIndex = kWhere;
inline constexpr Slot kSummary = kRowNumber;

// Among the strides of a core::Axis, which has room for more than the operands.
inline constexpr size_t kStrideOfRowNumber = core::kMaxRowOperands;

// Whether memory runs along the rows rather than across them. Values that neighbouring rows share
// leave that to their weights or addends.
inline bool runs_along(const core::Rows& rows) {
  const core::Axis& across = rows.across.axes[0];
  const size_t lead = across.stride[core::kValues] != 0
                          ? core::kValues
                          : rows.weights.value_or(rows.addends.value_or(core::kValues));
  return across.stride[lead] == 0 ||
         std::abs(rows.along.axes[0].stride[lead]) <= std::abs(across.stride[lead]);
}

// Counting the cotangents of the terms too.
inline bool has_any_float64(const core::Rows& rows) {
  return rows.has_float64 || (rows.term_input && rows.dtype[*rows.term_input] == DType::float64);
}

// The place in the signature of each slot's operand.
inline std::array<size_t, kSlots> places_of(const core::Rows& rows) {
  constexpr size_t kAbsent = core::kMaxOperands - 1;
  std::array<size_t, kSlots> places = {
      core::kValues,
      rows.weights.value_or(rows.addends.value_or(rows.term_input.value_or(kAbsent))),
      rows.where.value_or(kAbsent),
      rows.row_input.value_or(kAbsent),
      rows.result,
      rows.result + 1,
      kStrideOfRowNumber};
  if (rows.call == nullptr || rows.call->signature.driver != core::Driver::summarise) return places;
  places[kRowInput] = kAbsent;  // Rows takes a list for one
  for (size_t i = 0; i < rows.call->signature.size; ++i) {
    const core::Parameter& parameter = rows.call->parameter(i);
    if (parameter.role == core::Role::row_input) places[kRowInput] = i;
    if (parameter.is_list() && parameter.record != 0) {
      places[kSummary] = i;
    } else if (parameter.role == core::Role::list_input) {
      places[parameter.kind == core::Kind::index ? kIndex : kOther] = i;
    }
  }
  return places;
}

struct Layout {
  explicit Layout(const core::Rows& rows)
      : count(rows.across.size),
        length(rows.along.size),
        is_weighted(rows.weights.has_value()),
        has_addends(rows.addends.has_value()),
        has_mask(rows.where.has_value()) {
    const auto places = places_of(rows);
    for (const core::Loops* loops : {&rows.along, &rows.across}) {
      along_rank = axes.rank;
      for (size_t i = 0; i < loops->rank; ++i) {
        core::Axis axis = loops->axes[i];
        for (size_t j = 0; j < kSlots; ++j) axis.stride[j] = loops->axes[i].stride[places[j]];
        axes.append(axis);
      }
    }
    for (size_t j = 0; j < kSlots; ++j) {
      data[j] = rows.data[places[j]];
      dtype[j] = rows.dtype[places[j]];
    }
  }

  LOGADDEXP_INLINE int64_t offset_of_row(Slot slot, int64_t row) const {
    return axes.offset_of(slot, row, along_rank, axes.rank);
  }
  LOGADDEXP_INLINE int64_t offset_in_row(Slot slot, int64_t i) const {
    return axes.offset_of(slot, i, 0, along_rank);
  }

  int64_t count;
  int64_t length;
  bool is_weighted;
  bool has_addends;
  bool has_mask;
  uint32_t along_rank;
  char* data[kSlots];
  DType dtype[kSlots];
  Axes<int64_t, kSlots> axes;
};

// For an element here and there. tile.cuh moves them in bulk.
LOGADDEXP_RARE double read(const Layout& layout, Slot slot, int64_t row, int64_t i = 0) {
  return math::read(layout.data[slot], layout.dtype[slot],
                    layout.offset_of_row(slot, row) + layout.offset_in_row(slot, i));
}

// Unless the output is absent.
LOGADDEXP_RARE void write(const Layout& layout, Slot slot, int64_t row, int64_t i, double value) {
  if (layout.data[slot] == nullptr) return;
  math::write(layout.data[slot], layout.dtype[slot],
              layout.offset_of_row(slot, row) + layout.offset_in_row(slot, i), value);
}

}  // namespace logaddexp::cuda::rows
