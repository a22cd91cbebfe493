// What each instruction set provides for an operation of ops/rows/map-inl.h.
#pragma once

#include <array>
#include <new>
#include <span>
#include <type_traits>

#include "cpu/rows/kernels.h"
#include "ops/rows/map.h"

namespace logaddexp::cpu::rows {

using ops::row::MapSetting;

// Some terms of one row, or a panel. Its elements have the type that the kernel is for.
struct Block {
  const void* values;
  const void* others;  // the values again, if there are none
  double* powers;      // null unless they are kept from the second pass for the third
  Extents extents;
  bool is_first;  // of its part of the rows
  int64_t ahead;  // in bytes, of the values to prefetch
  const void* formula;
};

// The members of a PerRow. The totals have two each, and the summary takes their place.
enum Member : int64_t { kShift, kRowInput, kIsSure, kFirstTotal, kMostMembers = kFirstTotal + 10 };

// Room for any formula.
using FormulaBytes = std::array<double, 40>;

template <class F>
void construct(const MapSetting& setting, FormulaBytes& bytes) {
  static_assert(sizeof(F) <= sizeof bytes && std::is_trivially_destructible_v<F>);
  new (bytes.data()) F(setting);
}

// Only the kernels for float64 are sure to exist.
struct MapStage {
  Stage stage;
  int64_t totals;
  bool brackets;
  bool keeps_powers;
  bool maps_only_powers;
  void (*construct)(const MapSetting&, FormulaBytes&);
  ByType<void(const Block&, PerRow)> raise;
  ByType<void(const Block&, const double* shifts, PerRow)> add;
  void (*summarise)(const void* formula, PerRow, int64_t lanes);
  // With no `second`, a bracket is rounded at once: the result is NaN where its ends round apart,
  // and that makes this return true.
  ByType<bool(const Block&, PerRow, void* first, double* second)> map;
};

std::span<const MapStage> map_stages_of(const core::Signature& op, Isa isa, Mode mode,
                                        bool is_wide);

}  // namespace logaddexp::cpu::rows
