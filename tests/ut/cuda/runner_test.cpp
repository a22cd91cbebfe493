// The runner itself, on small kernels in PTX: what it computes, what it counts, and that it reports
// each kind of wrong kernel. These need no nvcc.

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "ptx/errors.h"
#include "ptx/launch.h"

namespace logaddexp::ptx {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr uint32_t kThreads = 64;

struct Outcome {
  std::vector<Word> results = std::vector<Word>(kThreads);
  Counts counts;
};

// A thread has its index in %t, its address in the results in %mine, and in %odd and %second
// whether it is odd and in the second warp. What it leaves in %r is its result.
Outcome run(const std::string& body, const std::string& functions = "") {
  const std::string text = ".shared .align 8 .b8 tile[256]; .shared .align 8 .b8 next[8];" +
                           functions + R"(
    .entry sample(.param .u64 results) {
      .reg .b64 %t, %mine, %r, %a, %b;
      .reg .pred %odd, %second, %p;
      .local .align 8 .b8 depot[16];
      mov.u32 %t, %tid.x;
      mov.u64 %r, 0;
      ld.param.u64 %mine, [results];
      mad.wide.u32 %mine, %t, 8, %mine;
      and.b32 %a, %t, 1;
      setp.ne.u32 %odd, %a, 0;
      setp.ge.u32 %second, %t, 32;)" +
                           body + "st.global.u64 [%mine], %r; ret; }";
  Module module(text);
  Outcome outcome;
  alignas(kSectorBytes) Word memory[kThreads] = {};
  Word* first = memory;
  void* const arguments[] = {&first};
  const Range exposed[] = {{reinterpret_cast<Word>(first), sizeof memory, true}};
  outcome.counts = launch(module, "sample", {{}, {kThreads}}, arguments, exposed);
  outcome.results.assign(memory, memory + kThreads);
  return outcome;
}

void expect_results(const std::string& body, Word (*expected)(Word thread),
                    const std::string& functions = "") {
  const Outcome outcome = run(body + "cvt.u64.u32 %r, %r;", functions);
  for (Word t = 0; t < kThreads; ++t) ASSERT_EQ(outcome.results[t], expected(t)) << t << body;
}

TEST(Runner, ReportsWrongKernels) {
  const char* const kWrong[][2] = {
      {"ld.global.u32 %r, [%mine+2];", "misaligned read of 4 bytes of global"},
      {"st.global.v2.u64 [%mine], {%r, %r};", "misaligned write of 16 bytes of global"},
      {"ld.shared.u32 %r, [tile+2];", "misaligned read of 4 bytes of shared"},
      {"st.local.u64 [depot+4], %r;", "misaligned write of 8 bytes of local"},
      {"ld.param.u32 %r, [results+2];", "misaligned read of 4 bytes of param"},
      {"ld.global.u8 %r, [%mine+8];", "out-of-bounds read of 1 bytes of global"},
      {"st.u8 [%mine+-1], %r;", "out-of-bounds write of 1 bytes of global"},
      {"ld.shared.u8 %r, [tile+256];", "out-of-bounds read of 1 bytes of shared"},
      {"cvta.shared.u64 %a, next; ld.u8 %r, [%a+-1];", "out-of-bounds read of 1 bytes of shared"},
      {"st.local.u8 [depot+16], %r;", "out-of-bounds write of 1 bytes of local"},
      {"ld.param.u8 %r, [results+8];", "out-of-bounds read of 1 bytes of param"},
      {"cvta.param.u64 %a, results; st.u8 [%a], 0;", "out-of-bounds write of 1 bytes of param"},
      {"@%odd bra past; bar.sync 0; past:", "only some lanes of a warp reach a barrier"},
      {"@%second ret; bar.sync 0;", "only some warps reach a barrier"},
      {"@%second bra other; bar.sync 0; ret; other: bar.sync 0;", "only some warps"},
      {"@%odd ret; shfl.sync.idx.b32 %r, %t, 0, 31, -1;", "only some lanes of its mask"},
      {"@%odd vote.sync.any.pred %p, %odd, -1;", "only some lanes of its mask"},
      {"bar.warp.sync 1;", "not in its own mask"},
      {"st.shared.u32 [tile], %t;", "race with another warp in a write"},
      {"@!%second st.shared.u32 [tile], 1; ld.shared.u8 %r, [tile+3];", "another warp in a read"},
      {"ld.shared.u32 %r, [tile]; @%second st.shared.u32 [tile], 1;", "another warp in a write"},
      {"red.shared.add.u32 [tile], 1; ld.shared.u32 %r, [tile];", "race with another warp"},
      {"@%odd trap;", "trap"},
  };
  for (const auto& wrong : kWrong) {
    EXPECT_THAT([&] { run(wrong[0]); },
                ThrowsMessage<Fault>(AllOf(HasSubstr(wrong[1]), HasSubstr("of sample"))))
        << wrong[0];
  }
}

TEST(Runner, NamesWhatItDoesNotKnow) {
  for (const std::string opcode : {"sin.approx.f32", "add.sat.s32", "add.f16x2", "add.f16"}) {
    EXPECT_THAT([&] { run(opcode + " %r, %a, %b;"); },
                ThrowsMessage<Unknown>(HasSubstr("unknown instruction " + opcode + ", in sample")));
  }
}

// The conformance suite covers the common cases. These are the corners in the PTX manual.
TEST(Runner, ComputesAsTheManualSays) {
  const std::pair<const char*, uint32_t> kCases[] = {
      {"add.rn.f32 %r, 0f7F800000, 0fFF800000;", 0x7fffffff},
      {"add.rn.f32 %r, 0f3F800000, 0f33C00000;", 0x3f800001},
      {"add.rz.f32 %r, 0f3F800000, 0f33C00000;", 0x3f800000},
      {"fma.rp.f32 %r, 0f3F800001, 0f3F800001, 0f00000000;", 0x3f800003},
      {"mul.ftz.f32 %r, 0f80000001, 0f4F000000;", 0x80000000},
      {"min.f32 %r, 0f00000000, 0f80000000;", 0x80000000},
      {"max.f32 %r, 0f7FC00000, 0fBF800000;", 0xbf800000},
      {"max.NaN.f32 %r, 0f7FC00000, 0fBF800000;", 0x7fffffff},
      {"copysign.f32 %r, 0f80000000, 0f3F800000;", 0xbf800000},
      {"lg2.approx.f32 %r, 0f41000000;", 0x403ffffe},  // these two err on purpose
      {"ex2.approx.ftz.f32 %r, 0f40000000;", 0x40800002},
      {"testp.finite.f32 %p, 0f7F800000; selp.b32 %r, 5, 7, %p;", 7},
      {"setp.ltu.and.f32 %p, 0f7FC00000, 0f00000000, !%odd; selp.b32 %r, 5, 7, %p;", 5},
      {"cvt.rn.f16.f32 %r, 0f477FF000;", 0x7c00},
      {"cvt.rn.f16.f32 %r, 0fB3C00000;", 0x8002},
      {"cvt.rn.f16.f64 %r, 0d3FF0020000000001;", 0x3c01},
      {"cvt.rn.bf16.f32 %r, 0f3F818000;", 0x3f82},
      {"cvt.f32.f16 %r, 0x8001;", 0xb3800000},
      {"cvt.rni.s32.f32 %r, 0f40200000;", 2},
      {"cvt.rmi.s32.f32 %r, 0fC0200000;", -3U},
      {"cvt.rzi.s32.f32 %r, 0f7F800000;", 0x7fffffff},
      {"cvt.rzi.s32.f32 %r, 0f7FC00000;", 0},
      {"cvt.rzi.u32.f32 %r, 0fBF800000;", 0},
      {"cvt.rpi.f32.f32 %r, 0f3F000000;", 0x3f800000},
      {"cvt.sat.f32.f32 %r, 0f40000000;", 0x3f800000},
      {"cvt.rz.f32.s32 %r, 0x1ffffff;", 0x4bffffff},
      {"shl.b32 %r, 1, 64;", 0},
      {"shr.s32 %r, -8, 40;", -1U},
      {"shr.u32 %r, -8, 32;", 0},
      {"shf.l.wrap.b32 %r, 0x80000000, 1, 33;", 3},
      {"shf.r.clamp.b32 %r, 5, 9, 40;", 9},
      {"bfe.s32 %r, 0x0a0, 4, 4;", -6U},
      {"bfe.u32 %r, 0xf0000000, 30, 8;", 3},
      {"bfi.b32 %r, 0xff, 0x1001, 4, 4;", 0x10f1},
      {"bfind.u32 %r, 0;", -1U},
      {"bfind.shiftamt.u32 %r, 2;", 30},
      {"bmsk.clamp.b32 %r, 28, 8;", 0xf0000000},
      {"brev.b32 %r, 6;", 0x60000000},
      {"prmt.b32 %r, 0x03028100, 0x07060504, 0x7941;", 0x07ff0481},
      {"mul.hi.s32 %r, -2, 3;", -1U},
      {"mul.hi.u64 %r, -1, 6;", 5},
      {"div.s64 %r, -7, 2;", -3U},
      {"rem.s64 %r, -7, 2;", -1U},
      {"add.cc.u32 %a, -1, 1; addc.u32 %r, 4, 0;", 5},
      {"sub.cc.u64 %a, 0, 1; subc.cc.u64 %a, 0, 0; subc.u64 %r, 4, 0;", 3},
      {"sub.cc.u32 %a, 1, 1; subc.u32 %r, 4, 0;", 4},
      {"mad.lo.cc.u32 %a, -1, -1, -1; madc.hi.u32 %r, -1, 2, 4;", 6},
      {"mov.b32 {%a, %b}, 0x12345678; mov.b32 %r, {%b, %a};", 0x56781234},
      {"st.local.u8 [depot], 0x80; ld.local.s8 %r, [depot];", -128U},
      {"ld.shared.u32 %r, [tile];", -1U},
  };
  for (const auto& [body, expected] : kCases) {
    EXPECT_EQ(static_cast<uint32_t>(run(body).results[0]), expected) << body;
  }
}

TEST(Runner, ExchangesValuesBetweenLanes) {
  expect_results("shfl.sync.bfly.b32 %r, %t, 5, 31, -1;", [](Word t) { return t ^ 5; });
  expect_results("shfl.sync.idx.b32 %r, %t, 3, 0x181f, -1;", [](Word t) { return t / 8 * 8 + 3; });
  expect_results("shfl.sync.down.b32 %r, %t, 2, 0x101f, -1;",
                 [](Word t) { return t % 16 < 14 ? t + 2 : t; });
  expect_results(
      "{ .reg .u32 v; .reg .pred p; shfl.sync.up.b32 v|p, %t, 1, 0, -1; @p add.u32 %r, v, 9; }",
      [](Word t) { return t % 32 == 0 ? 0 : t + 8; });
  expect_results("vote.sync.ballot.b32 %r, !%odd, -1;", [](Word) { return Word{0x55555555}; });
  expect_results("vote.sync.all.pred %p, %second, -1; @%p mov.u32 %r, 1;",
                 [](Word t) { return t / 32; });
  expect_results("@%odd redux.sync.add.u32 %r, 1, 0xaaaaaaaa;", [](Word t) { return t % 2 * 16; });
  expect_results("bar.red.popc.u32 %r, 0, %odd;", [](Word) { return Word{kThreads / 2}; });
  expect_results("bar.red.or.pred %p, 0, %second; selp.b32 %r, 1, 0, %p;",
                 [](Word) { return Word{1}; });
  expect_results("bar.red.and.pred %p, 0, %second; selp.b32 %r, 1, 0, %p;",
                 [](Word) { return Word{0}; });
  expect_results("atom.shared.add.u32 %r, [tile], 1;",
                 [](Word t) { return t == 0 ? Word{-1U} : t - 1; });
}

TEST(Runner, JoinsLanesAfterTheyDiverge) {
  expect_results(R"(again: add.u32 %r, %r, 2; setp.lt.u32 %p, %r, %t; @%p bra again;
                    shfl.sync.bfly.b32 %r, %r, 31, 31, -1;)",
                 [](Word t) { return std::max<Word>(((t ^ 31) + 1) / 2 * 2, 2); });
  expect_results(R"(table: .branchtargets one, two, one; rem.u32 %a, %t, 3; brx.idx %a, table;
                    two: add.u32 %r, %r, 1; one: add.u32 %r, %r, 1; bar.sync 0;)",
                 [](Word t) -> Word { return t % 3 == 1 ? 2 : 1; });
}

// Both sides could skip the call, so their join is after it.
TEST(Runner, LetsTwoPathsMeetAtABarrierInACall) {
  expect_results(R"(setp.gt.u32 %p, %t, 99;
                    @%odd bra other; add.u32 %b, %t, 100; @%p bra past; bra meet;
                    other: add.u32 %b, %t, 200; @%p bra past;
                    meet: { .param .b32 in; .param .b32 out; st.param.b32 [in], %b;
                            call.uni (out), reverse, (in); ld.param.b32 %r, [out]; }
                    past:)",
                 [](Word t) { return 63 - t + (t % 2 == 0 ? 200 : 100); },
                 R"(.func (.param .b32 result) reverse(.param .b32 value) {
                      .reg .b32 %v, %at;
                      ld.param.b32 %v, [value];
                      mad.lo.u32 %at, %tid.x, 4, tile; st.shared.u32 [%at], %v;
                      bar.sync 0;
                      mad.lo.u32 %at, %tid.x, -4, tile; ld.shared.u32 %v, [%at+252];
                      st.param.b32 [result], %v; ret; })");
}

TEST(Runner, CountsInstructionsAndSectors) {
  const Counts plain = run("").counts;
  EXPECT_EQ(plain.sectors_read, 0);
  EXPECT_EQ(plain.sectors_written, 16);
  EXPECT_EQ(plain.sectors_requested, 16);

  const Counts reading = run("ld.u8 %r, [%mine]; ld.u8 %r, [%mine+1];").counts;
  EXPECT_EQ(reading.sectors_read, 16);
  EXPECT_EQ(reading.sectors_requested, 48);

  // One warp has two further instructions before the barrier, and the other one has one after it.
  const Counts uneven = run(R"(@%second bra wait; @%odd add.f64 %r, %r, %r; add.f64 %r, %r, %r;
                               wait: bar.sync 0; @!%second bra past; add.f32 %r, %r, %r; past:)")
                            .counts;
  EXPECT_EQ(uneven.issued[kFloat64], 2 * kLanes);
  EXPECT_EQ(uneven.issued[kFloat32], kLanes);
  EXPECT_EQ(uneven.longest_thread - plain.longest_thread, 6);
}

}  // namespace
}  // namespace logaddexp::ptx
