// Doubles that are aligned for any vector, and not initialised.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>

namespace logaddexp::cpu::chain {

class Buffer {
 public:
  // Makes room for `size` doubles. The first `kept` keep their values.
  double* reserve(int64_t size, int64_t kept = 0) {
    if (size <= capacity_ && memory_) return data();
    capacity_ = std::max(size, 2 * kept);
    Memory larger(new (kAlignment) double[capacity_]);
    std::copy_n(data(), kept, larger.get());
    memory_ = std::move(larger);
    return data();
  }

  double* data() const { return memory_.get(); }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(double* memory) const { ::operator delete[](memory, kAlignment); }
  };
  using Memory = std::unique_ptr<double[], Free>;

  Memory memory_;
  int64_t capacity_ = 0;
};

}  // namespace logaddexp::cpu::chain
