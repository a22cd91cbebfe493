// What the host's tiling tells the kernel. Plain data, as CANN requires.
#ifndef LOGADDEXP_TILING_DATA_H
#define LOGADDEXP_TILING_DATA_H

#include <cstdint>

namespace logaddexp {
namespace ascend {

constexpr uint32_t kMaxAxes = 9;  // eight, and an inner one of extent 1 that tiling may add
constexpr uint32_t kInputs = 2;   // operands 0 and 1
constexpr uint32_t kOutput = 2;   // operand 2
constexpr uint32_t kOperands = 3;

constexpr uint32_t kBlockBytes = 32;  // every operand in the unified buffer starts on a block

// Global memory is fastest in pieces of this size, and the banks of the unified buffer repeat with
// this period. Cores split the output at its multiples, and every buffer's size is one.
constexpr uint32_t kLineBytes = 512;

constexpr uint32_t kSpacerBytes = kLineBytes / 2;  // staggers the banks of the buffers after it
constexpr uint32_t kDoubleBuffered = 2;

constexpr uint32_t kMaxTileRows = 248;   // a repeat count has 8 bits, and Brcb takes rows by eights
constexpr uint32_t kMinCapacity = 2304;  // holds a column of that many rows, and a block for each

enum class Base { e, two };
enum class Mode { accurate, fast };

// The arithmetic works in buffers of `capacity` floats: two, perhaps this third, and one for the
// sum, which float32 keeps in the output's.
template <Base kBase, Mode kMode>
constexpr bool kHasThirdScratch = kMode == Mode::fast || kBase == Base::two;

// What the accurate mode needs besides: a 16-bit byte offset for each float of a tile, a queue of
// doubts, a bit for each element of both, and a table.
constexpr uint32_t kMostAccurateCapacity = 8192;
constexpr int32_t kQueueLength = 1024;
constexpr int32_t kQueueArrays = 5;
constexpr uint32_t kMaskBytes = kMostAccurateCapacity / 8 + kLineBytes;
constexpr uint32_t kLogTableFloats = 2 * 129;
constexpr uint32_t kLogTableBytes = 3 * kLineBytes;

// Its later stages need this much of each of the first two buffers, and for a 16-bit type a queue's
// length more.
constexpr int32_t kSlottedFloats = 5 * kQueueLength;

struct TilingData {
  int64_t size;                           // output elements
  int64_t extents[kMaxAxes];              // innermost first
  int64_t strides[kOperands * kMaxAxes];  // in elements, by operand and then by axis
  uint32_t rank;                          // at least 2
  uint32_t by_rows;                       // which of the two ways in arch32/tiles.h
  uint32_t capacity;                      // elements in a tile
  uint32_t max_rows;                      // in a tile
  uint32_t workspace_floats;              // in each of the first two scratch buffers
  uint32_t result_buffers;                // in the output's queue
  uint32_t clamped_input;                 // the one that is made finite once, or kInputs
  uint32_t load_buffers[kInputs];         // two only if the arithmetic reads the load itself
  uint32_t load_bytes[kInputs];           // of each of those
  uint32_t has_values[kInputs];           // a buffer of its own for its floats, which may be reused
  uint32_t keeps_offsets[kInputs];        // likewise for Gather's table
  uint32_t spreads[kInputs];              // a column that flat tiles expand without Gather
};

}  // namespace ascend
}  // namespace logaddexp

#endif  // LOGADDEXP_TILING_DATA_H
