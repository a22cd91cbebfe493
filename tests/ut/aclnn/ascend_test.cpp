// The Ascend operator's front function. tests/st covers values through aclnn.

#include <gmock/gmock.h>

#include <array>
#include <cfenv>
#include <cstdlib>
#include <memory>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "cann/errors.h"
#include "emulation/acl/npu.h"
#include "ut/acl_failure.h"

namespace {

using List = std::vector<int64_t>;
using testing::ElementsAre;
using testing::HasSubstr;

class AscendFront : public testing::Test {
 protected:
  using Tensor = std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>;

  void SetUp() override { setenv("LOGADDEXP_DEVICE", "ascend-sim", 1); }
  void TearDown() override { unsetenv("LOGADDEXP_DEVICE"); }

  // It lasts until the test ends, unless the test clears `tensors`.
  aclTensor* tensor(void* data, const List& shape, const List& strides, int64_t offset = 0,
                    aclDataType type = ACL_FLOAT) {
    aclTensor* const made = aclCreateTensor(shape.data(), shape.size(), type, strides.data(),
                                            strides.size(), offset, ACL_FORMAT_ND, data);
    return tensors.emplace_back(made, aclDestroyTensor).get();
  }

  aclnnStatus phase_one(const aclTensor* x, const aclTensor* y, const aclTensor* out) {
    return aclnnLogAddExpGetWorkspaceSize(x, y, out, &workspace_size, &executor);
  }
  aclnnStatus phase_two() {
    std::vector<char> workspace(workspace_size);
    return aclnnLogAddExp(workspace.data(), workspace_size, executor, nullptr);
  }

  std::vector<Tensor> tensors;

  // Beside -1000 the other operand is the result.
  float low = -1000;
  float values[6] = {1, 2, 3, 4, 5, 6};
  float results[4] = {};
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
};

TEST_F(AscendFront, NeverExpandsAZeroStride) {
  const int64_t huge = int64_t{1} << 30;
  float* const far = reinterpret_cast<float*>(uintptr_t{1} << 62);  // NOLINT: phase one only
  ASSERT_EQ(phase_one(tensor(values, {huge, 3}, {0, 1}), tensor(&low, {huge, 3}, {0, 0}),
                      tensor(far, {huge, 3}, {3, 1})),
            0);
  EXPECT_EQ(workspace_size, 512U);
  aclDestroyAclOpExecutor(executor);
}

TEST_F(AscendFront, CopiesOtherStridedInputsToTheWorkspace) {
  ASSERT_EQ(phase_one(tensor(values, {2, 2}, {0, 3}, 1), tensor(&low, {}, {}),
                      tensor(results, {2, 2}, {1, 2})),
            0);
  std::vector<char> workspace(workspace_size);
  ASSERT_EQ(workspace_size, 1024U);
  EXPECT_EQ(aclnnLogAddExp(nullptr, workspace_size, executor, nullptr), 161001);
  EXPECT_EQ(aclnnLogAddExp(workspace.data(), 1023, executor, nullptr), 161002);
  EXPECT_EQ(aclnnLogAddExp(workspace.data() + 1, 1024, executor, nullptr), 161002);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("the workspace is not aligned"));
  ASSERT_EQ(aclnnLogAddExp(workspace.data(), workspace_size, executor, nullptr), 0);
  EXPECT_THAT(results, ElementsAre(2, 2, 5, 5));
}

// The sizes are those that CANN's executor reports.
TEST_F(AscendFront, EveryBufferOfTheWorkspaceIsPadded) {
  std::vector<float> out(121);
  const auto size_for = [&](int64_t count) {
    std::vector<int32_t> integers(count);
    EXPECT_EQ(phase_one(tensor(integers.data(), {count}, {1}, 0, ACL_INT32), tensor(&low, {}, {}),
                        tensor(out.data(), {count}, {1})),
              0);
    aclDestroyAclOpExecutor(executor);
    return workspace_size;
  };
  EXPECT_THAT((std::array{size_for(0), size_for(120), size_for(121)}), ElementsAre(0, 1024, 1536));
}

TEST_F(AscendFront, ARepeatableExecutorTakesNewAddresses) {
  aclTensor* const x = tensor(values, {2}, {1});
  ASSERT_EQ(phase_one(x, tensor(&low, {}, {}), tensor(results, {2}, {1})), 0);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
  ASSERT_EQ(phase_two(), 0);
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, x, values + 4), 0);
  ASSERT_EQ(phase_two(), 0);
  EXPECT_THAT(results, ElementsAre(5, 6, 0, 0));
  EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
}

TEST_F(AscendFront, OnlyARepeatableExecutorTakesNewAddresses) {
  aclTensor* const x = tensor(values, {2}, {1});
  ASSERT_EQ(phase_one(x, tensor(&low, {}, {}), tensor(results, {2}, {1})), 0);
  ASSERT_EQ(aclSetInputTensorAddr(executor, 0, x, values + 4), 0);
  EXPECT_TRUE(fails(phase_two(), 161002, "x has a new address"));
}

TEST_F(AscendFront, ACallThatHasRunCannotBeMadeRepeatable) {
  static int64_t offset = 0;  // the cache lasts as long as the process
  std::vector<float> input(++offset + 1);
  const auto begin = [&] {
    return phase_one(tensor(input.data(), {1, 1, 1}, {}, offset), tensor(&low, {}, {}),
                     tensor(results, {1, 1, 1}, {}));
  };
  for (int turn = 0; turn < 2; ++turn) {
    ASSERT_EQ(begin(), 0);
    ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
    ASSERT_EQ(phase_two(), 0);
    ASSERT_EQ(aclDestroyAclOpExecutor(executor), 0);
  }
  ASSERT_EQ(begin(), 0);
  ASSERT_EQ(phase_two(), 0);
  ASSERT_EQ(begin(), 0);
  EXPECT_TRUE(fails(aclSetAclOpExecutorRepeatable(executor), 561000, "cache"));
  EXPECT_EQ(phase_two(), 0);
}

TEST_F(AscendFront, ACastOnTheAiCpuCannotBeRepeated) {
  double wide = 3;
  ASSERT_EQ(phase_one(tensor(&wide, {}, {}, 0, ACL_DOUBLE), tensor(&low, {}, {}),
                      tensor(results, {}, {})),
            0);
  EXPECT_TRUE(fails(aclSetAclOpExecutorRepeatable(executor), 561000, "AI CPU"));
  EXPECT_EQ(phase_two(), 0);
}

TEST_F(AscendFront, PhaseTwoNeedsTheDescriptors) {
  ASSERT_EQ(phase_one(tensor(values, {2}, {1}), tensor(&low, {}, {}), tensor(results, {2}, {1})),
            0);
  tensors.clear();
  EXPECT_TRUE(fails(phase_two(), 161002, "x's descriptor is gone"));
  EXPECT_THAT(results, ElementsAre(0, 0, 0, 0));
}

TEST_F(AscendFront, NewAddressesAreCheckedBeforeAnythingIsWritten) {
  for (const size_t index : {0, 1}) {
    const std::array inputs{tensor(values, {3}, {1}), tensor(values, {3}, {1})};
    ASSERT_EQ(phase_one(inputs[0], inputs[1], tensor(results, {3}, {1})), 0);
    ASSERT_EQ(aclSetAclOpExecutorRepeatable(executor), 0);
    ASSERT_EQ(aclSetInputTensorAddr(executor, index, inputs[index], results + 1), 0);
    EXPECT_EQ(phase_two(), 161002);
    EXPECT_THAT(aclGetRecentErrMsg(),
                testing::AllOf(HasSubstr("aclnnLogAddExp: out"),
                               HasSubstr(index == 0 ? "overlaps x" : "overlaps y")));
    EXPECT_THAT(results, ElementsAre(0, 0, 0, 0));
    EXPECT_EQ(aclDestroyAclOpExecutor(executor), 0);
  }
}

TEST_F(AscendFront, AViolationComesBackAsAnError) {
  const logaddexp::View misaligned(reinterpret_cast<char*>(values) + 2, logaddexp::DType::float32,
                                   2);
  const auto kernel =
      logaddexp::acl::npu().tile("LogAddExpInner", misaligned, misaligned, misaligned);
  ASSERT_TRUE(kernel.has_value());
  try {
    kernel->launch(misaligned, misaligned, misaligned);
    FAIL() << "the launch succeeded";
  } catch (const logaddexp::acl::StatusError& error) {
    EXPECT_EQ(error.status(), 361001);
    EXPECT_THAT(error.what(), HasSubstr("DataCopyPad: a global address is not aligned"));
  }
}

TEST_F(AscendFront, TheClientsRoundingModeIsIgnoredAndKept) {
  const auto result_when_rounding = [&](int mode) {
    EXPECT_EQ(
        phase_one(tensor(values, {4}, {1}), tensor(values, {}, {}), tensor(results, {4}, {1})), 0);
    std::fesetround(mode);
    EXPECT_EQ(phase_two(), 0);
    EXPECT_EQ(std::fegetround(), mode);
    std::fesetround(FE_TONEAREST);
    return std::to_array(results);
  };
  EXPECT_EQ(result_when_rounding(FE_UPWARD), result_when_rounding(FE_DOWNWARD));
}

TEST_F(AscendFront, TheDeviceIsTheSimulated910B3) {
  int64_t cores = 0;
  EXPECT_EQ(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &cores), 0);
  EXPECT_EQ(cores, 40);
  EXPECT_STREQ(aclrtGetSocName(), "ascend-sim");
}

TEST_F(AscendFront, RefusesWithTheMessagesOfTheCpuPath) {
  const aclTensor* const out = tensor(results, {2}, {1});
  EXPECT_EQ(phase_one(tensor(values, {3}, {1}), tensor(values, {2}, {1}), out), 161002);
  EXPECT_STREQ(aclGetRecentErrMsg(),
               "aclnnLogAddExpGetWorkspaceSize: shapes [3] and [2] do not broadcast");
  EXPECT_EQ(phase_one(tensor(values, {3}, {1}), out, tensor(results, {0}, {1})), 161002);
  EXPECT_EQ(aclnnLogAddExp(nullptr, 0, nullptr, nullptr), 161001);
}

TEST_F(AscendFront, RefusesNegativeStrides) {
  const aclTensor* const out = tensor(results, {2}, {1});
  EXPECT_EQ(phase_one(tensor(values, {2}, {-1}, 1), out, out), 161002);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("x has strides [-1]"));
}

}  // namespace
