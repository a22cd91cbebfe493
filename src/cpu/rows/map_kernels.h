// What each instruction set provides for an operation of ops/rows/map-inl.h.
#pragma once

#include <span>

#include "core/call.h"
#include "cpu/rows/kernels.h"

namespace logaddexp::cpu::rows {

// Some terms of one row, or a panel. Its elements have the type that the kernel is for.
struct Block {
  const void* values;
  const void* others;  // the values again, if there are none
  double* powers;      // null unless they are kept from the second pass for the third
  Extents extents;
  bool is_first;  // of its part of the rows
  int64_t ahead;  // in bytes, of the values to prefetch
  const MapSetting& setting;
};

// The members of a PerRow. The totals have two each, and the summary takes their place.
enum Member : int64_t { kShift, kRowInput, kIsSure, kFirstTotal, kMostMembers = kFirstTotal + 10 };

// Only the kernels for float64 are sure to exist.
struct MapStage {
  Stage stage;
  int64_t totals;
  bool brackets;
  bool keeps_powers;
  ByType<void(const Block&, PerRow)> raise;
  ByType<void(const Block&, const double* shifts, PerRow)> add;
  void (*summarise)(const MapSetting&, PerRow, int64_t lanes);
  ByType<void(const Block&, PerRow, void* first, void* second)> map;
};

std::span<const MapStage> map_stages_of(const core::Signature& op, Isa isa, Mode mode,
                                        bool is_wide);

}  // namespace logaddexp::cpu::rows
