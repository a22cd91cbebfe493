// TPipe, TBuf and TQue: who owns which bytes of the unified buffer, and when.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "emulation/sim/pipes.h"

namespace logaddexp::sim {

inline constexpr uint32_t kBlockBytes = 32;
inline constexpr uint32_t kUsableBufferBytes = 196'352;  // 192 KiB, less what CANN holds back

struct Span {
  uint32_t address;
  uint32_t bytes;
};

class Allocator {
 public:
  explicit Allocator(Pipes& pipes) : pipes_(pipes) {}

  void create_pipe();
  void destroy_pipe() noexcept { pipe_is_alive_ = false; }

  int init_buffer(int previous, uint32_t bytes);
  Local get_buffer(int buffer) const;

  int init_queue(int previous, Position position, int depth, int count, uint32_t bytes);
  Local alloc_tensor(int queue);
  void enqueue(int queue, const Local& tensor);
  Local dequeue(int queue);
  void free_tensor(int queue, const Local& tensor);

  // From the tensor's first byte to the end of its buffer, if the kernel may use it now.
  Span span_of(const char* call, const Local& tensor) const;

  void check_all_freed() const;

 private:
  enum class State { held, queued, free };

  struct Buffer {
    Span span;
    int queue;  // -1 for a TBuf, which is always held
    State state;
    uint64_t lease = 0;
    std::optional<int> flag = {};  // set by the last EnQue or FreeTensor
  };

  struct Queue {
    Pipe producer;
    Pipe consumer;
    size_t depth;
    std::vector<int> buffers = {};
    size_t turn = 0;  // buffers are taken round-robin
    std::deque<int> waiting = {};
  };

  int add_buffer(int previous, uint32_t bytes, int queue);
  Queue& queue_at(const char* call, int queue);
  Buffer& held_buffer(const char* call, int queue, const Local& tensor);

  Pipes& pipes_;
  bool pipe_is_alive_ = false;
  uint32_t used_bytes_ = 0;
  std::vector<Buffer> buffers_;
  std::vector<Queue> queues_;
};

}  // namespace logaddexp::sim
