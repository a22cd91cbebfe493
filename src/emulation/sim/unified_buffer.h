// A core's local memory. It knows which bytes are defined, and what last read and wrote each block.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "emulation/sim/allocator.h"
#include "emulation/sim/pipes.h"

namespace logaddexp::sim {

class UnifiedBuffer {
 public:
  explicit UnifiedBuffer(const Pipes& pipes) : pipes_(pipes) {}

  // Each checks and records an access by instruction `now` to `bytes` bytes at `offset` in
  // `tensor`. An instruction may write what it has read only `in_place`, and never touch what it
  // has written.
  const std::byte* read(const Stamp& now, Span tensor, uint64_t offset, uint64_t bytes);
  std::byte* write(const Stamp& now, Span tensor, uint64_t offset, uint64_t bytes,
                   bool in_place = false);

  // For an instruction that takes more lanes than its caller needs. Hazards still count.
  const std::byte* read_even_undefined(const Stamp& now, Span tensor, uint64_t bytes);
  bool is_defined(uint32_t address, uint32_t bytes) const;  // within one block

  // Makes the bytes undefined: reading them is a violation.
  void poison(uint32_t address, uint32_t bytes);

 private:
  struct Block {
    uint32_t defined = 0;  // a bit for each byte
    Stamp writer;
    std::array<Stamp, kPipes> readers;
  };

  template <class Visit>
  void for_blocks(uint32_t address, uint32_t bytes, const Visit& visit);
  static uint32_t checked_address(const Stamp& now, Span tensor, uint64_t offset, uint64_t bytes);
  void note_read(Block& block, const Stamp& now);
  char& was_read(const Stamp& writer);

  const Pipes& pipes_;
  std::vector<std::byte> bytes_ = std::vector<std::byte>(kUsableBufferBytes, std::byte{0xff});
  std::vector<Block> blocks_ = std::vector<Block>(kUsableBufferBytes / kBlockBytes);
  std::array<std::vector<char>, kPipes> was_read_;  // any of an instruction's output, by its number
};

}  // namespace logaddexp::sim
