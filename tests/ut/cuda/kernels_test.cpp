// What holds for every kernel of the build.

#include <gtest/gtest.h>

#include <sstream>
#include <string>

#include "ptx/build.h"
#include "ptx/launch.h"

namespace logaddexp::ptx {
namespace {

// Where this is skipped, the other suites have no back end named cuda.
TEST(CudaKernels, AreKnownToTheRunner) {
  if (const auto& why = obstacle()) GTEST_SKIP() << *why;
  ASSERT_FALSE(modules().empty());
  decode_all_kernels();
}

// The driver reserves the largest stack for every thread that the GPU can hold, and growing it from
// the default of 1 KB may block.
TEST(CudaKernels, FitTheDefaultStack) {
  std::istringstream usage(resource_usage());
  std::string kernel;
  int kernels = 0;
  for (std::string word; usage >> word;) {
    if (word == "Function") std::getline(usage >> std::ws, kernel, ':');
    if (!word.starts_with("STACK:")) continue;
    ++kernels;
    EXPECT_LE(std::stoi(word.substr(word.find(':') + 1)), 1024) << demangled(kernel);
  }
  if (usage.str().find("Fatbin elf code") == std::string::npos) {
    GTEST_SKIP() << obstacle().value_or("the build has no machine code");
  }
  EXPECT_GT(kernels, 0);
}

}  // namespace
}  // namespace logaddexp::ptx
