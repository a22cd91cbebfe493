#include "emulation/sim/allocator.h"

#include <algorithm>

#include "emulation/sim/violation.h"

namespace logaddexp::sim {
namespace {

constexpr size_t kMostBuffers = 64;
constexpr int kMostBuffersInPosition = Pipes::kEventIds;

}  // namespace

void Allocator::create_pipe() {
  if (pipe_is_alive_) violate("TPipe", "only one may be alive at a time");
  pipe_is_alive_ = true;
}

int Allocator::add_buffer(int previous, uint32_t bytes, int queue) {
  if (previous != -1) violate("InitBuffer", "it is already initialised");
  if (bytes == 0) violate("InitBuffer", "the size is 0");
  if (buffers_.size() == kMostBuffers) {
    violate("InitBuffer", "more than ", kMostBuffers, " buffers");
  }
  if (bytes > kUsableBufferBytes - used_bytes_) {
    violate("InitBuffer", bytes, " more bytes after ", used_bytes_, " exceed the unified buffer");
  }
  bytes = (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
  buffers_.push_back({{used_bytes_, bytes}, queue, queue == -1 ? State::held : State::free});
  used_bytes_ += bytes;
  return static_cast<int>(buffers_.size()) - 1;
}

int Allocator::init_buffer(int previous, uint32_t bytes) { return add_buffer(previous, bytes, -1); }

Local Allocator::get_buffer(int buffer) const {
  if (buffer == -1) violate("Get", "the TBuf has had no InitBuffer");
  return {buffer};
}

int Allocator::init_queue(int previous, Position position, int depth, int count, uint32_t bytes) {
  const bool is_input = position == Position::VECIN;
  Queue queue{is_input ? Pipe::MTE2 : Pipe::V, is_input ? Pipe::V : Pipe::MTE3,
              static_cast<size_t>(depth)};
  const auto in_position = std::ranges::count_if(buffers_, [&](const Buffer& buffer) {
    return buffer.queue != -1 && queues_[buffer.queue].producer == queue.producer;
  });
  if (count == 0 || in_position + count > kMostBuffersInPosition) {
    violate("InitBuffer", "a position takes 1 to ", kMostBuffersInPosition, " queue buffers");
  }
  const int id = static_cast<int>(queues_.size());
  for (int i = 0; i < count; ++i) queue.buffers.push_back(add_buffer(previous, bytes, id));
  queues_.push_back(queue);
  return id;
}

Allocator::Queue& Allocator::queue_at(const char* call, int queue) {
  if (queue == -1) violate(call, "the TQue has had no InitBuffer");
  return queues_[queue];
}

Allocator::Buffer& Allocator::held_buffer(const char* call, int queue, const Local& tensor) {
  span_of(call, tensor);
  if (buffers_[tensor.buffer].queue != queue || tensor.offset != 0) {
    violate(call, "the tensor is not a buffer of this queue");
  }
  return buffers_[tensor.buffer];
}

Local Allocator::alloc_tensor(int queue) {
  Queue& from = queue_at("AllocTensor", queue);
  for (size_t tried = 0; tried < from.buffers.size(); ++tried) {
    const int id = from.buffers[from.turn++ % from.buffers.size()];
    Buffer& buffer = buffers_[id];
    if (buffer.state != State::free) continue;
    if (buffer.flag) {
      pipes_.wait_reserved_flag("AllocTensor", from.consumer, from.producer, *buffer.flag);
    }
    buffer.state = State::held;
    return {id, ++buffer.lease};
  }
  violate("AllocTensor", "no buffer is free, and the device would spin for ever");
}

void Allocator::enqueue(int queue, const Local& tensor) {
  Queue& to = queue_at("EnQue", queue);
  Buffer& buffer = held_buffer("EnQue", queue, tensor);
  if (to.waiting.size() == to.depth) violate("EnQue", "the queue is full at depth ", to.depth);
  buffer.flag = pipes_.set_reserved_flag("EnQue", to.producer, to.consumer);
  buffer.state = State::queued;
  to.waiting.push_back(tensor.buffer);
}

Local Allocator::dequeue(int queue) {
  Queue& from = queue_at("DeQue", queue);
  if (from.waiting.empty()) violate("DeQue", "the queue is empty");
  const int id = from.waiting.front();
  from.waiting.pop_front();
  Buffer& buffer = buffers_[id];
  pipes_.wait_reserved_flag("DeQue", from.producer, from.consumer, buffer.flag.value_or(-1));
  buffer.state = State::held;
  return {id, buffer.lease};
}

void Allocator::free_tensor(int queue, const Local& tensor) {
  const Queue& to = queue_at("FreeTensor", queue);
  Buffer& buffer = held_buffer("FreeTensor", queue, tensor);
  buffer.flag = pipes_.set_reserved_flag("FreeTensor", to.consumer, to.producer);
  buffer.state = State::free;
}

Span Allocator::span_of(const char* call, const Local& tensor) const {
  if (tensor.buffer == -1 || !pipe_is_alive_) violate(call, "the tensor is not allocated");
  const Buffer& buffer = buffers_[tensor.buffer];
  if (buffer.state == State::free || buffer.lease != tensor.lease) {
    violate(call, "the tensor has been freed");
  }
  if (buffer.state == State::queued) violate(call, "the tensor is between EnQue and DeQue");
  const auto offset = static_cast<uint32_t>(std::min<uint64_t>(tensor.offset, buffer.span.bytes));
  return {buffer.span.address + offset, buffer.span.bytes - offset};
}

void Allocator::check_all_freed() const {
  for (const Buffer& buffer : buffers_) {
    if (buffer.queue != -1 && buffer.state != State::free) {
      violate("AllocTensor", "the tensor is never freed");
    }
  }
}

}  // namespace logaddexp::sim
