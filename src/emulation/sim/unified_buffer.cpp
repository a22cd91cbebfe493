#include "emulation/sim/unified_buffer.h"

#include <algorithm>

#include "emulation/sim/violation.h"

namespace logaddexp::sim {
namespace {

bool same(const Stamp& a, const Stamp& b) { return a.pipe == b.pipe && a.number == b.number; }

}  // namespace

// Calls visit(block, a bit for each of its bytes in the range).
template <class Visit>
void UnifiedBuffer::for_blocks(uint32_t address, uint32_t bytes, const Visit& visit) {
  for (const uint32_t end = address + bytes; address < end;) {
    const uint32_t first = address % kBlockBytes;
    const uint32_t count = std::min(kBlockBytes - first, end - address);
    visit(blocks_[address / kBlockBytes], ~uint32_t{0} >> (kBlockBytes - count) << first);
    address += count;
  }
}

uint32_t UnifiedBuffer::checked_address(const Stamp& now, Span tensor, uint64_t offset,
                                        uint64_t bytes) {
  if (now.pipe != Pipe::S && tensor.address % kBlockBytes != 0) {
    violate(name_of(now.op), "an operand at byte ", tensor.address, " is not aligned to 32");
  }
  if (offset + bytes > tensor.bytes) {
    violate(name_of(now.op), "reaches byte ", offset + bytes, " of a tensor of ", tensor.bytes);
  }
  return tensor.address + static_cast<uint32_t>(offset);
}

char& UnifiedBuffer::was_read(const Stamp& writer) {
  std::vector<char>& in_pipe = was_read_[index_of(writer.pipe)];
  if (in_pipe.size() <= writer.number) in_pipe.resize(2 * size_t{writer.number} + 1);
  return in_pipe[writer.number];
}

void UnifiedBuffer::note_read(Block& block, const Stamp& now) {
  if (same(block.writer, now)) violate(name_of(now.op), "a source overlaps the destination");
  pipes_.require_finished(block.writer, "writing", now, "reads");
  was_read(block.writer) = 1;
  block.readers[index_of(now.pipe)] = now;
}

const std::byte* UnifiedBuffer::read(const Stamp& now, Span tensor, uint64_t offset,
                                     uint64_t bytes) {
  const uint32_t address = checked_address(now, tensor, offset, bytes);
  for_blocks(address, static_cast<uint32_t>(bytes), [&](Block& block, uint32_t mask) {
    if ((block.defined & mask) != mask) violate(name_of(now.op), "reads undefined bytes");
    note_read(block, now);
  });
  return &bytes_[address];
}

const std::byte* UnifiedBuffer::read_even_undefined(const Stamp& now, Span tensor, uint64_t bytes) {
  const uint32_t address = checked_address(now, tensor, 0, bytes);
  for_blocks(address, static_cast<uint32_t>(bytes),
             [&](Block& block, uint32_t) { note_read(block, now); });
  return &bytes_[address];
}

bool UnifiedBuffer::is_defined(uint32_t address, uint32_t bytes) const {
  const uint32_t mask = ((1U << bytes) - 1) << address % kBlockBytes;
  return (blocks_[address / kBlockBytes].defined & mask) == mask;
}

std::byte* UnifiedBuffer::write(const Stamp& now, Span tensor, uint64_t offset, uint64_t bytes,
                                bool in_place) {
  const uint32_t address = checked_address(now, tensor, offset, bytes);
  for_blocks(address, static_cast<uint32_t>(bytes), [&](Block& block, uint32_t mask) {
    if (same(block.writer, now)) violate(name_of(now.op), "writes one block twice");
    if (!in_place && same(block.readers[index_of(now.pipe)], now)) {
      violate(name_of(now.op), "a source overlaps the destination");
    }
    pipes_.require_finished(block.writer, "writing", now, "writes");
    for (const Stamp& reader : block.readers) {
      pipes_.require_finished(reader, "reading", now, "writes");
    }
    // A fill is a default that may well be replaced, and GatherMask's count is a result too.
    // Brcb's blocks are stored one by one, and all of them may belong to a row's padding.
    const bool replaces_result = block.defined != 0 && (block.defined & ~mask) == 0 &&
                                 block.writer.op != Op::Duplicate &&
                                 block.writer.op != Op::GatherMask && block.writer.op != Op::Brcb;
    if (now.pipe != Pipe::S && replaces_result && was_read(block.writer) == 0) {
      violate(name_of(now.op), "overwrites a result of ", name_of(block.writer.op),
              " that nothing has read");
    }
    block.defined |= mask;
    block.writer = now;
  });
  return &bytes_[address];
}

void UnifiedBuffer::poison(uint32_t address, uint32_t bytes) {
  for_blocks(address, bytes, [](Block& block, uint32_t mask) { block.defined &= ~mask; });
}

}  // namespace logaddexp::sim
