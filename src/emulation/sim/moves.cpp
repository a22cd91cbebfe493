// The instructions that move data: within the unified buffer, and to and from global memory.
#include <algorithm>
#include <cstring>

#include "emulation/sim/core.h"
#include "emulation/sim/violation.h"

namespace logaddexp::sim {
namespace {

constexpr uint32_t kWordBytes = 4;
constexpr uint32_t kBlockWords = kBlockBytes / kWordBytes;
constexpr uint32_t kRepeatBlocks = 8;
constexpr uint32_t kRepeatWords = kRepeatBlocks * kBlockWords;

uint64_t offset_of(Strides strides, uint64_t repeat, uint64_t block) {
  return kBlockBytes * (repeat * strides.repeat + block * strides.block);
}

uint64_t whole_blocks(uint64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

void check_transfer(const Transfer& transfer) {
  if (transfer.rows < 1 || transfer.rows > 4095) {
    violate("DataCopyPad", "blockCount is ", transfer.rows, ", outside 1 to 4095");
  }
  if (transfer.row_bytes < 1 || transfer.row_bytes > 2'097'151 ||
      transfer.row_bytes % transfer.element_bytes != 0) {
    violate("DataCopyPad", "blockLen is ", transfer.row_bytes, ", not 1 or more whole elements");
  }
}

Range global_row(const void* first, const Transfer& transfer, uint64_t row) {
  const uint64_t offset = row * (uint64_t{transfer.row_bytes} + transfer.global_gap);
  const Range range(static_cast<const std::byte*>(first) + offset, transfer.row_bytes);
  if (range.begin % transfer.element_bytes != 0) {
    violate("DataCopyPad", "a global address is not aligned to its element");
  }
  return range;
}

// Memory moves in whole pieces: 512 bytes for long rows, 128 for short ones.
uint64_t traffic(const void* first, const Transfer& transfer) {
  const uint64_t piece = transfer.row_bytes >= 512 ? 512 : 128;
  uint64_t bytes = 0;
  for (uint64_t row = 0; row < transfer.rows; ++row) {
    const Range range = global_row(first, transfer, row);
    bytes += ((range.end + piece - 1) / piece - range.begin / piece) * piece;
  }
  return bytes;
}

}  // namespace

void copy(const Local& to, Strides to_strides, const Local& from, Strides from_strides,
          uint64_t mask, uint32_t repeats) {
  Core& core = this_core();
  if (mask < 1 || mask > kRepeatWords) violate("Copy", "the mask is ", mask, ", outside 1 to 64");
  if (to_strides.block == 0) violate("Copy", "the destination's block stride is 0");
  if (std::max(to_strides.repeat, from_strides.repeat) > 4095) {
    violate("Copy", "a repeat stride is above 4095");
  }
  const Stamp now = core.pipes.issue(Pipe::V, Op::Copy, repeats);
  const Span out = core.span_of(Op::Copy, to);
  const Span in = core.span_of(Op::Copy, from);
  for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
    for (uint64_t block = 0; block * kBlockWords < mask; ++block) {
      const uint64_t bytes =
          std::min<uint64_t>(kBlockWords, mask - block * kBlockWords) * kWordBytes;
      const auto* source = core.local.read(now, in, offset_of(from_strides, repeat, block), bytes);
      std::memcpy(core.local.write(now, out, offset_of(to_strides, repeat, block), bytes), source,
                  bytes);
    }
  }
}

// It takes eight elements at a time, so may be given undefined ones. Their blocks are undefined
// too.
void brcb(const Local& to, Strides to_strides, const Local& from, uint32_t element_bytes,
          uint32_t repeats) {
  Core& core = this_core();
  const Stamp now = core.pipes.issue(Pipe::V, Op::Brcb, repeats);
  const Span out = core.span_of(Op::Brcb, to);
  const Span in = core.span_of(Op::Brcb, from);
  const uint32_t count = repeats * kRepeatBlocks;
  const std::byte* const values =
      core.local.read_even_undefined(now, in, uint64_t{count} * element_bytes);
  for (uint32_t n = 0; n < count; ++n) {
    const uint32_t at = n * element_bytes;
    const uint64_t offset = offset_of(to_strides, n / kRepeatBlocks, n % kRepeatBlocks);
    std::byte* const filled = core.local.write(now, out, offset, kBlockBytes);
    for (size_t i = 0; i < kBlockBytes; i += element_bytes) {
      std::memcpy(filled + i, values + at, element_bytes);
    }
    if (!core.local.is_defined(in.address + at, element_bytes)) {
      core.local.poison(static_cast<uint32_t>(out.address + offset), kBlockBytes);
    }
  }
}

void gather(const Local& to, const Local& from, const Local& offsets, uint32_t base,
            int64_t count) {
  Core& core = this_core();
  if (count < 0 || count > 16383) violate("Gather", "the count is ", count, ", outside 0 to 16383");
  const uint64_t bytes = count * kWordBytes;
  const uint64_t repeats = (count + kRepeatWords - 1) / kRepeatWords;
  const Stamp now = core.pipes.issue(Pipe::V, Op::Gather, repeats);
  const Span in = core.span_of(Op::Gather, from);
  const Span out = core.span_of(Op::Gather, to);
  if (out.address < in.address + in.bytes && in.address < out.address + bytes) {
    violate("Gather", "the destination overlaps the source tensor");
  }
  // Its check is meant for the offsets.
  if (count != 0 && in.bytes < (repeats - 1) * kBlockBytes + std::min<uint64_t>(bytes, 256)) {
    violate("Gather", "the vendor's CPU-debug mode would take a source of ", in.bytes,
            " bytes for too short");
  }
  const std::byte* const table = core.local.read(now, core.span_of(Op::Gather, offsets), 0, bytes);
  std::byte* const results = core.local.write(now, out, 0, bytes);
  for (uint64_t i = 0; i < bytes; i += kWordBytes) {
    uint32_t offset = 0;
    std::memcpy(&offset, table + i, kWordBytes);
    const uint64_t at = uint64_t{base} + offset;
    if (at % kWordBytes != 0) violate("Gather", "offset ", at, " is not aligned to its element");
    std::memcpy(results + i, core.local.read(now, in, at, kWordBytes), kWordBytes);
  }
}

void load(const Local& to, const void* from, const Transfer& transfer, const Padding& padding) {
  Core& core = this_core();
  check_transfer(transfer);
  const uint32_t left = padding.left * transfer.element_bytes;
  const uint32_t right = padding.right * transfer.element_bytes;
  if (std::max(left, right) > kBlockBytes) violate("DataCopyPad", "a padding is above 32 bytes");
  const auto filled = static_cast<uint32_t>(whole_blocks(left + transfer.row_bytes + right));
  const Stamp now = core.pipes.issue(Pipe::MTE2, Op::DataCopyPad, traffic(from, transfer));
  const Span out = core.span_of(Op::DataCopyPad, to);
  for (uint64_t row = 0; row < transfer.rows; ++row) {
    const Range source = global_row(from, transfer, row);
    core.global.read(core.index, now, source);
    const uint64_t offset = row * (filled + uint64_t{kBlockBytes} * transfer.local_gap);
    std::byte* const bytes = core.local.write(now, out, offset, filled);
    const uint32_t end = left + transfer.row_bytes;
    if (padding.has_value && left + right != 0) {
      for (uint32_t i = 0; i < filled; i += transfer.element_bytes) {
        if (i < left || i >= end) std::memcpy(bytes + i, padding.value, transfer.element_bytes);
      }
    } else {
      const auto address = static_cast<uint32_t>(out.address + offset);
      core.local.poison(address, left);
      core.local.poison(address + end, filled - end);
    }
    std::memcpy(bytes + left, source.first, transfer.row_bytes);
  }
}

void store(void* to, const Local& from, const Transfer& transfer) {
  Core& core = this_core();
  check_transfer(transfer);
  const Stamp now = core.pipes.issue(Pipe::MTE3, Op::DataCopyPad, traffic(to, transfer));
  const Span in = core.span_of(Op::DataCopyPad, from);
  const uint64_t pitch =
      whole_blocks(transfer.row_bytes) + uint64_t{kBlockBytes} * transfer.local_gap;
  for (uint64_t row = 0; row < transfer.rows; ++row) {
    const Range destination = global_row(to, transfer, row);
    const std::byte* const bytes = core.local.read(now, in, row * pitch, transfer.row_bytes);
    core.global.write(core.index, core.pipes, now, destination);
    std::memcpy(const_cast<void*>(destination.first), bytes, transfer.row_bytes);
  }
}

void get_value(void* value, const void* global, uint32_t bytes) {
  Core& core = this_core();
  core.global.read(core.index, core.pipes.issue(Pipe::S, Op::GetValue, 1), {global, bytes});
  std::memcpy(value, global, bytes);
}

void get_value(void* value, const Local& from, uint32_t bytes) {
  Core& core = this_core();
  const Stamp now = core.pipes.issue(Pipe::S, Op::GetValue, 1);
  std::memcpy(value, core.local.read(now, core.span_of(Op::GetValue, from), 0, bytes), bytes);
}

void set_value(const Local& to, const void* value, uint32_t bytes) {
  Core& core = this_core();
  const Stamp now = core.pipes.issue(Pipe::S, Op::SetValue, 1);
  std::memcpy(core.local.write(now, core.span_of(Op::SetValue, to), 0, bytes), value, bytes);
}

}  // namespace logaddexp::sim
