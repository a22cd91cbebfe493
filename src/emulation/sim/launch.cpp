// The launch, and the instructions that only pass through to a part of the core.
#include "emulation/sim/launch.h"

#include <string>

#include "emulation/sim/core.h"
#include "emulation/sim/violation.h"

namespace logaddexp::sim {
namespace {

thread_local Core* running = nullptr;

// IDs 6 and 7 belong to the compiler and the libraries.
int users_id(const char* call, int id) {
  if (id == 6 || id == 7) violate(call, "event ID ", id, " is reserved");
  return id;
}

}  // namespace

Core& this_core() { return *running; }

std::vector<Trace> run(const Launch& launch) {
  GlobalMemory global(launch.inputs, launch.output);
  std::vector<Trace> traces;
  for (int64_t index = 0; index < launch.cores; ++index) {
    Core core{launch, index, global};
    running = &core;
    try {
      launch.kernel();
      core.allocator.check_all_freed();
      traces.push_back(core.pipes.finish());
    } catch (const Violation& violation) {
      running = nullptr;
      throw Violation("on core " + std::to_string(index) + ", " + violation.what());
    }
    running = nullptr;
  }
  global.check_all_written();
  return traces;
}

int64_t block_index() { return this_core().index; }
int64_t block_count() { return this_core().launch.cores; }

void create_pipe() { this_core().allocator.create_pipe(); }
void destroy_pipe() noexcept { this_core().allocator.destroy_pipe(); }

int init_buffer(int previous, uint32_t bytes) {
  return this_core().allocator.init_buffer(previous, bytes);
}
Local get_buffer(int buffer) { return this_core().allocator.get_buffer(buffer); }

int init_queue(int previous, Position position, int depth, int count, uint32_t bytes) {
  return this_core().allocator.init_queue(previous, position, depth, count, bytes);
}
Local alloc_tensor(int queue) {
  Core& core = this_core();
  const Local tensor = core.allocator.alloc_tensor(queue);
  const Span span = core.allocator.span_of("AllocTensor", tensor);
  core.local.poison(span.address, span.bytes);
  return tensor;
}
void enqueue(int queue, const Local& tensor) { this_core().allocator.enqueue(queue, tensor); }
Local dequeue(int queue) { return this_core().allocator.dequeue(queue); }
void free_tensor(int queue, const Local& tensor) {
  this_core().allocator.free_tensor(queue, tensor);
}

void pipe_barrier(Pipe pipe) { this_core().pipes.barrier(pipe); }
int fetch_event_id(Pipe from, Pipe to) {
  return this_core().pipes.free_id("FetchEventID", from, to);
}
void set_flag(Pipe from, Pipe to, int id) {
  this_core().pipes.set_flag("SetFlag", from, to, users_id("SetFlag", id));
}
void wait_flag(Pipe from, Pipe to, int id) {
  this_core().pipes.wait_flag("WaitFlag", from, to, users_id("WaitFlag", id));
}

}  // namespace logaddexp::sim
