// What a launch cost.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>

namespace logaddexp::ptx {

inline constexpr int kLanes = 32;
inline constexpr int kSectorBytes = 32;

// float64 includes comparisons and conversions. `special` is the unit for approximate functions.
enum Unit : uint8_t { kInteger, kFloat32, kFloat64, kSpecial, kMemory, kControl, kUnits };

// Instructions are weighted to approximate machine code.
struct Counts {
  int64_t instructions() const { return std::accumulate(issued.begin(), issued.end(), int64_t{0}); }
  int64_t bytes() const { return (sectors_read + sectors_written) * kSectorBytes; }

  // A warp's instruction counts 32, however many lanes are active.
  std::array<int64_t, kUnits> issued{};

  // Of global memory, without the module's own tables.
  int64_t sectors_read = 0;       // each once in a launch
  int64_t sectors_written = 0;    // likewise
  int64_t sectors_requested = 0;  // each once in a warp's instruction

  // With those that it waits for, on the other side of a branch or before a barrier.
  int64_t longest_thread = 0;
};

}  // namespace logaddexp::ptx
