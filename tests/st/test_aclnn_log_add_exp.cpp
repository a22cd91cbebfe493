// The system test of aclnnLogAddExp. It uses only the public acl interface, so it runs on an NPU
// too. References come from MPFR. On the CPU a result must be the correctly rounded one; on Ascend
// it must meet that device's contract. The cases that also meet the requested rtol, against the
// correctly rounded result, are counted: in bfloat16 that demands the same bits.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <memory>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "acl/acl.h"
#include "aclnn_log_add_exp.h"
#include "opdev/op_errno.h"
#include "support/reference.h"

namespace {

using Shape = std::vector<int64_t>;
using Values = std::vector<double>;

struct Type {
  aclDataType id;
  reference::Format format;
  double rtol;
};

constexpr Type kFloat32{ACL_FLOAT, reference::kFloat32, 1e-4};
constexpr Type kFloat16{ACL_FLOAT16, reference::kFloat16, 1e-3};
constexpr Type kBfloat16{ACL_BF16, reference::kBfloat16, 1e-3};

template <class... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  std::ostringstream text;
  text.precision(9);
  (text << ... << parts);
  throw std::runtime_error(text.str());
}

void expect_status(int status, int expected = ACL_SUCCESS) {
  const char* const message = status == ACL_SUCCESS ? nullptr : aclGetRecentErrMsg();
  if (status == expected) return;
  fail("status ", status, ", expected ", expected, ". ", message != nullptr ? message : "");
}

// Tensors

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  return count;
}

// Where a tensor's elements lie in its storage.
struct Layout {
  Shape shape;
  Shape strides;
  int64_t offset;
  int64_t storage_size;

  // The element that broadcasts to number `index` of a row-major tensor of shape `whole`.
  size_t locate(const Shape& whole, int64_t index) const {
    int64_t position = offset;
    for (size_t from_end = 1; from_end <= shape.size(); ++from_end) {
      const size_t axis = shape.size() - from_end;
      const int64_t extent = whole[whole.size() - from_end];
      if (shape[axis] != 1) position += index % extent * strides[axis];
      index /= extent;
    }
    return static_cast<size_t>(position);
  }
};

Layout dense(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
  return {shape, strides, 0, element_count(shape)};
}

using Memory = std::unique_ptr<void, decltype(&aclrtFree)>;

Memory allocate(size_t bytes) {
  void* data = nullptr;
  if (bytes != 0) expect_status(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  return {data, aclrtFree};
}

// A tensor on the device. Its buffer is random wherever `values` ends, and is longer than the
// declared storage so that a write past the end shows.
class Tensor {
 public:
  Tensor(const Type& type, const Layout& layout, Values values = {})
      : type_(type), layout_(layout) {
    constexpr size_t kGuardElements = 256;
    static std::mt19937_64 random(1);
    std::normal_distribution<double> normal(0, 3);
    const size_t size = static_cast<size_t>(layout.storage_size) + kGuardElements;
    while (values.size() < size) values.push_back(normal(random));

    bytes_ = size * width();
    std::vector<char> buffer(bytes_);
    for (size_t i = 0; i < size; ++i) {
      const uint64_t bits = reference::encode(type.format, values[i]);
      std::memcpy(&buffer[i * width()], &bits, width());  // hosts and NPUs are little-endian
    }
    memory_ = allocate(bytes_);
    expect_status(
        aclrtMemcpy(memory_.get(), bytes_, buffer.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE));
    descriptor_.reset(aclCreateTensor(layout.shape.data(), layout.shape.size(), type.id,
                                      layout.strides.data(), layout.offset, ACL_FORMAT_ND,
                                      &layout.storage_size, 1, memory_.get()));
    if (!descriptor_) fail("aclCreateTensor returned null");
  }

  const Type& type() const { return type_; }
  const Layout& layout() const { return layout_; }
  aclTensor* descriptor() const { return descriptor_.get(); }

  // The whole buffer.
  Values download() const {
    std::vector<char> buffer(bytes_);
    expect_status(
        aclrtMemcpy(buffer.data(), bytes_, memory_.get(), bytes_, ACL_MEMCPY_DEVICE_TO_HOST));
    Values values(bytes_ / width());
    for (size_t i = 0; i < values.size(); ++i) {
      uint64_t bits = 0;
      std::memcpy(&bits, &buffer[i * width()], width());
      values[i] = reference::decode(type_.format, bits);
    }
    return values;
  }

 private:
  size_t width() const { return static_cast<size_t>(type_.format.bytes); }

  Type type_;
  Layout layout_;
  size_t bytes_ = 0;
  Memory memory_{nullptr, aclrtFree};
  std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)> descriptor_{nullptr, aclDestroyTensor};
};

// Running and judging one call

void run_operator(const Tensor& x, const Tensor& y, const Tensor& out) {
  aclrtStream stream = nullptr;
  expect_status(aclrtCreateStream(&stream));
  const std::unique_ptr<void, decltype(&aclrtDestroyStream)> owner(stream, aclrtDestroyStream);
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  expect_status(aclnnLogAddExpGetWorkspaceSize(x.descriptor(), y.descriptor(), out.descriptor(),
                                               &workspace_size, &executor));
  const Memory workspace = allocate(workspace_size);
  expect_status(aclnnLogAddExp(workspace.get(), workspace_size, executor, stream));
  expect_status(aclrtSynchronizeStream(stream));
}

bool within(double rtol, double result, double expected) {
  if (!std::isfinite(expected)) return reference::identical(result, expected);
  return std::abs(result - expected) <= rtol * std::abs(expected);
}

// The state of the run.
bool on_cpu = false;
bool case_meets_rtol = true;

// Every element of `out` is right, and the rest of its buffer is as it was.
void check(const Tensor& x, const Tensor& y, const Tensor& out) {
  const Values xs = x.download();
  const Values ys = y.download();
  Values allowed = out.download();
  run_operator(x, y, out);
  const Values results = out.download();

  const Shape& shape = out.layout().shape;
  for (int64_t i = 0; i < element_count(shape); ++i) {
    const double a = xs[x.layout().locate(shape, i)];
    const double b = ys[y.layout().locate(shape, i)];
    const size_t at = out.layout().locate(shape, i);
    const double expected = reference::rounded(out.type().format, reference::Op::logaddexp, a, b);
    case_meets_rtol = case_meets_rtol && within(out.type().rtol, results[at], expected);
    if (on_cpu ? !reference::identical(results[at], expected)
               : !reference::meets_ascend_contract(out.type().format, a, b, results[at])) {
      fail("element ", i, ": logaddexp(", a, ", ", b, ") gave ", results[at], ", expected ",
           expected);
    }
    allowed[at] = results[at];
  }
  if (!std::equal(results.begin(), results.end(), allowed.begin(), reference::identical)) {
    fail("memory outside the output changed");
  }
}

void check_refused(int status, const aclTensor* x, const aclTensor* y, const Tensor& out) {
  const Values before = out.download();
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  expect_status(aclnnLogAddExpGetWorkspaceSize(x, y, out.descriptor(), &workspace_size, &executor),
                status);
  if (out.download() != before) fail("the output changed");
}

class Report {
 public:
  void run(const Type& type, const std::string& name, const std::function<void()>& test) {
    try {
      case_meets_rtol = true;
      test();
      std::printf("ok      %-8s  %s%s\n", type.format.name, name.c_str(),
                  case_meets_rtol ? "" : " (outside the requested rtol)");
      ++passed_;
      within_rtol_ += case_meets_rtol ? 1 : 0;
    } catch (const std::exception& error) {
      std::printf("FAILED  %-8s  %s: %s\n", type.format.name, name.c_str(), error.what());
      ++failed_;
    }
  }

  int finish() const {
    std::printf("%d of %d cases are within the requested rtol\n", within_rtol_, passed_ + failed_);
    std::printf("%d passed, %d failed\n", passed_, failed_);
    return failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  int passed_ = 0;
  int failed_ = 0;
  int within_rtol_ = 0;
};

// Cases

std::string to_string(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ",") + std::to_string(extent);
  return "[" + text + "]";
}

// What the Ascend kernel assumes of the hardware and no document promises. These run first, so that
// on a new device a failure names its cause.
void probe_assumptions(Report& report, const Type& type) {
  const auto probe = [&](const char* assumption, const Values& xs, const Values& ys) {
    const Layout layout = dense({static_cast<int64_t>(xs.size())});
    report.run(type, std::string("assumes ") + assumption, [&] {
      check({type, layout, xs}, {type, layout, ys}, {type, layout});
    });
  };
  const auto sweep = [](double from, double to) {
    Values values(20000);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = from + (to - from) * static_cast<double>(i) / 20000;
    return values;
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double nan = std::nan("");
  const double smallest = reference::decode(type.format, 1);
  const Values zeros(20000, 0.0);

  probe("that Max and Min pass NaN on from either side", {nan, 1}, {1, nan});
  probe("that infinities do not saturate", {kInfinity, -kInfinity}, {1, -kInfinity});
  probe("that Exp(-inf) is 0, and -0 + 0 is +0", {0.0, -0.0}, {-kInfinity, -kInfinity});
  probe("that Exp and Div are within 2 ULP, and all else rounds to nearest", zeros, sweep(-87, 0));
  // Here rounding x - y has already used half of the contract's error.
  Values tiny = sweep(8, 9);
  Values below = tiny;
  for (size_t i = 0; i < tiny.size(); ++i) {
    tiny[i] = std::exp(-tiny[i]) * (static_cast<double>(i % 97) / 32 - 2);
    below[i] = tiny[i] - below[i];
  }
  probe("that they leave room for the worst subtraction", tiny, below);
  probe("that Exp and Div give subnormals", zeros, sweep(-104, -87));
  probe("that subnormal inputs are kept", {100 * smallest}, {-kInfinity});
  report.run(type, "assumes that cores may write different bytes of one block", [&] {
    const Layout unaligned{{50'001}, {1}, 1, 50'002};
    check({type, unaligned}, {type, unaligned}, {type, unaligned});
  });
}

void test_shapes(Report& report, const Type& type) {
  const auto test = [&](const std::string& kind, const Shape& x, const Shape& y, const Shape& out) {
    report.run(type, kind + " " + to_string(x) + " + " + to_string(y), [&] {
      check({type, dense(x)}, {type, dense(y)}, {type, dense(out)});
    });
  };
  const auto same = [&](const std::string& kind, const Shape& shape) {
    test(kind, shape, shape, shape);
  };
  const auto both_orders = [&](const std::string& kind, const Shape& a, const Shape& b,
                               const Shape& out) {
    test(kind, a, b, out);
    test(kind, b, a, out);
  };

  same("dense", {1024});
  same("dense", {32, 64});
  same("dense", {4, 8, 32});
  same("large", {257, 1031});
  for (const int64_t length : {1, 7, 8, 9, 15, 17, 63, 65, 255, 257, 4095, 4097})
    same("tail", {length});

  for (const int64_t n : {3, 37, 256}) {
    both_orders("broadcast", {1}, {n}, {n});
    both_orders("broadcast", {1, n}, {11, n}, {11, n});
    both_orders("broadcast", {11, 1}, {1, n}, {11, n});
    both_orders("broadcast", {n}, {11, n}, {11, n});
    both_orders("broadcast", {1, 1, n}, {2, 5, n}, {2, 5, n});
  }
  for (const int64_t n : {5, 200, 1001, 9001}) {
    const int64_t m = 40'000 / n;
    test("several cores", {m, 1}, {n}, {m, n});
    test("several cores", {n}, {m, n}, {m, n});
  }
  both_orders("column", {301, 1}, {301, 3}, {301, 3});
  both_orders("middle axis", {4, 1, 19}, {4, 6, 19}, {4, 6, 19});

  same("rank 0", {});
  both_orders("rank 0", {}, {5, 7}, {5, 7});
  same("rank 8", {2, 3, 2, 1, 2, 3, 2, 2});
  test("rank 8", {2, 1, 3, 1, 2, 1, 3, 1}, {1, 3, 1, 2, 1, 3, 1, 2}, {2, 3, 3, 2, 2, 3, 3, 2});
  same("empty", {0});
  both_orders("empty", {4, 0, 3}, {1, 3}, {4, 0, 3});
}

void test_strides(Report& report, const Type& type) {
  const auto test = [&](const char* name, const Layout& x, const Layout& y, const Layout& out) {
    report.run(type, name, [&] { check({type, x}, {type, y}, {type, out}); });
  };
  const Shape shape = {20, 35};
  const Layout plain = dense(shape);
  const Layout transposed{shape, {1, 20}, 0, 700};
  const Layout sliced{shape, {50, 1}, 7, 1000};
  const Layout every_other{shape, {70, 2}, 1, 1400};
  const Layout shifted{shape, {35, 1}, 1, 701};

  test("transposed input", transposed, plain, plain);
  test("sliced input", plain, sliced, plain);
  test("input of every other element", every_other, plain, plain);
  test("expanded inputs", {shape, {0, 1}, 0, 35}, {shape, {1, 0}, 0, 20}, plain);
  test("expanded and strided input", {shape, {0, 3}, 2, 110}, plain, plain);
  test("both inputs expanded alike", {shape, {0, 1}, 0, 35}, {shape, {0, 0}, 0, 1}, plain);
  test("offset of one element", shifted, shifted, shifted);
  test("transposed output", plain, plain, transposed);
  test("sliced output", plain, dense({35}), sliced);
  test("all three strided", transposed, sliced, every_other);
  report.run(type, "in place", [&] {
    const Tensor x(type, plain);
    check(x, {type, dense({35})}, x);
  });
}

void test_values(Report& report, const Type& type) {
  constexpr int64_t kSamples = 4096;
  std::mt19937_64 random(2);
  const auto uniform = [&](double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(random);
  };
  const auto sample = [&](const char* name,
                          const std::function<std::pair<double, double>()>& draw) {
    Values xs(kSamples);
    Values ys(kSamples);
    for (size_t i = 0; i < xs.size(); ++i) std::tie(xs[i], ys[i]) = draw();
    const Layout layout = dense({kSamples});
    report.run(type, name, [&] { check({type, layout, xs}, {type, layout, ys}, {type, layout}); });
  };
  const auto all_pairs = [&](const char* name, const Values& values) {
    const auto n = static_cast<int64_t>(values.size());
    report.run(type, name, [&] {
      check({type, dense({n, 1}), values}, {type, dense({n}), values}, {type, dense({n, n})});
    });
  };

  // Rounding the inputs moves a result by 0.003 at most, so it stays inside the range.
  sample("results between -0.08 and -0.02", [&] {
    const double result = uniform(-0.077, -0.023);
    const double share = uniform(0.01, 0.99);
    return std::pair(result + std::log(share), result + std::log1p(-share));
  });
  sample("probabilities that sum to one", [&] {
    const double share = uniform(0.01, 0.99);
    return std::pair(std::log(share), std::log1p(-share));
  });
  sample("equal inputs", [&] {
    const double value = uniform(-10, 10);
    return std::pair(value, value);
  });
  sample("small terms beside zero", [&] { return std::pair(0.0, uniform(-80, -5)); });
  sample("inputs whose exp overflows or underflows", [&] {
    const double value = uniform(-2000, 2000);
    return std::pair(value, value + uniform(-8, 8));
  });

  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const double largest =
      reference::decode(type.format, reference::encode(type.format, kInfinity) - 1);
  const double smallest = reference::decode(type.format, 1);
  all_pairs("infinities", {kInfinity, -kInfinity, 1.5, -1.5});
  all_pairs("NaN", {std::nan(""), kInfinity, -kInfinity, 1.5});
  all_pairs("largest finite values", {largest, -largest, 1.5});
  all_pairs("zeros and subnormals", {0.0, -0.0, smallest, -smallest, -kInfinity});
}

void test_bad_input(Report& report, const Type& type) {
  const auto invalid = [&](const char* name, const Layout& x, const Layout& y, const Layout& out) {
    report.run(type, std::string("refuses ") + name, [&] {
      check_refused(ACLNN_ERR_PARAM_INVALID, Tensor(type, x).descriptor(),
                    Tensor(type, y).descriptor(), {type, out});
    });
  };
  const Layout four = dense({4});
  const Layout rank_nine = dense(Shape(9, 1));
  const Layout negative{{-4}, {1}, 0, 4};
  const Layout overflowing{{int64_t{1} << 32, int64_t{1} << 32}, {0, 0}, 0, 1};

  invalid("shapes that do not broadcast", four, dense({3}), four);
  invalid("a wrong output shape", four, four, dense({1, 4}));
  invalid("rank 9", rank_nine, rank_nine, rank_nine);
  invalid("a negative extent", negative, negative, negative);
  invalid("an element count that overflows", overflowing, overflowing, overflowing);
  invalid("a view past its storage", {{4}, {1}, 1, 4}, four, four);
  invalid("an output that overlaps itself", four, four, {{4}, {0}, 0, 4});

  report.run(type, "refuses a null input", [&] {
    check_refused(ACLNN_ERR_PARAM_NULLPTR, nullptr, Tensor(type, four).descriptor(), {type, four});
  });
  report.run(type, "refuses mixed types", [&] {
    const Tensor other(type.id == ACL_FLOAT16 ? kBfloat16 : kFloat16, four);
    check_refused(ACLNN_ERR_PARAM_INVALID, Tensor(type, four).descriptor(), other.descriptor(),
                  {type, four});
  });
  report.run(type, "refuses integers of the same width", [&] {
    const Type integer{type.format.bytes == 4 ? ACL_INT32 : ACL_INT16, type.format, 0};
    const Tensor input(integer, four);
    check_refused(ACLNN_ERR_PARAM_INVALID, input.descriptor(), input.descriptor(), {integer, four});
  });
}

}  // namespace

int main() try {
  expect_status(aclInit(nullptr));
  expect_status(aclrtSetDevice(0));
  const char* const device = aclrtGetSocName();
  std::printf("device: %s\n", device != nullptr ? device : "unknown");

  on_cpu = device != nullptr && std::strcmp(device, "cpu") == 0;

  Report report;
  for (const Type& type : {kFloat32, kFloat16, kBfloat16}) probe_assumptions(report, type);
  for (const Type& type : {kFloat32, kFloat16, kBfloat16}) {
    test_shapes(report, type);
    test_strides(report, type);
    test_values(report, type);
    test_bad_input(report, type);
  }
  expect_status(aclrtResetDevice(0));
  expect_status(aclFinalize());
  return report.finish();
} catch (const std::exception& error) {
  std::fprintf(stderr, "cannot use the device: %s\n", error.what());
  return EXIT_FAILURE;
}
