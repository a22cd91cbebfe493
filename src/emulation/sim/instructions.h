// What kernel_operator.h turns a kernel's calls into. Each acts on the core that is running on this
// thread, and throws a Violation for whatever the hardware forbids or leaves undefined. C++17.
#pragma once

#include <cstdint>

namespace logaddexp::sim {

enum class Pipe { S, V, MTE2, MTE3 };
enum class Position { VECIN, VECOUT, VECCALC };
enum class Comparison { LT, GT, EQ, LE, GE, NE };
enum class Type { int16, uint16, uint32, int32, half, bfloat16, float32 };
enum class Rounding { CAST_NONE, CAST_RINT, CAST_FLOOR };

// clang-format off
enum class Op {
  Add, Sub, Mul, Div, Max, Min, Compare, Select, And, MulAddDst, Axpy,  // these read two tensors
  Adds, Muls, Maxs, Mins, Abs, Exp, Ln,
  Cast, Duplicate, Copy, Brcb, Gather, GatherMask,
  DataCopyPad, GetValue, SetValue,
};
// clang-format on

const char* name_of(Op op);
const char* name_of(Pipe pipe);

constexpr uint32_t size_of(Type type) {
  return type == Type::uint32 || type == Type::int32 || type == Type::float32 ? 4 : 2;
}

// A LocalTensor.
struct Local {
  int buffer = -1;
  uint64_t lease = 0;   // which AllocTensor it came from
  uint64_t offset = 0;  // in bytes, from the start of the buffer
};

// Buffers and queues. Both are numbered from 0; -1 is one that InitBuffer has not seen.
void create_pipe();
void destroy_pipe() noexcept;
int init_buffer(int previous, uint32_t bytes);
Local get_buffer(int buffer);
int init_queue(int previous, Position position, int depth, int count, uint32_t bytes);
Local alloc_tensor(int queue);
void enqueue(int queue, const Local& tensor);
Local dequeue(int queue);
void free_tensor(int queue, const Local& tensor);

// Ordering.
void pipe_barrier(Pipe pipe);
int fetch_event_id(Pipe from, Pipe to);
void set_flag(Pipe from, Pipe to, int id);
void wait_flag(Pipe from, Pipe to, int id);

int64_t block_index();
int64_t block_count();

// Arithmetic on floats. Sources that `op` does not take are null.
void compute(Op op, const Local& to, const Local* a, const Local* b, float scalar, int64_t count);
void cast(const Local& to, Type to_type, const Local& from, Type from_type, Rounding rounding,
          int64_t count);

void maxs(const Local& to, const Local& from, int16_t scalar, int64_t count);

// Masks have a bit for each element. `scalar` stands in for a null `b`. gather_mask() returns how
// many it kept.
void compare(const Local& mask, const Local& a, const Local* b, float scalar, Type type,
             Comparison comparison, int64_t count);
void select(const Local& to, const Local& mask, const Local& if_set, const Local& if_clear,
            int64_t count);
void bitwise_and(const Local& to, const Local& a, const Local& b, int64_t words);
struct GatherMaskShape {
  bool is_counter_mode;
  uint32_t count;
  uint32_t block_stride;
  uint32_t repeats;
};
uint64_t gather_mask(const Local& to, const Local& from, const Local& mask, uint32_t element_bytes,
                     const GatherMaskShape& shape);

// Moves of elements, 32-bit unless a size is given, within the unified buffer. Strides count
// 32-byte blocks.
struct Strides {
  uint32_t block;
  uint32_t repeat;
};
void copy(const Local& to, Strides to_strides, const Local& from, Strides from_strides,
          uint64_t mask, uint32_t repeats);
void brcb(const Local& to, Strides to_strides, const Local& from, uint32_t element_bytes,
          uint32_t repeats);
void gather(const Local& to, const Local& from, const Local& offsets, uint32_t base, int64_t count);

// DataCopyPad.
struct Transfer {
  uint32_t element_bytes;
  uint32_t rows;
  uint32_t row_bytes;
  uint32_t global_gap;  // bytes
  uint32_t local_gap;   // blocks
};
struct Padding {
  bool has_value;
  uint32_t left;  // elements
  uint32_t right;
  const void* value;
};
void load(const Local& to, const void* from, const Transfer& transfer, const Padding& padding);
void store(void* to, const Local& from, const Transfer& transfer);

// The scalar unit's accesses.
void get_value(void* value, const void* global, uint32_t bytes);
void get_value(void* value, const Local& from, uint32_t bytes);
void set_value(const Local& to, const void* value, uint32_t bytes);

}  // namespace logaddexp::sim
