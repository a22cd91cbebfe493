// Lets memory run out at each allocation of a call in turn. A program of its own, since it replaces
// operator new.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <new>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "logaddexp/logaddexp.h"

namespace {

constexpr int64_t kPlenty = std::numeric_limits<int64_t>::max();
std::atomic<int64_t> allocations_left = kPlenty;

}  // namespace

// Not inlined, or GCC would see free() meet operator new.
[[gnu::noinline]] void* operator new(size_t size) {
  void* const block = allocations_left-- > 0 ? std::malloc(std::max<size_t>(size, 1)) : nullptr;
  if (block == nullptr) throw std::bad_alloc();
  return block;
}
[[gnu::noinline]] void operator delete(void* block) noexcept { std::free(block); }
[[gnu::noinline]] void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

namespace {

namespace lae = logaddexp;

// Runs call() with 0, 1, 2... allocations allowed, until it wants no more, and check(succeeded)
// after each run. Returns how many runs ran out.
template <class Call, class Check>
int64_t starve(const Call& call, const Check& check) {
  for (int64_t allowed = 0;; ++allowed) {
    allocations_left = allowed;
    const bool succeeded = call();
    const bool ran_out = allocations_left.exchange(kPlenty) < 0;
    SCOPED_TRACE(allowed);
    check(succeeded);
    if (ran_out) continue;
    EXPECT_TRUE(succeeded);
    return allowed;
  }
}

template <class Call>
bool has_memory_for(const Call& call) {
  try {
    call();
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

// Also clears them for the next run.
bool all_are(std::vector<float>& values, float expected) {
  const bool all = std::ranges::all_of(
      values, [&](float value) { return std::abs(value - expected) <= 1e-6F * expected; });
  std::ranges::fill(values, 0.0F);
  return all;
}

TEST(OutOfMemory, AForwardCallMakesDoWithFewerThreads) {
  const std::vector<float> x(1 << 18, 3);
  std::vector<float> out(x.size());
  lae::set_num_threads(4);
  lae::isa();  // the first use of the settings allocates
  const auto call = [&] { return has_memory_for([&] { lae::logaddexp2(x, x, out); }); };
  EXPECT_GT(starve(call, [&](bool) { EXPECT_TRUE(all_are(out, 4)); }), 0);
}

TEST(OutOfMemory, ASummedGradientThrows) {
  constexpr int64_t kRows = 1 << 16;
  const std::vector<float> ones(kRows * 4, 1);
  std::vector<float> grad_y(4);
  const lae::ConstView matrix(ones.data(), {kRows, 4});
  const auto call = [&] {
    return has_memory_for([&] {
      lae::logaddexp_backward(matrix, matrix, {ones.data(), 4}, std::nullopt, lae::View(grad_y));
    });
  };
  const auto check = [&](bool succeeded) {
    EXPECT_TRUE(all_are(grad_y, succeeded ? kRows / 2.0F : 0));
  };
  EXPECT_GT(starve(call, check), 0);
}

TEST(OutOfMemory, AnAclnnProgramGetsAStatusAndAMessage) {
  const int64_t shape[] = {3, 5};
  const int64_t transposed[] = {1, 3};
  std::vector<float> zeros(15);
  std::vector<float> result(15);
  const auto call = [&] {
    const auto tensor = [&](const int64_t* strides, float* data) {
      return aclCreateTensor(shape, 2, ACL_FLOAT, strides, 0, ACL_FORMAT_ND, shape, 2, data);
    };
    aclTensor* const x = tensor(nullptr, zeros.data());
    aclTensor* const y = tensor(transposed, zeros.data());
    aclTensor* const out = tensor(nullptr, result.data());
    aclrtStream stream = nullptr;
    aclOpExecutor* executor = nullptr;
    uint64_t bytes = 0;
    void* workspace = nullptr;
    const bool succeeded =
        aclrtSetDevice(0) == 0 && aclrtCreateStream(&stream) == 0 &&
        aclnnLogAddExpGetWorkspaceSize(x, y, out, &bytes, &executor) == 0 &&
        (bytes == 0 || aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0) &&
        aclnnLogAddExp(workspace, bytes, executor, stream) == 0;
    if (workspace != nullptr) aclrtFree(workspace);
    if (stream != nullptr) aclrtDestroyStream(stream);
    for (const aclTensor* each : {x, y, out}) aclDestroyTensor(each);
    return succeeded;
  };
  const auto check = [&](bool succeeded) {
    EXPECT_EQ(aclGetRecentErrMsg() == nullptr, succeeded);
    EXPECT_TRUE(all_are(result, std::log(2.0F)) || !succeeded);
  };
  EXPECT_GT(starve(call, check), 10);
}

}  // namespace
