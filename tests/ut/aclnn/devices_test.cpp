// What the aclnn calls do alike on the CPU and on the simulator: casts, the mode, and arenas.
#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "emulation/acl/arena.h"
#include "support/reference.h"
#include "ut/acl_failure.h"
#include "ut/emulation/acl_tensors.h"

namespace {

using namespace acl_tensors;

class AclnnOn : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    setenv("LOGADDEXP_DEVICE", GetParam(), 1);
    aclGetRecentErrMsg();
  }
  void TearDown() override {
    unsetenv("LOGADDEXP_DEVICE");
    unsetenv("LOGADDEXP_MODE");
  }

  aclnnStatus phase_one(const Tensor& x, const Tensor& y, const Tensor& out) {
    return aclnnLogAddExpGetWorkspaceSize(x.get(), y.get(), out.get(), &workspace_size, &executor);
  }
  aclnnStatus phase_two() {
    std::vector<char> workspace(workspace_size);
    return aclnnLogAddExp(workspace.data(), workspace_size, executor, nullptr);
  }
  aclnnStatus call(const Description& x, const Description& y, const Description& out) {
    const std::array tensors{x.create(), y.create(), out.create()};
    const aclnnStatus status = phase_one(tensors[0], tensors[1], tensors[2]);
    return status != 0 ? status : phase_two();
  }

  // Beside -inf the other operand is the result.
  template <class From>
  double cast(From value, aclDataType from, aclDataType to, const reference::Format& format) {
    uint32_t bits = 0;
    EXPECT_EQ(call({.data = &value, .shape = {}, .type = from}, nothing,
                   {.data = &bits, .shape = {}, .type = to}),
              0);
    return decode(format, bits);
  }

  float minus_infinity = -INFINITY;
  const Description nothing{.data = &minus_infinity, .shape = {}};
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
};

INSTANTIATE_TEST_SUITE_P(, AclnnOn, testing::Values("cpu", "ascend-sim"),
                         [](const auto& each) { return each.index == 0 ? "cpu" : "ascend"; });

// Each value is just past a midpoint, by less than a float or a double can hold.
TEST_P(AclnnOn, ACastRoundsOnceAndToNearest) {
  using namespace reference;
  std::fesetround(FE_TOWARDZERO);
  const std::array results{
      cast(1 + 0x1p-11 + 0x1p-40, ACL_DOUBLE, ACL_FLOAT16, kFloat16),
      cast(-1 - 0x1p-8 - 0x1p-40, ACL_DOUBLE, ACL_BF16, kBfloat16),
      cast(int32_t{(1 << 30) + (1 << 22) + 1}, ACL_INT32, ACL_BF16, kBfloat16),
      cast(-(int64_t{1} << 60) - (int64_t{1} << 36) - 1, ACL_INT64, ACL_FLOAT, kFloat32),
      cast((uint64_t{1} << 63) + (uint64_t{1} << 55) + 1, ACL_UINT64, ACL_BF16, kBfloat16)};
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(results, (std::array{1 + 0x1p-10, -1 - 0x1p-7, 0x1p30 + 0x1p23, -0x1p60 - 0x1p37,
                                 0x1p63 + 0x1p56}));
}

TEST_P(AclnnOn, CastsAtTheEndsOfTheRanges) {
  using namespace reference;
  EXPECT_EQ(cast(INT64_MIN, ACL_INT64, ACL_FLOAT, kFloat32), -0x1p63);
  EXPECT_EQ(cast(INT64_MAX, ACL_INT64, ACL_BF16, kBfloat16), 0x1p63);
  EXPECT_EQ(cast(UINT64_MAX, ACL_UINT64, ACL_FLOAT, kFloat32), 0x1p64);
  EXPECT_EQ(cast(UINT32_MAX, ACL_UINT32, ACL_FLOAT, kFloat32), 0x1p32);
  EXPECT_EQ(cast(uint16_t{65520}, ACL_UINT16, ACL_FLOAT16, kFloat16), INFINITY);
  EXPECT_EQ(cast(uint8_t{200}, ACL_UINT8, ACL_FLOAT16, kFloat16), 200);
  EXPECT_EQ(cast(uint8_t{200}, ACL_BOOL, ACL_FLOAT16, kFloat16), 1);
  EXPECT_EQ(cast(1e300, ACL_DOUBLE, ACL_BF16, kBfloat16), INFINITY);
  EXPECT_EQ(cast(1e-300, ACL_DOUBLE, ACL_BF16, kBfloat16), 0);
  EXPECT_TRUE(std::isnan(cast(double{NAN}, ACL_DOUBLE, ACL_FLOAT16, kFloat16)));
}

TEST_P(AclnnOn, OnlyWhatIsCastTakesWorkspaceAndARepeatIsCastOnce) {
  std::vector<float> out(100'000);
  int64_t one = 1;
  const Description result{out.data(), {100'000}};
  ASSERT_EQ(call(result, nothing, result), 0);
  const uint64_t without_casts = GetParam() == std::string("cpu") ? 0 : 512;
  EXPECT_EQ(workspace_size, without_casts);
  ASSERT_EQ(
      call({.data = &one, .shape = {100'000}, .strides = {0}, .type = ACL_INT64}, nothing, result),
      0);
  EXPECT_EQ(workspace_size, without_casts + 512);
  EXPECT_EQ(out, std::vector<float>(100'000, 1));
}

TEST_P(AclnnOn, AnInputThatIsCastMayOverlapTheOutputButIsCheckedOtherwise) {
  alignas(8) std::array<float, 4> memory{};
  const std::array<int16_t, 4> integers{5, -6, 7, 8};
  std::memcpy(memory.data(), integers.data(), sizeof integers);
  const Description out{memory.data()};
  EXPECT_TRUE(fails(call({.type = ACL_INT16}, nothing, out), 161001, "x's data pointer is null"));
  EXPECT_TRUE(
      fails(call({.data = &memory[1], .type = ACL_INT64}, nothing, out), 161002, "not aligned"));
  EXPECT_TRUE(fails(call({.data = memory.data(), .shape = {3}, .type = ACL_INT16}, out, out),
                    161002, "do not broadcast"));
  ASSERT_EQ(call({.data = memory.data(), .type = ACL_INT16}, nothing, out), 0);
  EXPECT_EQ(memory, (std::array<float, 4>{5, -6, 7, 8}));
}

TEST_P(AclnnOn, ARepeatableExecutorCastsFromEachNewAddress) {
  std::array<int32_t, 8> values{1, 2, 3, 4, 5, 6, 7, 8};
  std::array<float, 4> out{};
  const Tensor x =
      Description{.data = values.data(), .shape = {2, 2}, .strides = {0, 2}, .type = ACL_INT32}
          .create();
  const Tensor y = nothing.create();
  const Tensor result = Description{out.data(), {2, 2}}.create();
  ASSERT_EQ(phase_one(x, y, result), 0);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, x.get(), &values[5]), 0);
  ASSERT_EQ(phase_two(), 0);
  EXPECT_EQ(out, (std::array<float, 4>{6, 8, 6, 8}));
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
}

TEST_P(AclnnOn, TheModeComesFromTheEnvironment) {
  float x = -0.8086704015731812F;
  float y = -0.5895980000495911F;
  float out = 9;
  const auto run = [&](const char* mode) {
    setenv("LOGADDEXP_MODE", mode, 1);
    return call({&x, {}}, {&y, {}}, {&out, {}});
  };
  EXPECT_TRUE(fails(run("quick"), 161002, "\"quick\"; the choices are accurate and fast"));
  EXPECT_EQ(out, 9);
  const double exact = rounded(reference::kFloat64, reference::Op::logaddexp, x, y);
  for (const std::string mode : {"", "accurate", "fast"}) {
    ASSERT_EQ(run(mode.c_str()), 0);
    EXPECT_EQ(std::abs(out / exact - 1) < 1e-4, mode != "fast") << mode;
  }
}

// torch_npu's sequence. Whoever kept a descriptor from one call would meet it poisoned in the next,
// or destroy another operator's.
TEST_P(AclnnOn, NothingOutlivesTheArenaOfItsCall) {
  std::array<float, 2> values{3, 4};
  std::array<float, 8> out{};
  const Description expanded{values.data(), {2, 2}, {0, 1}};
  const Description masked{&minus_infinity, {2, 2}, {0, 0}};
  const Description strided{out.data(), {2, 2}, {1, 4}};
  for (int turn = 0; turn < 5000; ++turn) {
    ASSERT_EQ(InitHugeMemThreadLocal(nullptr, false), 0);
    std::vector<Tensor> tensors;
    for (const Description& each : {expanded, turn % 2 == 0 ? masked : nothing, strided}) {
      tensors.push_back(each.create());
    }
    for (int others = 0; others < turn % 4; ++others) tensors.push_back(strided.create());
    ASSERT_EQ(phase_one(tensors[0], tensors[1], tensors[2]), 0);
    ASSERT_STREQ(aclGetRecentErrMsg(), nullptr);
    UnInitHugeMemThreadLocal(nullptr, false);
    const auto finish = [&] {
      EXPECT_EQ(phase_two(), 0);
      for (Tensor& tensor : tensors) EXPECT_EQ(aclDestroyTensor(tensor.release()), 0);
      ReleaseHugeMem(nullptr, false);
    };
    turn % 100 == 0 ? std::thread(finish).join() : finish();
  }
  EXPECT_EQ(out, (std::array<float, 8>{3, 3, 0, 0, 4, 4, 0, 0}));
}

TEST_P(AclnnOn, ARecycledDescriptorIsPoisonedAndItsAddressReturns) {
  ASSERT_EQ(InitHugeMemThreadLocal(nullptr, false), 0);
  aclTensor* const kept = nothing.create().release();
  ReleaseHugeMem(nullptr, false);
  aclDataType type = ACL_DT_UNDEFINED;
  EXPECT_TRUE(fails(aclGetDataType(kept, &type), 161002, "recycled"));
  EXPECT_TRUE(fails(aclDestroyTensor(kept), 161002, "recycled"));
  EXPECT_TRUE(fails(aclnnLogAddExpGetWorkspaceSize(kept, kept, kept, &workspace_size, &executor),
                    161002, "destroyed"));

  ASSERT_EQ(InitHugeMemThreadLocal(nullptr, false), 0);
  {
    const Tensor next = nothing.create();
    EXPECT_EQ(next.get(), kept);
    ASSERT_EQ(phase_one(next, next, next), 0);
    EXPECT_TRUE(fails(aclSetAclOpExecutorRepeatable(executor), 561000, "arena"));
  }
  ReleaseHugeMem(nullptr, false);
  EXPECT_TRUE(fails(phase_two(), 161002, "the executor's arena has been recycled"));
}

}  // namespace
