// A column plus a row, with 2^31 + 2^16 float16 results. Each is checked, and the call may need no
// memory beyond its tensors.
#include <sys/resource.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "support/reference.h"

namespace {

constexpr int64_t kRows = (1 << 15) + 1;
constexpr int64_t kColumns = 1 << 16;
constexpr int kPeriod =
    61;  // of the inputs; odd, so that an index that wraps lands on another value

double input(int64_t index) { return static_cast<double>(index % kPeriod) / 8; }

std::vector<uint16_t> inputs(int64_t count) {
  std::vector<uint16_t> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = encode(reference::kFloat16, input(i));
  return values;
}

aclTensor* tensor(std::vector<uint16_t>& values, int64_t rows, int64_t columns) {
  const int64_t shape[] = {rows, columns};
  return aclCreateTensor(shape, 2, ACL_FLOAT16, nullptr, 0, 0, ACL_FORMAT_ND, values.data());
}

int64_t peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss / 1024;
}

}  // namespace

int main() {
  std::vector<uint16_t> column = inputs(kRows);
  std::vector<uint16_t> row = inputs(kColumns);
  std::vector<uint16_t> out(kRows * kColumns, 0xffff);
  const int64_t before = peak_mebibytes();
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  const aclnnStatus status =
      aclnnLogAddExpGetWorkspaceSize(tensor(column, kRows, 1), tensor(row, 1, kColumns),
                                     tensor(out, kRows, kColumns), &workspace, &executor);
  std::vector<char> memory(workspace);
  if (status != 0 || aclnnLogAddExp(memory.data(), workspace, executor, nullptr) != 0) {
    std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    return EXIT_FAILURE;
  }
  const int64_t growth = peak_mebibytes() - before;

  // The first period is checked against MPFR, and every element against that.
  int64_t wrong = 0;
  for (int64_t i = 0; i < kRows; ++i) {
    const uint16_t* const first_period = &out[i % kPeriod * kColumns];
    for (int64_t j = 0; j < kColumns; ++j) {
      const uint16_t bits = out[i * kColumns + j];
      const bool right =
          i < kPeriod && j < kPeriod
              ? meets_ascend_contract(reference::kFloat16, reference::Op::logaddexp, false,
                                      input(i), input(j), decode(reference::kFloat16, bits))
              : bits == first_period[j % kPeriod];
      wrong += right ? 0 : 1;
    }
  }
  std::printf("%s: %ld of %zu results wrong; peak memory grew by %ld MiB\n", aclrtGetSocName(),
              wrong, out.size(), growth);
  // The simulator's own trace grows with the work.
  const bool on_cpu = aclrtGetSocName()[0] == 'c';
  return wrong == 0 && (!on_cpu || growth < 16) ? EXIT_SUCCESS : EXIT_FAILURE;
}
