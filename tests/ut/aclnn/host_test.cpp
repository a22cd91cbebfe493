// The aclnn calls on the CPU: executors and bad input. tests/st covers shapes and values.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <thread>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "aclnnop/aclnn_logaddexp.h"
#include "aclnnop/aclnn_logaddexp2.h"
#include "support/reference.h"
#include "ut/acl_failure.h"
#include "ut/emulation/acl_tensors.h"

namespace {

using namespace acl_tensors;

float expected(float x, float y, reference::Op op = reference::Op::logaddexp) {
  return static_cast<float>(reference::rounded(reference::kFloat32, op, x, y));
}

// A valid call on four elements, which each test then alters.
class Aclnn : public testing::Test {
 protected:
  using Buffer = std::array<float, 8>;
  static constexpr Buffer kUntouched = {-9, -9, -9, -9, -9, -9, -9, -9};

  // The descriptors are gone when this returns, so every test shows that executors keep copies.
  aclnnStatus phase_one() {
    return aclnnLogAddExpGetWorkspaceSize(x.create().get(), y.create().get(), out.create().get(),
                                          &workspace_size, &executor);
  }
  aclnnStatus phase_two() const { return aclnnLogAddExp(nullptr, 0, executor, nullptr); }

  void expect_success() {
    ASSERT_EQ(phase_one(), 0) << aclGetRecentErrMsg();
    ASSERT_EQ(phase_two(), 0) << aclGetRecentErrMsg();
  }

  void expect_refusal(int status, const std::string& text) {
    EXPECT_TRUE(fails(phase_one(), status, text)) << "expected: " << text;
    EXPECT_EQ(executor, nullptr);
    EXPECT_EQ(results, kUntouched);
  }

  Buffer xs = {0, 1, 2, 3, 4, 5, 6, 7};
  Buffer ys = {0.5, -1, 4, 3, -2, 8, 6.5, 1};
  Buffer results = kUntouched;
  Description x{xs.data()};
  Description y{ys.data()};
  Description out{results.data()};
  uint64_t workspace_size = 99;
  aclOpExecutor* executor = nullptr;
};

TEST_F(Aclnn, OnlyPhaseTwoWritesAndItNeedsNoWorkspace) {
  ASSERT_EQ(phase_one(), 0);
  EXPECT_EQ(workspace_size, 0U);
  EXPECT_EQ(results, kUntouched);
  ASSERT_EQ(phase_two(), 0);
  for (size_t i = 0; i < 4; ++i) EXPECT_EQ(results[i], expected(xs[i], ys[i]));
  EXPECT_EQ(results[4], kUntouched[4]);
}

TEST_F(Aclnn, BaseTwoHasItsOwnExecutors) {
  ASSERT_EQ(aclnnLogAddExp2GetWorkspaceSize(x.create().get(), y.create().get(), out.create().get(),
                                            &workspace_size, &executor),
            0);
  EXPECT_TRUE(fails(phase_two(), 161002, "other base"));
  ASSERT_EQ(aclnnLogAddExp2(nullptr, 0, executor, nullptr), 0);
  for (size_t i = 0; i < 4; ++i)
    EXPECT_EQ(results[i], expected(xs[i], ys[i], reference::Op::logaddexp2));
}

TEST_F(Aclnn, NegativeStridesWithinTheStorage) {
  x = {xs.data(), {4}, {-2}, 7, {8}};
  out = {results.data(), {4}, {-1}, 3, {4}};
  expect_success();
  for (size_t i = 0; i < 4; ++i) EXPECT_EQ(results[3 - i], expected(xs[7 - 2 * i], ys[i]));
}

TEST_F(Aclnn, InterleavedViewsOfOneStorage) {
  x = {xs.data(), {4}, {2}, 0, {8}};
  out = {xs.data(), {4}, {2}, 1, {8}};
  expect_success();
  for (size_t i = 0; i < 4; ++i) EXPECT_EQ(xs[2 * i + 1], expected(xs[2 * i], ys[i]));
}

TEST_F(Aclnn, FormatsThatOnlyNameAxesCountAsNd) {
  x.format = ACL_FORMAT_NCL;
  y.format = ACL_FORMAT_NCHW;
  out.format = ACL_FORMAT_NCDHW;
  expect_success();
  EXPECT_EQ(results[3], expected(xs[3], ys[3]));
}

TEST_F(Aclnn, EmptyTensorsNeedNoData) {
  x = out = {nullptr, {0, 4}};
  expect_success();
}

TEST_F(Aclnn, AnExecutorRunsOnce) {
  expect_success();
  results = kUntouched;
  EXPECT_TRUE(fails(phase_two(), 161002, "aclSetAclOpExecutorRepeatable"));
  EXPECT_TRUE(fails(aclDestroyAclOpExecutor(executor), 161002, "has run"));
  EXPECT_EQ(results, kUntouched);
}

TEST_F(Aclnn, OfSeveralThreadsWithoutContextExactlyOneRunsAnExecutor) {
  ASSERT_EQ(phase_one(), 0);
  std::atomic<int> runs = 0;
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads)
    thread = std::thread([&] { runs += phase_two() == 0 ? 1 : 0; });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(results[3], expected(xs[3], ys[3]));
}

TEST_F(Aclnn, WorksInAChildForkedDuringACall) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      aclrtSetDevice(0);
      aclrtResetDevice(0);
    }
  });
  for (int child = 0; child < 100; ++child) {
    const pid_t pid = fork();
    ASSERT_GE(pid, 0);
    if (pid == 0) {
      alarm(60);
      _exit(phase_one() == 0 && phase_two() == 0 ? 0 : 1);
    }
    int status = -1;
    waitpid(pid, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST_F(Aclnn, ARepeatableExecutorRunsUntilDestroyed) {
  ASSERT_EQ(phase_one(), 0);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  for (const float value : {1.0F, 2.0F, 3.0F}) {
    xs[0] = value;
    ASSERT_EQ(phase_two(), 0);
    EXPECT_EQ(results[0], expected(value, ys[0]));
  }
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
  EXPECT_TRUE(fails(phase_two(), 161002, "destroyed"));
}

TEST_F(Aclnn, NewAddressesKeepTheOffset) {
  x.offset = 1;
  const Tensor tensor = x.create();
  ASSERT_EQ(phase_one(), 0);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  for (const bool capital : {false, true}) {
    results = kUntouched;
    ASSERT_EQ((capital ? AclSetInputTensorAddr : aclSetInputTensorAddr)(executor, 0, tensor.get(),
                                                                        &xs[2]),
              0);
    EXPECT_EQ(value_of(aclGetRawTensorAddr, tensor), &xs[2]);
    ASSERT_EQ(
        (capital ? AclSetTensorAddr : aclSetTensorAddr)(executor, 1, y.create().get(), &ys[4]), 0);
    ASSERT_EQ((capital ? AclSetOutputTensorAddr : aclSetOutputTensorAddr)(
                  executor, 0, out.create().get(), &results[4]),
              0);
    ASSERT_EQ(phase_two(), 0);
    EXPECT_EQ(results[0], kUntouched[0]);
    EXPECT_EQ(results[4], expected(xs[3], ys[4]));
  }
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
}

TEST_F(Aclnn, NewAddressesAreCheckedByPhaseTwo) {
  const Tensor tensor = x.create();
  ASSERT_EQ(phase_one(), 0);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, tensor.get(), nullptr), 0);
  EXPECT_TRUE(fails(phase_two(), 161001, "x's data pointer is null"));
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, tensor.get(), &results[1]), 0);
  EXPECT_TRUE(fails(phase_two(), 161002, "overlaps x"));
  EXPECT_EQ(results, kUntouched);
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
}

TEST_F(Aclnn, ExecutorCallsRefuseNullsAndBadIndices) {
  const Tensor tensor = x.create();
  ASSERT_EQ(phase_one(), 0);
  EXPECT_TRUE(fails(aclSetAclOpExecutorRepeatable(nullptr), 561103, "executor is null"));
  EXPECT_TRUE(fails(aclDestroyAclOpExecutor(nullptr), 561103, "executor is null"));
  EXPECT_TRUE(fails(aclSetTensorAddr(nullptr, 0, tensor.get(), &xs), 561103, "executor is null"));
  EXPECT_TRUE(fails(aclSetTensorAddr(executor, 0, nullptr, &xs), 561103, "tensor is null"));
  EXPECT_TRUE(fails(aclSetInputTensorAddr(executor, 2, tensor.get(), &xs), 161002, "index is 2"));
  EXPECT_TRUE(fails(aclSetOutputTensorAddr(executor, 1, tensor.get(), &xs), 161002, "index is 1"));
  EXPECT_TRUE(fails(aclSetTensorAddr(executor, 3, tensor.get(), &xs), 161002, "index is 3"));
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
}

TEST_F(Aclnn, PhaseTwoKeepsTheExecutorWhenItRefusesAnArgument) {
  ASSERT_EQ(phase_one(), 0);
  EXPECT_TRUE(fails(aclnnLogAddExp(nullptr, 0, nullptr, nullptr), 161001, "executor is null"));
  EXPECT_TRUE(fails(aclnnLogAddExp(nullptr, 8, executor, nullptr), 161001, "workspace is null"));
  EXPECT_TRUE(fails(aclnnLogAddExp(nullptr, 0, executor, &xs), 161002, "stream 0x"));
  EXPECT_EQ(results, kUntouched);
  EXPECT_EQ(phase_two(), 0);
}

using AclnnBadInput = Aclnn;

TEST_F(AclnnBadInput, NullArguments) {
  const Tensor owner = out.create();
  const aclTensor* const t = owner.get();
  const auto call = aclnnLogAddExpGetWorkspaceSize;
  EXPECT_TRUE(fails(call(nullptr, t, t, &workspace_size, &executor), 161001, "x is null"));
  EXPECT_TRUE(fails(call(t, nullptr, t, &workspace_size, &executor), 161001, "y is null"));
  EXPECT_TRUE(fails(call(t, t, nullptr, &workspace_size, &executor), 161001, "out is null"));
  EXPECT_TRUE(fails(call(t, t, t, nullptr, &executor), 161001, "workspaceSize is null"));
  EXPECT_TRUE(fails(call(t, t, t, &workspace_size, nullptr), 161001, "executor is null"));
  EXPECT_EQ(results, kUntouched);
}

TEST_F(AclnnBadInput, NullData) {
  y.data = nullptr;
  y.offset = 2;
  expect_refusal(161001, "aclnnLogAddExpGetWorkspaceSize: y's data pointer is null");
}

TEST_F(AclnnBadInput, UnsupportedTypes) {
  for (const aclDataType type : {ACL_COMPLEX64, ACL_INT4, ACL_FLOAT8_E5M2, ACL_DT_UNDEFINED}) {
    y.type = type;
    expect_refusal(161002, "y has aclDataType " + std::to_string(type));
  }
}

TEST_F(AclnnBadInput, TiledFormats) {
  for (const aclFormat format : {ACL_FORMAT_FRACTAL_NZ, ACL_FORMAT_NC1HWC0, ACL_FRACTAL_Z_3D}) {
    out.format = format;
    expect_refusal(161002, "out has aclFormat " + std::to_string(format));
  }
}

TEST_F(AclnnBadInput, ShapesThatDoNotBroadcast) {
  y.shape = {3};
  expect_refusal(161002, "[4] and [3] do not broadcast");
}

TEST_F(AclnnBadInput, WrongOutputShape) {
  out.shape = {2, 4};
  expect_refusal(161002, "out has shape [2, 4]");
  out.shape = {0};
  expect_refusal(161002, "out has shape [0]");
}

TEST_F(AclnnBadInput, RankAboveEight) {
  for (const size_t rank : {9U, 100U}) {
    x.shape = y.shape = out.shape = List(rank, 1);
    expect_refusal(161002, "x has rank " + std::to_string(rank) + ", above the limit of 8");
  }
}

TEST_F(AclnnBadInput, NegativeExtent) {
  x.shape = {0, -4};
  expect_refusal(161002, "x has shape [0, -4], with a negative extent");
}

TEST_F(AclnnBadInput, ElementCountThatOverflows) {
  x.shape = y.shape = out.shape = List(3, int64_t{1} << 32);
  expect_refusal(161002, "4294967296], whose element count overflows");
}

TEST_F(AclnnBadInput, StridesThatOverflow) {
  y.strides = {INT64_MIN};
  expect_refusal(161002, "[-9223372036854775808], whose offsets overflow");
}

TEST_F(AclnnBadInput, ViewPastItsStorage) {
  out = {results.data(), {4}, {2}, 2, {2, 4}};
  expect_refusal(
      161002,
      "out (shape [4], strides [2], offset 2) reaches element 8, past its storage of shape [2, 4]");
  out.offset = 1;
  expect_success();
}

TEST_F(AclnnBadInput, ViewBeforeItsStorage) {
  x = {xs.data(), {4}, {-1}, 2};
  expect_refusal(161002, "reaches element -1, before the start");
}

TEST_F(AclnnBadInput, BadStorageShape) {
  x.storage = {-2, -2};
  expect_refusal(161002, "x's storage has shape [-2, -2]");
}

TEST_F(AclnnBadInput, OffsetOutsideAnyStorage) {
  for (const int64_t offset : {int64_t{-1}, int64_t{1} << 62, INT64_MAX}) {
    x.offset = offset;
    expect_refusal(161002, "x has offset " + std::to_string(offset));
  }
}

TEST_F(AclnnBadInput, MisalignedData) {
  y.data = reinterpret_cast<char*>(ys.data()) + 2;
  expect_refusal(161002, "not aligned to its 4-byte elements");
}

TEST_F(AclnnBadInput, OutputThatOverlapsItself) {
  x.shape = y.shape = out.shape = {2, 2};
  for (const List& strides : {List{0, 1}, List{1, 1}}) {
    out.strides = strides;
    expect_refusal(161002, "overlaps itself");
  }
}

TEST_F(AclnnBadInput, OutputThatPartlyOverlapsAnInput) {
  y = {results.data(), {4}, {1}, 1};
  expect_refusal(161002, "overlaps y (shape [4], strides [1]");
}

}  // namespace
