// The part of Ascend C that our kernels use, on the simulator. What is not here does not compile:
// other element types, scalar casts of the 16-bit types, and scalar stores to global memory, whose
// cache is not coherent between cores.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "emulation/sim/instructions.h"
#include "emulation/sim/violation.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): CANN's spellings
#define __aicore__
#define __global__
#define __gm__
#define GM_ADDR uint8_t*
#define KERNEL_TASK_TYPE_DEFAULT(type) static_assert(type == KERNEL_TYPE_AIV_ONLY)
#define REGISTER_TILING_DEFAULT(Type) static_assert(std::is_trivial_v<Type>)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) \
  Type name;                                             \
  std::memcpy(&name, address, sizeof name)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)

enum KernelType { KERNEL_TYPE_AIV_ONLY };
enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3 };

struct half {
  uint16_t bits;
};
struct bfloat16_t {
  uint16_t bits;
};

namespace AscendC {

namespace sim = logaddexp::sim;

using TPosition = sim::Position;
using RoundMode = sim::Rounding;
using CMPMODE = sim::Comparison;

namespace detail {

constexpr sim::Type type_of(int16_t) { return sim::Type::int16; }
constexpr sim::Type type_of(uint16_t) { return sim::Type::uint16; }
constexpr sim::Type type_of(uint32_t) { return sim::Type::uint32; }
constexpr sim::Type type_of(int32_t) { return sim::Type::int32; }
constexpr sim::Type type_of(half) { return sim::Type::half; }
constexpr sim::Type type_of(bfloat16_t) { return sim::Type::bfloat16; }
constexpr sim::Type type_of(float) { return sim::Type::float32; }

// A narrow parameter. On the device a value that does not fit wraps silently.
template <class Int>
class Field {
 public:
  template <class Wide, class = std::enable_if_t<std::is_integral_v<Wide>>>
  Field(Wide value) : value_(static_cast<Int>(value)) {
    if (static_cast<uint64_t>(value) > std::numeric_limits<Int>::max()) {
      sim::violate("a parameter", +value, " wraps in ", 8 * sizeof(Int), " unsigned bits");
    }
  }
  operator uint32_t() const { return value_; }

 private:
  Int value_;
};

using U8 = Field<uint8_t>;
using U16 = Field<uint16_t>;
using U32 = Field<uint32_t>;

constexpr int event(pipe_t from, pipe_t to) { return 4 * from + to; }

}  // namespace detail

// Tensors

template <class T>
struct LocalTensor {
  LocalTensor operator[](detail::U32 index) const {
    return {{local.buffer, local.lease, local.offset + uint64_t{index} * sizeof(T)}};
  }
  template <class U>
  LocalTensor<U> ReinterpretCast() const {
    return {local};
  }
  T GetValue(detail::U32 index) const {
    T value;
    sim::get_value(&value, (*this)[index].local, sizeof value);
    return value;
  }
  void SetValue(detail::U32 index, T value) const {
    sim::set_value((*this)[index].local, &value, sizeof value);
  }

  sim::Local local;
};

template <class T>
struct GlobalTensor {
  void SetGlobalBuffer(T* first) { address = first; }
  GlobalTensor operator[](uint64_t index) const { return {address + index}; }
  T GetValue(uint64_t index) const {
    T value;
    sim::get_value(&value, address + index, sizeof value);
    return value;
  }

  T* address = nullptr;
};

// Buffers

template <TPosition kPosition>
struct TBuf {
  static_assert(kPosition == TPosition::VECCALC);
  template <class T>
  LocalTensor<T> Get() {
    return {sim::get_buffer(id)};
  }

  int id = -1;
};

template <TPosition kPosition, int32_t kDepth>
struct TQue {
  static_assert(kPosition != TPosition::VECCALC);
  template <class T>
  LocalTensor<T> AllocTensor() {
    return {sim::alloc_tensor(id)};
  }
  template <class T>
  void EnQue(const LocalTensor<T>& tensor) {
    sim::enqueue(id, tensor.local);
  }
  template <class T>
  LocalTensor<T> DeQue() {
    return {sim::dequeue(id)};
  }
  template <class T>
  void FreeTensor(LocalTensor<T>& tensor) {
    sim::free_tensor(id, tensor.local);
  }

  int id = -1;
};

enum class HardEvent {
  S_V = detail::event(PIPE_S, PIPE_V),
  V_S = detail::event(PIPE_V, PIPE_S),
  MTE2_V = detail::event(PIPE_MTE2, PIPE_V),
  V_MTE2 = detail::event(PIPE_V, PIPE_MTE2),
  V_MTE3 = detail::event(PIPE_V, PIPE_MTE3),
  MTE3_V = detail::event(PIPE_MTE3, PIPE_V),
};

namespace detail {
constexpr sim::Pipe source(HardEvent event) { return sim::Pipe{static_cast<int>(event) / 4}; }
constexpr sim::Pipe destination(HardEvent event) { return sim::Pipe{static_cast<int>(event) % 4}; }
}  // namespace detail

struct TPipe {
  TPipe() {
    sim::create_pipe();
    alive = this;
  }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { sim::destroy_pipe(); }

  template <TPosition kPosition>
  void InitBuffer(TBuf<kPosition>& buffer, detail::U32 bytes) {
    buffer.id = sim::init_buffer(buffer.id, bytes);
  }
  template <TPosition kPosition, int32_t kDepth>
  void InitBuffer(TQue<kPosition, kDepth>& queue, detail::U8 count, detail::U32 bytes) {
    queue.id = sim::init_queue(queue.id, kPosition, kDepth, static_cast<int>(count), bytes);
  }
  int32_t FetchEventID(HardEvent event) const {
    return sim::fetch_event_id(detail::source(event), detail::destination(event));
  }

  static inline thread_local TPipe* alive = nullptr;
};

// Ordering

template <pipe_t kPipe>
void PipeBarrier() {
  sim::pipe_barrier(sim::Pipe{kPipe});
}
template <HardEvent kEvent>
void SetFlag(int32_t id) {
  sim::set_flag(detail::source(kEvent), detail::destination(kEvent), id);
}
template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  sim::wait_flag(detail::source(kEvent), detail::destination(kEvent), id);
}

inline int64_t GetBlockIdx() { return sim::block_index(); }
inline int64_t GetBlockNum() { return sim::block_count(); }

// Copies to and from global memory

struct DataCopyExtParams {
  detail::U16 blockCount = 0;
  detail::U32 blockLen = 0;
  detail::U32 srcStride = 0;
  detail::U32 dstStride = 0;
  detail::U32 rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  bool isPad = false;
  detail::U8 leftPadding = 0;
  detail::U8 rightPadding = 0;
  T paddingValue{};
};

template <class T>
void DataCopyPad(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyExtParams& p,
                 const DataCopyPadExtParams<T>& pad) {
  sim::load(to.local, from.address, {sizeof(T), p.blockCount, p.blockLen, p.srcStride, p.dstStride},
            {pad.isPad, pad.leftPadding, pad.rightPadding, &pad.paddingValue});
}

template <class T>
void DataCopyPad(const GlobalTensor<T>& to, const LocalTensor<T>& from,
                 const DataCopyExtParams& p) {
  sim::store(to.address, from.local,
             {sizeof(T), p.blockCount, p.blockLen, p.dstStride, p.srcStride});
}

// Vector instructions

using FloatTensor = LocalTensor<float>;

// The scalar's type is deduced, as in CANN, where a double or an int does not compile.
#define LOGADDEXP_SIM_WITH_SCALAR(Name)                                                   \
  template <class T>                                                                      \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& a, T scalar, int64_t count) { \
    static_assert(std::is_same_v<T, float>);                                              \
    sim::compute(sim::Op::Name, to.local, &a.local, nullptr, scalar, count);              \
  }
#define LOGADDEXP_SIM_BINARY(Name)                                                    \
  inline void Name(const FloatTensor& to, const FloatTensor& a, const FloatTensor& b, \
                   int64_t count) {                                                   \
    sim::compute(sim::Op::Name, to.local, &a.local, &b.local, 0, count);              \
  }
#define LOGADDEXP_SIM_UNARY(Name)                                                \
  inline void Name(const FloatTensor& to, const FloatTensor& a, int64_t count) { \
    sim::compute(sim::Op::Name, to.local, &a.local, nullptr, 0, count);          \
  }

LOGADDEXP_SIM_BINARY(Add)
LOGADDEXP_SIM_BINARY(Sub)
LOGADDEXP_SIM_BINARY(Mul)
LOGADDEXP_SIM_BINARY(Div)
LOGADDEXP_SIM_BINARY(Max)
LOGADDEXP_SIM_BINARY(Min)
LOGADDEXP_SIM_BINARY(MulAddDst)
LOGADDEXP_SIM_WITH_SCALAR(Adds)
LOGADDEXP_SIM_WITH_SCALAR(Muls)
LOGADDEXP_SIM_WITH_SCALAR(Maxs)
LOGADDEXP_SIM_WITH_SCALAR(Mins)
LOGADDEXP_SIM_UNARY(Abs)
LOGADDEXP_SIM_UNARY(Exp)
LOGADDEXP_SIM_UNARY(Ln)

inline void Maxs(const LocalTensor<int16_t>& to, const LocalTensor<int16_t>& a, int16_t scalar,
                 int64_t count) {
  sim::maxs(to.local, a.local, scalar, count);
}

template <class T>
void Compare(const LocalTensor<uint8_t>& mask, const LocalTensor<T>& a, const LocalTensor<T>& b,
             CMPMODE mode, int64_t count) {
  static_assert(std::is_same_v<T, float> || std::is_same_v<T, half>);
  sim::compare(mask.local, a.local, &b.local, 0, detail::type_of(T{}), mode, count);
}

template <class T>
void CompareScalar(const LocalTensor<uint8_t>& mask, const LocalTensor<T>& a, T scalar,
                   CMPMODE mode, int64_t count) {
  static_assert(std::is_same_v<T, float>);
  sim::compare(mask.local, a.local, nullptr, scalar, sim::Type::float32, mode, count);
}

enum class SELMODE { VSEL_TENSOR_TENSOR_MODE };

inline void Select(const FloatTensor& to, const LocalTensor<uint8_t>& mask,
                   const FloatTensor& if_set, const FloatTensor& if_clear, SELMODE, int64_t count) {
  sim::select(to.local, mask.local, if_set.local, if_clear.local, count);
}

inline void And(const LocalTensor<uint16_t>& to, const LocalTensor<uint16_t>& a,
                const LocalTensor<uint16_t>& b, int64_t count) {
  sim::bitwise_and(to.local, a.local, b.local, count);
}

struct GatherMaskParams {
  detail::U8 src0BlockStride = 1;
  detail::U16 repeatTimes = 0;
};

// The mask's words are as wide as the elements.
template <class T, class Word>
void GatherMask(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<Word>& mask,
                bool is_counter_mode, detail::U32 count, const GatherMaskParams& p,
                uint64_t& kept) {
  static_assert(std::is_unsigned_v<Word> && sizeof(Word) == sizeof(T) && sizeof(T) >= 2);
  kept = sim::gather_mask(to.local, from.local, mask.local, sizeof(T),
                          {is_counter_mode, count, p.src0BlockStride, p.repeatTimes});
}

template <class T>
void Duplicate(const LocalTensor<T>& to, T scalar, int64_t count) {
  static_assert(std::is_same_v<T, float>);
  sim::compute(sim::Op::Duplicate, to.local, nullptr, nullptr, scalar, count);
}

template <class T>
void Axpy(const LocalTensor<T>& to, const LocalTensor<T>& a, T scalar, int64_t count) {
  static_assert(std::is_same_v<T, float>);
  sim::compute(sim::Op::Axpy, to.local, &a.local, &to.local, scalar, count);
}

template <class To, class From>
void Cast(const LocalTensor<To>& to, const LocalTensor<From>& from, RoundMode mode, int64_t count) {
  sim::cast(to.local, detail::type_of(To{}), from.local, detail::type_of(From{}), mode, count);
}

struct CopyRepeatParams {
  detail::U16 dstStride = 0;
  detail::U16 srcStride = 0;
  detail::U16 dstRepeatSize = 8;
  detail::U16 srcRepeatSize = 8;
};

inline void Copy(const FloatTensor& to, const FloatTensor& from, uint64_t mask, detail::U8 repeats,
                 const CopyRepeatParams& p) {
  sim::copy(to.local, {p.dstStride, p.dstRepeatSize}, from.local, {p.srcStride, p.srcRepeatSize},
            mask, repeats);
}

struct BrcbRepeatParams {
  detail::U16 dstBlkStride = 1;
  detail::U16 dstRepStride = 8;
};

template <class T>
void Brcb(const LocalTensor<T>& to, const LocalTensor<T>& from, detail::U8 repeats,
          const BrcbRepeatParams& p) {
  sim::brcb(to.local, {p.dstBlkStride, p.dstRepStride}, from.local, size_of(detail::type_of(T{})),
            repeats);
}

inline void Gather(const FloatTensor& to, const FloatTensor& from,
                   const LocalTensor<uint32_t>& offsets, detail::U32 base, int64_t count) {
  sim::gather(to.local, from.local, offsets.local, base, count);
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return AscendC::TPipe::alive; }
