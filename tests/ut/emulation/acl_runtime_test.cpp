// The acl runtime: start-up, settings, contexts, streams, events, memory and messages.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <thread>

#include "acl/acl.h"
#include "aclnnop/aclnn_logaddexp.h"
#include "logaddexp/logaddexp.h"
#include "support/reference.h"
#include "ut/acl_failure.h"

namespace {

class AclRuntime : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(aclrtSetDevice(0), 0); }
  void TearDown() override { EXPECT_EQ(aclrtResetDeviceForce(0), 0); }
};

TEST(AclInit, RepeatsAreReportedAndARestartIsAllowed) {
  for (const char* config : {static_cast<const char*>(nullptr), "", "/dev/null"}) {
    EXPECT_EQ(aclInit(config), 0);
    EXPECT_TRUE(fails(aclInit(config), 100002, "already initialized"));
    EXPECT_EQ(aclnnInit(config), 0);
    EXPECT_EQ(aclnnFinalize(), 0);
    EXPECT_EQ(aclFinalize(), 0);
    EXPECT_TRUE(fails(aclFinalize(), 100037, "already finalized"));
  }
}

TEST(AclInit, RefusesAMissingConfigurationFile) {
  EXPECT_TRUE(fails(aclInit("no/such.json"), 100003, "no/such.json"));
  EXPECT_TRUE(fails(aclnnInit("no/such.json"), 161002, "no/such.json"));
}

// Exits with 0 if each entry point refuses the value. The library may read a variable only once, so
// this needs a new process.
[[noreturn]] void exit_after_trying(const char* variable, const char* value, const char* text) {
  setenv(variable, value, 1);
  float data = 0;
  aclTensor* const tensor =
      aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, &data);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  const bool refused =
      fails(aclInit(nullptr), 100000, variable) && fails(aclrtSetDevice(0), 100000, text) &&
      fails(aclnnLogAddExpGetWorkspaceSize(tensor, tensor, tensor, &size, &executor), 161002,
            value);
  std::_Exit(refused ? 0 : 1);
}

TEST(AclSettingsDeathTest, NonsenseIsRefusedAtEveryEntry) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const testing::ExitedWithCode refused(0);
  EXPECT_EXIT(exit_after_trying("LOGADDEXP_DEVICE", "abacus", "cpu"), refused, "");
  EXPECT_EXIT(exit_after_trying("LOGADDEXP_MODE", "quick", "fast"), refused, "");
  EXPECT_EXIT(exit_after_trying("LOGADDEXP_ISA", "mmx", "avx2"), refused, "");
  EXPECT_EXIT(exit_after_trying("LOGADDEXP_NUM_THREADS", "lots", "lots"), refused, "");
}

TEST_F(AclRuntime, DescribesOneHostDevice) {
  uint32_t count = 0;
  int32_t id = -1;
  aclrtRunMode mode = ACL_DEVICE;
  int64_t cores = 0;
  size_t free = 0;
  size_t total = 0;
  EXPECT_EQ(aclrtGetDeviceCount(&count), 0);
  EXPECT_EQ(aclrtGetDevice(&id), 0);
  EXPECT_EQ(aclrtGetRunMode(&mode), 0);
  EXPECT_EQ(aclGetDeviceCapability(0, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &cores), 0);
  EXPECT_EQ(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total), 0);
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(id, 0);
  EXPECT_EQ(mode, ACL_HOST);
  EXPECT_EQ(cores, logaddexp::num_threads());
  EXPECT_LT(free, total);
  EXPECT_STREQ(aclrtGetSocName(), "cpu");
  EXPECT_TRUE(fails(aclGetDeviceCapability(0, ACL_DEVICE_INFO_UNDEFINED, &cores), 100000, "-1"));
}

TEST_F(AclRuntime, RefusesOtherDevices) {
  aclrtContext context = nullptr;
  EXPECT_TRUE(fails(aclrtSetDevice(1), 107001, "no device 1"));
  EXPECT_TRUE(fails(aclrtResetDevice(-1), 107001, "no device -1"));
  EXPECT_TRUE(fails(aclrtCreateContext(&context, 7), 107001, "no device 7"));
}

TEST_F(AclRuntime, RefusesNullResultPointers) {
  EXPECT_TRUE(fails(aclrtGetDevice(nullptr), 100000, "deviceId is null"));
  EXPECT_TRUE(fails(aclrtGetDeviceCount(nullptr), 100000, "count is null"));
  EXPECT_TRUE(fails(aclrtGetRunMode(nullptr), 100000, "runMode is null"));
  EXPECT_TRUE(fails(aclrtGetMemInfo(ACL_HBM_MEM, nullptr, nullptr), 100000, "free is null"));
  size_t free = 0;
  EXPECT_TRUE(fails(aclrtGetMemInfo(ACL_HBM_MEM, &free, nullptr), 100000, "total is null"));
  EXPECT_EQ(free, 0U);
  EXPECT_TRUE(fails(aclrtCreateContext(nullptr, 0), 100000, "context is null"));
  EXPECT_TRUE(fails(aclrtGetCurrentContext(nullptr), 100000, "context is null"));
  EXPECT_TRUE(fails(aclrtCreateStream(nullptr), 100000, "stream is null"));
  EXPECT_TRUE(fails(aclrtStreamQuery(nullptr, nullptr), 100000, "status is null"));
  EXPECT_TRUE(fails(aclrtCreateEvent(nullptr), 100000, "event is null"));
  EXPECT_TRUE(fails(aclrtEventElapsedTime(nullptr, nullptr, nullptr), 100000, "ms is null"));
  EXPECT_TRUE(fails(aclrtMalloc(nullptr, 1, ACL_MEM_MALLOC_HUGE_FIRST), 100000, "devPtr is null"));
}

TEST_F(AclRuntime, DefaultContextLastsUntilTheLastReset) {
  ASSERT_EQ(aclrtSetDevice(0), 0);
  EXPECT_EQ(aclrtResetDevice(0), 0);
  EXPECT_EQ(aclrtSynchronizeDevice(), 0);
  EXPECT_EQ(aclrtResetDevice(0), 0);
  EXPECT_TRUE(fails(aclrtSynchronizeDevice(), 107002, "aclrtSetDevice"));
}

TEST_F(AclRuntime, ForcedResetIgnoresTheCount) {
  ASSERT_EQ(aclrtSetDevice(0), 0);
  EXPECT_EQ(aclrtResetDeviceForce(0), 0);
  EXPECT_TRUE(fails(aclrtSynchronizeDevice(), 107002, "no context"));
}

TEST_F(AclRuntime, ANewThreadHasNoContextUntilItSetsOne) {
  aclrtContext context = nullptr;
  ASSERT_EQ(aclrtGetCurrentContext(&context), 0);
  std::thread([context] {
    void* result = nullptr;
    char byte = 0;
    EXPECT_TRUE(fails(aclrtMalloc(&result, 1, ACL_MEM_MALLOC_HUGE_FIRST), 107002, "no context"));
    EXPECT_TRUE(fails(aclrtMemset(&byte, 1, 0, 1), 107002, "no context"));
    EXPECT_TRUE(fails(aclrtCreateStream(&result), 107002, "no context"));
    EXPECT_TRUE(fails(aclrtSynchronizeStream(nullptr), 107002, "no context"));
    EXPECT_EQ(aclrtSetCurrentContext(context), 0);
    EXPECT_EQ(aclrtSynchronizeStream(nullptr), 0);
  }).join();
}

TEST_F(AclRuntime, OnlyCreatedContextsCanBeDestroyed) {
  aclrtContext by_default = nullptr;
  aclrtContext created = nullptr;
  aclrtContext current = nullptr;
  ASSERT_EQ(aclrtGetCurrentContext(&by_default), 0);
  ASSERT_EQ(aclrtCreateContext(&created, 0), 0);
  ASSERT_EQ(aclrtGetCurrentContext(&current), 0);
  EXPECT_EQ(current, created);
  EXPECT_TRUE(fails(aclrtDestroyContext(by_default), 100000, "aclrtResetDevice"));
  EXPECT_EQ(aclrtDestroyContext(created), 0);
  EXPECT_TRUE(fails(aclrtGetCurrentContext(&current), 107002, "no context"));
  EXPECT_TRUE(fails(aclrtSetCurrentContext(created), 100000, "destroyed"));
}

TEST_F(AclRuntime, ADestroyedStreamStaysInvalid) {
  aclrtStream first = nullptr;
  aclrtStream second = nullptr;
  aclrtStreamStatus status = ACL_STREAM_STATUS_RESERVED;
  ASSERT_EQ(aclrtCreateStream(&first), 0);
  EXPECT_EQ(aclrtStreamQuery(first, &status), 0);
  EXPECT_EQ(status, ACL_STREAM_STATUS_COMPLETE);
  EXPECT_EQ(aclrtDestroyStream(first), 0);
  ASSERT_EQ(aclrtCreateStreamWithConfig(&second, 0, ACL_STREAM_FAST_SYNC), 0);
  EXPECT_TRUE(fails(aclrtSynchronizeStream(first), 100000, "destroyed"));
  EXPECT_TRUE(fails(aclrtDestroyStream(first), 100000, "destroyed"));
  EXPECT_TRUE(fails(aclrtDestroyStream(nullptr), 100000, "stream is null"));
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(second, 1), 0);
  EXPECT_EQ(aclrtDestroyStreamForce(second), 0);
}

TEST_F(AclRuntime, AStreamEndsWithItsContext) {
  aclrtStream stream = nullptr;
  ASSERT_EQ(aclrtCreateStream(&stream), 0);
  ASSERT_EQ(aclrtResetDevice(0), 0);
  ASSERT_EQ(aclrtSetDevice(0), 0);
  EXPECT_TRUE(fails(aclrtSynchronizeStream(stream), 100000, "context has been destroyed"));
  EXPECT_EQ(aclrtDestroyStream(stream), 0);
}

struct Leftovers {
  Leftovers() {
    aclTensor* const tensor =
        aclCreateTensor(&size, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &size, 1, &value);
    uint64_t bytes = 0;
    EXPECT_EQ(aclrtCreateStream(&stream), 0);
    EXPECT_EQ(aclrtCreateEvent(&event), 0);
    EXPECT_EQ(aclnnLogAddExpGetWorkspaceSize(tensor, tensor, tensor, &bytes, &executor), 0);
    aclDestroyTensor(tensor);
  }

  int alive() const {
    aclrtStreamStatus status{};
    const int statuses[] = {aclrtStreamQuery(stream, &status), aclrtSynchronizeEvent(event),
                            aclSetAclOpExecutorRepeatable(executor)};
    return static_cast<int>(std::ranges::count(statuses, 0));
  }

  int64_t size = 1;
  float value = 0;
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  aclOpExecutor* executor = nullptr;
};

TEST_F(AclRuntime, AResetFreesWhatItsContextLeftAndFinalizingFreesTheRest) {
  ASSERT_EQ(aclInit(nullptr), 0);
  const Leftovers of_default;
  aclrtContext context = nullptr;
  ASSERT_EQ(aclrtCreateContext(&context, 0), 0);
  const Leftovers of_other;
  EXPECT_EQ(of_default.alive(), 3);
  ASSERT_EQ(aclrtResetDeviceForce(0), 0);
  EXPECT_EQ(of_default.alive(), 0);
  EXPECT_EQ(of_other.alive(), 3);
  ASSERT_EQ(aclFinalize(), 0);
  EXPECT_EQ(of_other.alive(), 0);
  EXPECT_TRUE(fails(aclrtDestroyStream(of_default.event), 100000, "is unknown"));
  EXPECT_EQ(aclrtDestroyEvent(of_default.event), 0);
  EXPECT_TRUE(fails(aclrtDestroyEvent(of_default.event), 100000, "destroyed"));
  EXPECT_EQ(aclDestroyAclOpExecutor(of_other.executor), 0);
  EXPECT_EQ(aclrtDestroyContext(context), 0);
}

TEST_F(AclRuntime, AnEventIsNotAStream) {
  aclrtEvent event = nullptr;
  ASSERT_EQ(aclrtCreateEvent(&event), 0);
  EXPECT_TRUE(fails(aclrtSynchronizeStream(event), 100000, "is unknown"));
  EXPECT_EQ(aclrtDestroyEvent(event), 0);
  EXPECT_TRUE(fails(aclrtSynchronizeEvent(event), 100000, "destroyed"));
}

TEST_F(AclRuntime, EventsMeasureMilliseconds) {
  using Clock = std::chrono::steady_clock;
  aclrtEvent earlier = nullptr;
  aclrtEvent later = nullptr;
  float ms = 0;
  ASSERT_EQ(aclrtCreateEvent(&earlier), 0);
  ASSERT_EQ(aclrtCreateEventExWithFlag(&later, ACL_EVENT_TIME_LINE), 0);
  const Clock::time_point start = Clock::now();
  EXPECT_EQ(aclrtRecordEvent(earlier, nullptr), 0);
  EXPECT_TRUE(fails(aclrtEventElapsedTime(&ms, earlier, later), 107006, "endEvent"));
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  EXPECT_EQ(aclrtRecordEvent(later, nullptr), 0);
  EXPECT_EQ(aclrtSynchronizeEvent(later), 0);
  EXPECT_EQ(aclrtEventElapsedTime(&ms, earlier, later), 0);
  EXPECT_GE(ms, 2);
  EXPECT_LE(ms, (std::chrono::duration<float, std::milli>(Clock::now() - start).count()));
  EXPECT_TRUE(fails(aclrtEventElapsedTime(&ms, later, earlier), 107007, "before"));
  EXPECT_EQ(aclrtDestroyEvent(earlier), 0);
  EXPECT_EQ(aclrtDestroyEvent(later), 0);
}

TEST_F(AclRuntime, OnlyEventsWithFlagsCanBeReset) {
  aclrtEvent plain = nullptr;
  aclrtEvent event = nullptr;
  aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_NOT_READY;
  ASSERT_EQ(aclrtCreateEvent(&plain), 0);
  ASSERT_EQ(aclrtCreateEventWithFlag(&event, ACL_EVENT_SYNC), 0);
  EXPECT_EQ(aclrtRecordEvent(event, nullptr), 0);
  EXPECT_EQ(aclrtStreamWaitEvent(nullptr, event), 0);
  EXPECT_EQ(aclrtQueryEventStatus(event, &status), 0);
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_COMPLETE);
  EXPECT_EQ(aclrtResetEvent(event, nullptr), 0);
  EXPECT_EQ(aclrtQueryEventStatus(event, &status), 0);
  EXPECT_EQ(status, ACL_EVENT_RECORDED_STATUS_NOT_READY);
  EXPECT_TRUE(fails(aclrtResetEvent(plain, nullptr), 207000, "plain event"));
  EXPECT_EQ(aclrtDestroyEvent(plain), 0);
  EXPECT_EQ(aclrtDestroyEvent(event), 0);
}

TEST_F(AclRuntime, BlocksAreAlignedAndFreedOnceByTheMatchingCall) {
  void* device = nullptr;
  void* host = nullptr;
  ASSERT_EQ(aclrtMallocAlign32(&device, 3, ACL_MEM_MALLOC_NORMAL_ONLY), 0);
  ASSERT_EQ(aclrtMallocHost(&host, 3), 0);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(device) % 64, 0U);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(host) % 64, 0U);
  EXPECT_TRUE(fails(aclrtFree(host), 100000, "aclrtMalloc returned"));
  EXPECT_TRUE(fails(aclrtFreeHost(device), 100000, "aclrtMallocHost returned"));
  EXPECT_TRUE(fails(aclrtFree(static_cast<char*>(device) + 1), 100000, "is unknown"));
  EXPECT_TRUE(fails(aclrtFree(nullptr), 100000, "devPtr is null"));
  ASSERT_EQ(aclrtResetDevice(0), 0);  // smart pointers often outlive the device
  EXPECT_EQ(aclrtFree(device), 0);
  EXPECT_EQ(aclrtFreeHost(host), 0);
  EXPECT_TRUE(fails(aclrtFree(device), 100000, "freed"));
}

TEST_F(AclRuntime, RefusesImpossibleSizes) {
  void* block = nullptr;
  EXPECT_TRUE(fails(aclrtMalloc(&block, 0, ACL_MEM_MALLOC_HUGE_FIRST), 100000, "size is 0"));
  EXPECT_TRUE(fails(aclrtMalloc(&block, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), 207001,
                    std::to_string(SIZE_MAX)));
  EXPECT_EQ(block, nullptr);
}

TEST_F(AclRuntime, CopiesAndFillsExactlyCountBytes) {
  std::array<char, 7> text = {"......"};
  EXPECT_EQ(aclrtMemset(text.data(), 6, 'a', 5), 0);
  EXPECT_EQ(aclrtMemsetAsync(text.data(), 6, 'b', 4, nullptr), 0);
  EXPECT_EQ(aclrtMemcpy(text.data(), 6, "cccccc", 3, ACL_MEMCPY_HOST_TO_DEVICE), 0);
  EXPECT_EQ(aclrtMemcpyAsync(text.data(), 6, "dddddd", 2, ACL_MEMCPY_DEVICE_TO_HOST, nullptr), 0);
  EXPECT_STREQ(text.data(), "ddcba.");
}

TEST_F(AclRuntime, RefusesBadCopiesAndFills) {
  std::array<char, 4> text = {"..."};
  char* const dst = text.data();
  constexpr aclrtMemcpyKind kKind = ACL_MEMCPY_HOST_TO_HOST;
  EXPECT_TRUE(fails(aclrtMemcpy(nullptr, 3, "abc", 3, kKind), 100000, "dst is null"));
  EXPECT_TRUE(fails(aclrtMemcpy(dst, 3, nullptr, 3, kKind), 100000, "src is null"));
  EXPECT_TRUE(fails(aclrtMemcpy(dst, 3, "abc", 0, kKind), 107000, "count is 0"));
  EXPECT_TRUE(fails(aclrtMemcpy(dst, 2, "abc", 3, kKind), 107000, "2 bytes"));
  EXPECT_TRUE(
      fails(aclrtMemcpy(dst, 3, "abc", 3, static_cast<aclrtMemcpyKind>(8)), 100000, "Kind 8"));
  EXPECT_TRUE(fails(aclrtMemcpyAsync(dst, 3, "abc", 3, kKind, nullptr), 207000, "host-to-host"));
  EXPECT_TRUE(fails(aclrtMemset(dst, 2, 'a', 3), 107000, "count is 3"));
  EXPECT_STREQ(dst, "...");
}

TEST(AclMessage, IsReadOnceByItsOwnThreadAndOutlivesLaterFailures) {
  aclrtFree(nullptr);
  std::thread([] { EXPECT_EQ(aclGetRecentErrMsg(), nullptr); }).join();
  const char* const message = aclGetRecentErrMsg();
  aclrtFreeHost(nullptr);
  EXPECT_STREQ(message, "aclrtFree: devPtr is null");
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclrtFreeHost: hostPtr is null");
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
}

TEST(AclDataType, Sizes) {
  EXPECT_EQ(aclDataTypeSize(ACL_BOOL), 1U);
  EXPECT_EQ(aclDataTypeSize(ACL_FLOAT16), 2U);
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2U);
  EXPECT_EQ(aclDataTypeSize(ACL_FLOAT), 4U);
  EXPECT_EQ(aclDataTypeSize(ACL_DOUBLE), 8U);
  EXPECT_EQ(aclDataTypeSize(ACL_DT_UNDEFINED), 0U);
}

TEST(AclFloat16, EveryFiniteValueAndMidpointConvertsAsInIeee) {
  const auto value_of = [](int bits) {
    return static_cast<float>(reference::decode(reference::kFloat16, static_cast<uint64_t>(bits)));
  };
  for (int bits = 0; bits <= 0xffff; ++bits) {
    const float value = value_of(bits);
    if (!std::isfinite(value)) continue;
    ASSERT_TRUE(reference::identical(aclFloat16ToFloat(static_cast<aclFloat16>(bits)), value))
        << bits;
    ASSERT_EQ(aclFloatToFloat16(value), bits);
    const float midpoint = (value + value_of(bits + 1)) / 2;
    if (std::isinf(midpoint)) continue;
    ASSERT_EQ(aclFloatToFloat16(midpoint), bits + bits % 2);
  }
}

TEST(AclFloat16, HasNoInfinityOrNan) {
  EXPECT_EQ(aclFloatToFloat16(65520), 0x7bff);
  EXPECT_EQ(aclFloatToFloat16(-INFINITY), 0xfbff);
  EXPECT_EQ(aclFloatToFloat16(NAN), 0x7bff);
  EXPECT_EQ(aclFloat16ToFloat(0x7c00), 65536);
  EXPECT_EQ(aclFloat16ToFloat(0x7e00), 98304);
}

}  // namespace
