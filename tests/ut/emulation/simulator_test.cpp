// The simulator's checks. Each has a small wrong kernel that proves it fires.

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <vector>

#include "emulation/sim/cost_model.h"
#include "emulation/sim/launch.h"
#include "kernel_operator.h"

namespace AscendC {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr int kCount = 64;
constexpr uint32_t kBytes = kCount * sizeof(float);
constexpr auto kNone = RoundMode::CAST_NONE;
constexpr auto kTensors = SELMODE::VSEL_TENSOR_TENSOR_MODE;
constexpr auto kRint = RoundMode::CAST_RINT;

void barrier() { PipeBarrier<PIPE_V>(); }

template <HardEvent kEvent>
void synchronise() {
  SetFlag<kEvent>(0);
  WaitFlag<kEvent>(0);
}

// What the kernels below work with: `a` holds ones, `b` and `wide` are undefined.
struct Bench {
  Bench(float* input, float* output) : in{input}, out{output} {
    pipe.InitBuffer(loads, 1, kBytes);
    pipe.InitBuffer(stores, 2, kBytes);
    a = allocate(kBytes);
    b = allocate(kBytes);
    wide = allocate(256 * kBytes);
    Duplicate(a, 1.0F, kCount);
    barrier();
    Abs(wide, a, kCount);  // so that `a` has been read
    barrier();
    Abs(wide[kCount], wide, kCount);
    barrier();
  }

  FloatTensor allocate(uint32_t bytes) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.Get<float>();
  }

  void load(const FloatTensor& to, uint32_t bytes = kBytes) const {
    DataCopyPad(to, in, {1, bytes}, {});
  }

  // Of `a`, after the flag that it needs.
  void store(uint32_t first = 0, uint32_t bytes = kBytes) const {
    synchronise<HardEvent::V_MTE3>();
    DataCopyPad(out[first], a, {1, bytes});
  }

  // In `b`.
  LocalTensor<uint8_t> mask() const { return b.ReinterpretCast<uint8_t>(); }
  void mark(CMPMODE mode) const {
    Compare(mask(), a, a, mode, kCount);
    barrier();
  }

  // Of `a`.
  uint64_t pack(const FloatTensor& to, uint32_t count,
                const GatherMaskParams& params = {1, 1}) const {
    uint64_t kept = 0;
    GatherMask(to, a, b.ReinterpretCast<uint32_t>(), true, count, params, kept);
    return kept;
  }

  TPipe pipe;
  GlobalTensor<float> in;
  GlobalTensor<float> out;
  TQue<TPosition::VECIN, 1> loads;
  TQue<TPosition::VECOUT, 1> stores;
  FloatTensor a;
  FloatTensor b;
  FloatTensor wide;
};

struct WrongKernel {
  const char* name;
  const char* message;
  std::function<void(Bench&)> body;
  uint32_t cores = 1;
  bool in_place = false;
};

void PrintTo(const WrongKernel& kernel, std::ostream* stream) { *stream << kernel.name; }

std::vector<float> launch(const std::function<void(Bench&)>& body, uint32_t cores = 1,
                          bool in_place = false, const sim::Inaccuracy& inaccuracy = {}) {
  std::vector<float> output(kCount, 3);
  std::vector<float> separate(kCount, 3);
  float* const input = in_place ? output.data() : separate.data();
  const auto kernel = [&] {
    Bench bench(input, output.data());
    body(bench);
  };
  sim::run({kernel, cores, {{input, kBytes}}, {{output.data(), kBytes}}, inaccuracy});
  return output;
}

// clang-format off
const WrongKernel kWrongKernels[] = {
  // Operands and extents
  {"Misaligned", "Abs: an operand at byte 772 is not aligned", [](Bench& k) { Abs(k.b, k.a[1], 8); }},
  {"ReadPastTheEnd", "Abs: reaches byte 260 of a tensor of 256", [](Bench& k) { Abs(k.wide[512], k.a, 65); }},
  {"WritePastTheEnd", "Duplicate: reaches byte 260", [](Bench& k) { Duplicate(k.b, 0.0F, 65); }},
  {"NegativeCount", "Abs: the count is -1", [](Bench& k) { Abs(k.b, k.a, -1); }},
  {"Unallocated", "Abs: the tensor is not allocated", [](Bench& k) { Abs(k.b, FloatTensor{}, 8); }},
  {"Undefined", "Exp: reads undefined bytes", [](Bench& k) { Exp(k.a, k.b, 8); }},
  {"UndefinedPadding", "Abs: reads undefined bytes", [](Bench& k) {
    k.load(k.b, 4); synchronise<HardEvent::MTE2_V>(); Abs(k.a, k.b, 2); }},
  {"UnreadResult", "Abs: overwrites a result of Exp that nothing has read", [](Bench& k) {
    Exp(k.b, k.a, 8); barrier(); Abs(k.b, k.a, 8); }},
  {"IllegalRounding", "Cast: this pair of types", [](Bench& k) { Cast(k.b.ReinterpretCast<bfloat16_t>(), k.a, kNone, 8); }},
  {"IllegalPair", "Cast: this pair of types", [](Bench& k) {
    Cast(k.b.ReinterpretCast<half>(), k.a.ReinterpretCast<bfloat16_t>(), kNone, 8); }},

  // Masks, repeats and strides
  {"MaskTooWide", "Copy: the mask is 65", [](Bench& k) { Copy(k.b, k.a, 65, 1, {1, 1, 8, 8}); }},
  {"RepeatsWrap", "256 wraps in 8 unsigned bits", [](Bench& k) { Copy(k.wide, k.a, 64, 256, {1, 1, 8, 0}); }},
  {"GapWraps", "wraps in 32 unsigned bits", [](Bench& k) { DataCopyPad(k.b, k.in, {2, 4, int64_t{1} << 32}, {}); }},
  {"RepeatStrideTooLarge", "Copy: a repeat stride", [](Bench& k) { Copy(k.b, k.a, 8, 1, {1, 1, 4096, 0}); }},
  {"RepeatsPastTheEnd", "Copy: reaches byte 288", [](Bench& k) { Copy(k.b, k.a, 64, 2, {1, 1, 8, 0}); }},
  {"ZeroDestinationStride", "Copy: the destination's block stride is 0", [](Bench& k) { Copy(k.b, k.a, 64, 1, {}); }},
  {"BlockWrittenTwice", "Brcb: writes one block twice", [](Bench& k) { Brcb(k.b, k.a, 2, {1, 0}); }},
  {"BrcbSourceTooShort", "Brcb: reaches byte 288", [](Bench& k) { Brcb(k.wide[512], k.a, 9, {}); }},
  {"GatherPastTheEnd", "Gather: reaches byte", [](Bench& k) { Gather(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), 0, 8); }},
  {"GatherMisaligned", "Gather: offset", [](Bench& k) { Gather(k.b, k.a, k.a.ReinterpretCast<uint32_t>(), 2, 8); }},
  {"GatherFromAShortTensor", "Gather: the vendor's CPU-debug mode", [](Bench& k) {
    Gather(k.wide[512], k.a, k.wide.ReinterpretCast<uint32_t>(), 0, 65); }},
  {"JunkBlockOfBrcb", "Abs: reads undefined bytes", [](Bench& k) {
    Abs(k.b, k.a, 7); barrier(); Brcb(k.wide[512], k.b, 1, {}); barrier(); Abs(k.a, k.wide[512], 57); }},
  {"GatherTooMany", "Gather: the count is 16384", [](Bench& k) { Gather(k.wide, k.a, k.a.ReinterpretCast<uint32_t>(), 0, 16384); }},

  // Comparing and packing
  {"CompareDropsItsTail", "Compare: the count is 63", [](Bench& k) { Compare(k.mask(), k.a, k.a, CMPMODE::EQ, 63); }},
  {"CompareHalvesDropsItsTail", "Compare: the count is 64", [](Bench& k) {
    const auto halves = k.a.ReinterpretCast<half>(); Compare(k.mask(), halves, halves, CMPMODE::EQ, 64); }},
  {"CompareScalarDropsItsTail", "Compare: the count is 8", [](Bench& k) { CompareScalar(k.mask(), k.a, 1.0F, CMPMODE::EQ, 8); }},
  {"MaskOverItsSource", "Compare: a source overlaps", [](Bench& k) { Compare(k.a.ReinterpretCast<uint8_t>(), k.a, k.a, CMPMODE::EQ, 64); }},
  {"MaskMisaligned", "Compare: an operand at byte", [](Bench& k) { Compare(k.mask()[8], k.a, k.a, CMPMODE::EQ, 64); }},
  {"MaskTooShort", "Compare: reaches byte 264", [](Bench& k) { Compare(k.mask(), k.wide, k.wide, CMPMODE::EQ, int64_t{33} * 64); }},
  {"PackNothing", "GatherMask: the mask is 0", [](Bench& k) { k.pack(k.wide[512], 0); }},
  {"PackWithoutRepeats", "GatherMask: only one dense repeat", [](Bench& k) { k.pack(k.wide[512], 8, {}); }},
  {"PackByUndefinedMask", "GatherMask: reads undefined bytes", [](Bench& k) { k.pack(k.wide[512], 8); }},
  {"PackInPlace", "GatherMask: a source overlaps", [](Bench& k) { k.mark(CMPMODE::EQ); k.pack(k.a, 8); }},
  {"PackWithoutRoomForAll", "GatherMask: reaches byte 256", [](Bench& k) { k.mark(CMPMODE::NE); k.pack(k.wide[256 * kCount - 8], 64); }},
  {"ReadPastWhatWasPacked", "Abs: reads undefined bytes", [](Bench& k) {
    k.mark(CMPMODE::NE); k.pack(k.wide, 8); barrier(); Abs(k.a, k.wide, 1); }},
  {"CountIsNoFlag", "GetValue: reads bytes that GatherMask may still be writing; missing flag V_S", [](Bench& k) {
    k.mark(CMPMODE::EQ); k.pack(k.wide[512], 8); k.wide.GetValue(512); }},
  {"KeptInSelectsScratch", "Abs: reads undefined bytes", [](Bench& k) {
    const FloatTensor top = k.allocate(120 * 1024)[120 * 256 - 8]; Duplicate(top, 1.0F, 8); k.mark(CMPMODE::EQ);
    Select(k.a, k.mask(), k.a, k.a, kTensors, 8); barrier(); Abs(top, top, 8); }},
  {"SelectByUndefinedMask", "Select: reads undefined bytes", [](Bench& k) { Select(k.a, k.mask(), k.a, k.a, kTensors, 8); }},
  {"SelectIsNoBarrier", "Select: reads bytes that Compare may still be writing", [](Bench& k) {
    Compare(k.mask(), k.a, k.a, CMPMODE::EQ, kCount); Select(k.wide[512], k.mask(), k.a, k.a, kTensors, 8); }},
  {"AndPartlyOverlaps", "And: a source partly overlaps", [](Bench& k) {
    const auto words = k.a.ReinterpretCast<uint16_t>(); And(words[16], words, words[16], 32); }},
  {"ProductAddedToUndefined", "MulAddDst: reads undefined bytes", [](Bench& k) { MulAddDst(k.b, k.a, k.a, 8); }},
  {"IntegersPartlyOverlap", "Maxs: a source partly overlaps", [](Bench& k) {
    const auto words = k.a.ReinterpretCast<int16_t>(); Maxs(words[16], words, int16_t{0}, 32); }},
  {"IntegersWidenWithRounding", "Cast: this pair of types", [](Bench& k) { Cast(k.b, k.a.ReinterpretCast<int16_t>(), kRint, 8); }},
  {"ScalarReadsUndefined", "GetValue: reads undefined bytes", [](Bench& k) { k.b.GetValue(0); }},

  // Overlap
  {"PartialOverlap", "Abs: a source partly overlaps", [](Bench& k) { Abs(k.a[8], k.a, 16); }},
  {"NarrowingInPlace", "Cast: a source overlaps", [](Bench& k) { Cast(k.a.ReinterpretCast<half>(), k.a, kRint, 16); }},
  {"BrcbInPlace", "Brcb: a source overlaps", [](Bench& k) { Brcb(k.a, k.a, 1, {}); }},
  {"GatherIntoItsSource", "Gather: the destination overlaps", [](Bench& k) { Gather(k.wide[512], k.wide, k.a.ReinterpretCast<uint32_t>(), 0, 8); }},
  {"RepeatReadsEarlierRepeat", "Copy: a source overlaps", [](Bench& k) { Copy(k.a[8], k.a, 8, 2, {1, 1, 1, 1}); }},

  // Copies
  {"TooManyRows", "blockCount is 4096", [](Bench& k) { DataCopyPad(k.wide, k.in, {4096, 4}, {}); }},
  {"PartOfAnElement", "blockLen is 6", [](Bench& k) { k.load(k.b, 6); }},
  {"PaddingTooLong", "a padding is above 32 bytes", [](Bench& k) { DataCopyPad(k.b, k.in, {1, 4}, {true, 0, 9}); }},
  {"PaddedRowsPastTheEnd", "DataCopyPad: reaches byte 288", [](Bench& k) { DataCopyPad(k.b, k.in, {9, 4}, {}); }},
  {"MisalignedGlobal", "not aligned to its element", [](Bench& k) { DataCopyPad(k.b, k.in, {2, 4, 1}, {}); }},

  // Global memory
  {"LoadPastTheInput", "DataCopyPad: reads global memory outside", [](Bench& k) { k.load(k.wide[512], kBytes + 4); }},
  {"ScalarPastTheInput", "GetValue: reads global memory outside", [](Bench& k) { k.in.GetValue(kCount); }},
  {"StorePastTheOutput", "writes global memory outside the output", [](Bench& k) { k.store(1); }},
  {"OutputIncomplete", "4 bytes of the output are never written", [](Bench& k) { k.store(0, kBytes - 4); }},
  {"StoreOvertakesStore", "missing PipeBarrier<PIPE_MTE3>", [](Bench& k) { k.store(); k.store(63, 4); }},
  {"CoresOverlap", "on core 1, DataCopyPad: writes output that core 0", [](Bench& k) { k.store(); }, 2},
  {"ReadsWhatAnotherCoreWrites", "reads an input that core 0 overwrites", [](Bench& k) {
    GetBlockIdx() == 0 ? k.store() : k.load(k.b); }, 2, true},
  {"WritesWhatAnotherCoreReads", "overwrites an input that another core reads", [](Bench& k) {
    GetBlockIdx() == 0 ? k.load(k.b) : k.store(); }, 2, true},
  {"StoreOvertakesLoad", "missing flag MTE2_MTE3", [](Bench& k) { k.load(k.b); k.store(); }, 1, true},

  // Allocation
  {"EmptyBuffer", "InitBuffer: the size is 0", [](Bench& k) { k.allocate(0); }},
  {"OutOfBuffer", "exceed the unified buffer", [](Bench& k) { k.allocate(128 * 1024); }},
  {"TooManyBuffers", "more than 64 buffers", [](Bench& k) { for (int i = 0; i < 64; ++i) k.allocate(32); }},
  {"TooManyQueueBuffers", "a position takes 1 to 8", [](Bench& k) {
    TQue<TPosition::VECIN, 1> queue; k.pipe.InitBuffer(queue, 8, 32); }},
  {"InitialisedTwice", "already initialised", [](Bench& k) { k.pipe.InitBuffer(k.loads, 1, 32); }},
  {"SecondPipe", "TPipe: only one", [](Bench&) { const TPipe second; }},
  {"BufferNotInitialised", "Get: the TBuf has had no InitBuffer", [](Bench&) { TBuf<TPosition::VECCALC>().Get<float>(); }},
  {"QueueNotInitialised", "the TQue has had no InitBuffer", [](Bench&) { TQue<TPosition::VECIN, 1>().AllocTensor<float>(); }},

  // Queues
  {"NoneFree", "AllocTensor: no buffer is free", [](Bench& k) { k.loads.AllocTensor<float>(); k.loads.AllocTensor<float>(); }},
  {"QueueFull", "EnQue: the queue is full", [](Bench& k) {
    for (int i = 0; i < 2; ++i) k.stores.EnQue(k.stores.AllocTensor<float>()); }},
  {"QueueEmpty", "DeQue: the queue is empty", [](Bench& k) { k.loads.DeQue<float>(); }},
  {"WrongQueue", "EnQue: the tensor is not a buffer of this queue", [](Bench& k) { k.stores.EnQue(k.loads.AllocTensor<float>()); }},
  {"UsedWhileQueued", "between EnQue and DeQue", [](Bench& k) {
    const auto tensor = k.stores.AllocTensor<float>(); k.stores.EnQue(tensor); Abs(tensor, k.a, 8); }},
  {"UsedAfterFree", "Abs: the tensor has been freed", [](Bench& k) {
    auto tensor = k.loads.AllocTensor<float>(); k.loads.FreeTensor(tensor); k.loads.AllocTensor<float>(); Abs(tensor, k.a, 8); }},
  {"FreedTwice", "FreeTensor: the tensor has been freed", [](Bench& k) {
    auto tensor = k.loads.AllocTensor<float>(); k.loads.FreeTensor(tensor); k.loads.FreeTensor(tensor); }},
  {"StaleContents", "Abs: reads undefined bytes", [](Bench& k) {
    auto tensor = k.loads.AllocTensor<float>(); Abs(tensor, k.a, 8); barrier(); k.loads.FreeTensor(tensor);
    Abs(k.b, k.loads.AllocTensor<float>(), 8); }},
  {"Leak", "the tensor is never freed", [](Bench& k) { k.loads.AllocTensor<float>(); }},

  // Hazards
  {"ReadAfterWrite", "Abs: reads bytes that Exp may still be writing; missing PipeBarrier<PIPE_V>", [](Bench& k) {
    Exp(k.b, k.a, 8); Abs(k.b, k.b, 8); }},
  {"WriteAfterRead", "Duplicate: writes bytes that Exp may still be reading", [](Bench& k) {
    Exp(k.b, k.a, 8); Duplicate(k.a, 0.0F, 8); }},
  {"LoadAfterLoad", "missing PipeBarrier<PIPE_MTE2>", [](Bench& k) { k.load(k.b); k.load(k.b); }},
  {"ComputeBeforeLoad", "missing flag MTE2_V", [](Bench& k) { k.load(k.b); barrier(); Abs(k.a, k.b, 8); }},
  {"LoadBeforeCompute", "missing flag V_MTE2", [](Bench& k) { k.load(k.a); }},
  {"StoreBeforeCompute", "missing flag V_MTE3", [](Bench& k) { DataCopyPad(k.out, k.a, {1, kBytes}); }},
  {"ComputeBeforeStore", "missing flag MTE3_V", [](Bench& k) { k.store(); Duplicate(k.a, 0.0F, 8); }},
  {"ScalarBeforeCompute", "missing flag V_S", [](Bench& k) { k.a.SetValue(0, 2); }},
  {"ComputeBeforeScalar", "missing flag S_V", [](Bench& k) { k.b.SetValue(0, 2); Abs(k.a, k.b, 1); }},
  {"FlagSetTooEarly", "missing flag MTE2_V", [](Bench& k) {
    SetFlag<HardEvent::MTE2_V>(0); k.load(k.b); WaitFlag<HardEvent::MTE2_V>(0); Abs(k.a, k.b, 8); }},

  // Flags
  {"WaitWithoutSet", "WaitFlag: flag V_S 0 has not been set", [](Bench&) { WaitFlag<HardEvent::V_S>(0); }},
  {"SetTwice", "SetFlag: flag V_S 0 is already up", [](Bench&) { SetFlag<HardEvent::V_S>(0); SetFlag<HardEvent::V_S>(0); }},
  {"SetWithoutWait", "flag V_S is never waited for", [](Bench&) { SetFlag<HardEvent::V_S>(0); }},
  {"ReservedId", "event ID 7 is reserved", [](Bench&) { SetFlag<HardEvent::V_S>(7); }},
  {"IdOutOfRange", "event ID 8 is out of range", [](Bench&) { SetFlag<HardEvent::V_S>(8); }},
  {"OutOfIds", "all 8 IDs of MTE2_V are in use", [](Bench& k) {
    TQue<TPosition::VECIN, 7> queue; k.pipe.InitBuffer(queue, 7, 32);
    for (int i = 0; i < 7; ++i) queue.EnQue(queue.AllocTensor<float>());
    k.loads.EnQue(k.loads.AllocTensor<float>()); k.pipe.FetchEventID(HardEvent::MTE2_V); }},
  {"ScalarBarrier", "PIPE_S is not allowed", [](Bench&) { PipeBarrier<PIPE_S>(); }},
};
// clang-format on

class SimulatorRefuses : public testing::TestWithParam<WrongKernel> {};

TEST_P(SimulatorRefuses, Kernel) {
  const WrongKernel& kernel = GetParam();
  EXPECT_THAT([&] { launch(kernel.body, kernel.cores, kernel.in_place); },
              ThrowsMessage<sim::Violation>(HasSubstr(kernel.message)));
}

INSTANTIATE_TEST_SUITE_P(Wrong, SimulatorRefuses, testing::ValuesIn(kWrongKernels),
                         testing::PrintToStringParamName());

TEST(Simulator, AcceptsARightKernelAndInjectsErrors) {
  const auto result = [](void (*op)(const FloatTensor&), const sim::Inaccuracy& inaccuracy) {
    const auto body = [&](Bench& k) {
      op(k.a);
      k.store();
    };
    return launch(body, 1, false, inaccuracy)[0];
  };
  const auto exp = [](const FloatTensor& a) { Exp(a, a, kCount); };
  const auto ln = [](const FloatTensor& a) { Ln(a, a, kCount); };
  const auto div = [](const FloatTensor& a) { Div(a, a, a, kCount); };
  // e is 0.35 ULP above its nearest float.
  constexpr float kE = 0x1.5bf0a8p1F;
  EXPECT_EQ(result(exp, {}), kE);
  EXPECT_EQ(result(exp, {.exp_ulps = 2}), kE + 2 * 0x1p-22F);
  EXPECT_EQ(result(exp, {.exp_ulps = -2}), kE - 0x1p-22F);
  EXPECT_EQ(result(div, {.div_ulps = 2}), 1 + 0x1p-22F);
  EXPECT_EQ(result(ln, {}), 0);
  EXPECT_EQ(result(ln, {.ln_absolute = -0x1p-23}), -0x1p-23F);
}

TEST(Simulator, ComparisonsWithNanAreFalseAndWithUndefinedLanesTrue) {
  launch([](Bench& k) {
    k.store();
    const FloatTensor values = k.wide[512];
    Duplicate(values, NAN, 8);
    Duplicate(values[8], 2.0F, 16);
    barrier();
    Compare(k.mask(), values, k.a, CMPMODE::NE, kCount);
    barrier();
    EXPECT_EQ(k.pack(k.wide[1024], 24), 16U);
    EXPECT_EQ(k.pack(k.wide[2048], 29), 21U);
  });
}

// The vendor measured 88 and 154 cycles for an Add of 64 repeats, by where the sources lie.
TEST(CostModel, MatchesThePublishedCyclesOfAdd) {
  constexpr uint32_t kFloats = 64 * 64;
  const auto cycles = [](uint32_t spacing) {
    const auto seconds = [&](int calls) {
      const auto kernel = [&] {
        TPipe pipe;
        TBuf<TPosition::VECCALC> buffer;
        pipe.InitBuffer(buffer, 100 * 1024);
        const FloatTensor a = buffer.Get<float>();
        const FloatTensor b = a[(65536 + spacing) / sizeof(float)];
        Duplicate(a, 0.0F, kFloats);
        Duplicate(b, 0.0F, kFloats);
        for (int i = 0; i < calls; ++i) {
          barrier();
          Add(a, a, b, kFloats);
        }
      };
      return estimate(sim::run({kernel, 1, {}, {}})).seconds;
    };
    return (seconds(101) - seconds(1)) / 100 * sim::Assumptions().cycles_per_second;
  };
  EXPECT_NEAR(cycles(256), 88, 4);
  EXPECT_NEAR(cycles(0), 154, 5);
}

TEST(CostModel, TheScalarUnitWaitsForACountAndPaysForItsAccesses) {
  const auto cycles = [](uint32_t accesses, bool waits) {
    const auto kernel = [&] {
      Bench k(nullptr, nullptr);
      k.mark(CMPMODE::EQ);
      Duplicate(k.wide[512], 0.0F, int64_t{200} * kCount);
      if (waits) k.pack(k.wide[256], 8);
      for (uint32_t i = 0; i < accesses; ++i) k.wide.SetValue(240 * kCount + i, 0);
    };
    return estimate(sim::run({kernel, 1, {}, {}})).seconds * sim::Assumptions().cycles_per_second;
  };
  EXPECT_NEAR(cycles(300, false) - cycles(150, false), 1700, 1);
  EXPECT_GT(cycles(150, true) - cycles(150, false), 200);
}

TEST(CostModel, PipesOverlapUnlessAFlagOrdersThem) {
  using Kind = sim::Event::Kind;
  const sim::Event load{Kind::instruction, sim::Pipe::MTE2, sim::Op::DataCopyPad, 6'800'000};
  const sim::Event exp{Kind::instruction, sim::Pipe::V, sim::Op::Exp, 45'000};
  const sim::Estimate free = sim::estimate({{load, exp}});
  const sim::Estimate ordered = sim::estimate(
      {{load, {Kind::set_flag, sim::Pipe::MTE2}, {Kind::wait_flag, sim::Pipe::V, {}, 1}, exp}});
  EXPECT_NEAR(free.seconds, 102e-6, 1e-6);
  EXPECT_NEAR(ordered.seconds, 152e-6, 1e-6);
  EXPECT_STREQ(free.limit(), "MTE");
}

}  // namespace
}  // namespace AscendC
