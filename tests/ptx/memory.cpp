#include "ptx/memory.h"

#include <algorithm>
#include <sstream>

#include "ptx/errors.h"

namespace logaddexp::ptx {

void throw_bad_access(const char* what, Access access, Space space, Word address, size_t bytes) {
  constexpr const char* kAccesses[] = {"read", "write", "atomic update"};
  constexpr const char* kSpaces[] = {"global", "shared", "local", "param", "generic"};
  std::ostringstream message;
  message << what << ' ' << kAccesses[static_cast<int>(access)] << " of " << bytes << " bytes of "
          << kSpaces[static_cast<int>(space)] << " memory at 0x" << std::hex << address;
  throw Fault(message.str());
}

GlobalMemory::GlobalMemory(std::span<const Range> exposed, const Module& module)
    : ranges_(exposed.begin(), exposed.end()), exposed_(exposed.size()) {
  for (const std::span<std::byte> table : module.tables()) {
    ranges_.push_back({reinterpret_cast<Word>(table.data()), table.size(), true});
  }
  ranges_.emplace_back();  // so that `latest_` is always one
}

std::byte* GlobalMemory::reach(Word address, size_t bytes, Access access) {
  const auto allows = [&](const Range& range) {
    return range.contains(address, bytes) && (access == Access::read || range.is_writable);
  };
  if (!allows(ranges_[latest_])) {
    const auto found = std::find_if(ranges_.begin(), ranges_.end(), allows);
    if (found == ranges_.end())
      throw_bad_access("out-of-bounds", access, Space::global, address, bytes);
    latest_ = found - ranges_.begin();
  }
  const Word sector = address / kSectorBytes;
  if (latest_ < exposed_ && (requested_.empty() || requested_.back() != sector)) {
    requested_.push_back(sector);
  }
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

void GlobalMemory::finish_instruction(Access access, Counts& counts) {
  if (requested_.empty()) return;
  std::sort(requested_.begin(), requested_.end());
  requested_.erase(std::unique(requested_.begin(), requested_.end()), requested_.end());
  counts.sectors_requested += std::ssize(requested_);
  const auto add_to = [&](SectorSet& set, int64_t& count) {
    for (const Word sector : requested_) {
      uint64_t& bits = set[sector / 64];
      count += static_cast<int64_t>(~bits >> sector % 64 & 1);
      bits |= uint64_t{1} << sector % 64;
    }
  };
  if (access != Access::write) add_to(read_, counts.sectors_read);
  if (access != Access::read) add_to(written_, counts.sectors_written);
  requested_.clear();
}

SharedMemory::SharedMemory(const Module& module, size_t dynamic_bytes) {
  for (const uint32_t bytes : module.shared_bytes()) {
    variables_.push_back({bytes != 0 ? bytes : dynamic_bytes});
  }
}

std::byte* SharedMemory::reach(Word address, size_t bytes, Access access, int warp) {
  const Word index = (address >> kSharedShift) - 1;
  const Word offset = address - shared_address(index);
  if (index >= variables_.size() || offset + bytes > variables_[index].size) {
    throw_bad_access("out-of-bounds", access, Space::shared, address, bytes);
  }
  Variable& variable = variables_[index];
  if (variable.block_start != block_start_) {
    variable.block_start = block_start_;
    variable.bytes.assign(variable.size, std::byte{0xff});
    variable.history.resize(variable.size);
  }
  const auto self = static_cast<uint8_t>(warp + 1);
  const auto kind = static_cast<size_t>(access);
  for (History& history : std::span(variable.history).subspan(offset, bytes)) {
    if (history.interval != interval_) history = {interval_};
    // Reads go together, and so do atomic updates.
    for (size_t other = 0; other < history.user.size(); ++other) {
      const bool is_another_warp = history.user[other] != 0 && history.user[other] != self;
      if (is_another_warp && (other != kind || access == Access::write)) {
        throw_bad_access("race with another warp in a", access, Space::shared, address, bytes);
      }
    }
    uint8_t& user = history.user[kind];
    user = user == 0 || user == self ? self : kSeveral;
  }
  return &variable.bytes[offset];
}

}  // namespace logaddexp::ptx
