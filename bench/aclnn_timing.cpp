// Times aclnnLogAddExp with events. It uses only the public acl interface, so it runs on an NPU.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"

namespace {

constexpr int64_t kSide = 4096;
constexpr int64_t kElements = kSide * kSide;
constexpr int kDefaultRounds = 7;
constexpr int kCallsPerRound = 4;

using Shape = std::vector<int64_t>;

struct Type {
  const char* name;
  aclDataType id;
  int fraction_bits;
  uint32_t one;  // its bits
};

constexpr Type kTypes[] = {{"float32", ACL_FLOAT, 23, 0x3f800000},
                           {"float16", ACL_FLOAT16, 10, 0x3c00},
                           {"bfloat16", ACL_BF16, 7, 0x3f80}};

struct Case {
  Shape x, y, out;
};

// Dense comes first: the others are compared with it.
std::vector<Case> cases() {
  const Shape square = {kSide, kSide};
  const Shape cube = {16, kSide / 16, kSide};
  std::vector<Case> all = {{square, square, square},     {{1}, {kElements}, {kElements}},
                           {{1, kSide}, square, square}, {{kSide, 1}, {1, kSide}, square},
                           {{kSide}, square, square},    {{1, 1, kSide}, cube, cube}};
  for (const int64_t length : {2, 3, 8, 17, 63}) {
    const Shape rows = {kElements / length, length};
    all.push_back({{length}, rows, rows});
    all.push_back({{rows[0], 1}, rows, rows});
  }
  return all;
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ",") + std::to_string(extent);
  return "[" + text + "]";
}

void check(int status) {
  if (status == ACL_SUCCESS) return;
  const char* const message = aclGetRecentErrMsg();
  throw std::runtime_error("status " + std::to_string(status) + ": " +
                           (message != nullptr ? message : "no message"));
}

using Handle = std::unique_ptr<void, aclError (*)(void*)>;
using Tensor = std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>;

Handle create(aclError (*make)(void**), aclError (*destroy)(void*)) {
  void* handle = nullptr;
  check(make(&handle));
  return {handle, destroy};
}

Handle allocate(size_t bytes) {
  void* data = nullptr;
  if (bytes != 0) check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  return {data, aclrtFree};
}

// Values of either sign between 1/4 and 4.
Handle random_buffer(const Type& type, std::mt19937& random) {
  const size_t width = aclDataTypeSize(type.id);
  const uint32_t binade = uint32_t{1} << type.fraction_bits;
  std::vector<char> bytes(kElements * width);
  for (size_t at = 0; at < bytes.size(); at += width) {
    const auto draw = static_cast<uint32_t>(random());
    const uint32_t sign = draw >> 31 << (8 * width - 1);
    const uint32_t bits = sign | (type.one - 2 * binade + draw % (4 * binade));
    std::memcpy(&bytes[at], &bits, width);  // hosts and NPUs are little-endian
  }
  Handle buffer = allocate(bytes.size());
  check(aclrtMemcpy(buffer.get(), bytes.size(), bytes.data(), bytes.size(),
                    ACL_MEMCPY_HOST_TO_DEVICE));
  return buffer;
}

// Each call of a round has buffers of its own. One set would fit in a 910B3's 192 MiB of L2.
struct Buffers {
  Handle x, y, out;
};

Tensor describe(const Type& type, const Shape& shape, const Handle& buffer) {
  Tensor tensor(aclCreateTensor(shape.data(), shape.size(), type.id, nullptr, 0, ACL_FORMAT_ND,
                                shape.data(), shape.size(), buffer.get()),
                aclDestroyTensor);
  if (!tensor) throw std::runtime_error("aclCreateTensor returned null");
  return tensor;
}

// Phase one is done beforehand, so the events enclose nothing but launches.
double seconds_per_call(const Type& type, const Case& shapes, const std::vector<Buffers>& sets,
                        aclrtStream stream) {
  std::vector<Tensor> tensors;
  std::vector<aclOpExecutor*> executors;
  uint64_t workspace_size = 0;  // the same for each call
  for (const Buffers& set : sets) {
    const aclTensor* const x = tensors.emplace_back(describe(type, shapes.x, set.x)).get();
    const aclTensor* const y = tensors.emplace_back(describe(type, shapes.y, set.y)).get();
    const aclTensor* const out = tensors.emplace_back(describe(type, shapes.out, set.out)).get();
    check(aclnnLogAddExpGetWorkspaceSize(x, y, out, &workspace_size, &executors.emplace_back()));
  }
  const Handle workspace = allocate(workspace_size);
  const Handle start = create(aclrtCreateEvent, aclrtDestroyEvent);
  const Handle end = create(aclrtCreateEvent, aclrtDestroyEvent);
  check(aclrtRecordEvent(start.get(), stream));
  for (aclOpExecutor* const executor : executors)
    check(aclnnLogAddExp(workspace.get(), workspace_size, executor, stream));
  check(aclrtRecordEvent(end.get(), stream));
  check(aclrtSynchronizeStream(stream));
  float milliseconds = 0;
  check(aclrtEventElapsedTime(&milliseconds, start.get(), end.get()));
  return static_cast<double>(milliseconds) / 1e3 / static_cast<double>(sets.size());
}

void measure(const Type& type, int rounds) {
  const Handle stream = create(aclrtCreateStream, aclrtDestroyStream);
  std::mt19937 random(1);
  std::vector<Buffers> sets;
  while (sets.size() < kCallsPerRound) {
    sets.push_back(
        {random_buffer(type, random), random_buffer(type, random), random_buffer(type, random)});
  }
  seconds_per_call(type, cases().front(), sets, stream.get());  // loads the kernel

  double dense = 0;
  for (const Case& shapes : cases()) {
    std::vector<double> times(static_cast<size_t>(rounds));
    for (double& time : times) time = seconds_per_call(type, shapes, sets, stream.get());
    const double best = *std::min_element(times.begin(), times.end());
    if (dense == 0) dense = best;
    const auto elements = static_cast<double>(element_count(shapes.x) + element_count(shapes.y) +
                                              element_count(shapes.out));
    const double bytes = elements * static_cast<double>(aclDataTypeSize(type.id));
    std::printf("%-9s %-28s %10.1f %8.1f %9.3f\n", type.name,
                (to_string(shapes.x) + " + " + to_string(shapes.y)).c_str(), best * 1e6,
                bytes / best / 1e9, best / dense);
    std::fflush(stdout);
  }
}

// 0 if the options are wrong.
int rounds_from(const std::vector<std::string>& options) {
  if (options.empty()) return kDefaultRounds;
  if (options.size() != 2 || options[0] != "--rounds") return 0;
  char* end = nullptr;
  const long rounds = std::strtol(options[1].c_str(), &end, 10);
  return *end == '\0' && rounds >= 1 && rounds <= 1000 ? static_cast<int>(rounds) : 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> options(argv + 1, argv + argc);
  const int rounds = rounds_from(options);
  if (rounds == 0) {
    const bool asked = options[0] == "--help" || options[0] == "-h";
    std::fprintf(asked ? stdout : stderr,
                 "usage: aclnn_timing [--rounds <1 to 1000, default %d>]\n", kDefaultRounds);
    return asked ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  const char* const device = aclrtGetSocName();
  std::printf("device: %s. Best of %d rounds of %d calls; GB/s counts each operand once.\n",
              device != nullptr ? device : "unknown", rounds, kCallsPerRound);
  std::printf("%-9s %-28s %10s %8s %9s\n", "type", "shapes", "us", "GB/s", "vs dense");
  for (const Type& type : kTypes) measure(type, rounds);
  check(aclrtResetDevice(0));
  check(aclFinalize());
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return EXIT_FAILURE;
}
