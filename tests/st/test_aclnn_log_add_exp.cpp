// The system test of aclnnLogAddExp and aclnnLogAddExp2. It uses only the public acl interface, so
// it runs on an NPU too. On every device each result must be within the requested rtol, with no
// atol, of MPFR's correctly rounded one: in bfloat16 that demands the same bits. It must also meet
// the device's own contract, which alone judges a float32 subnormal, since rounding the reference
// can move that by more than the rtol.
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
#include "aclnnop/aclnn_logaddexp2.h"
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

// What only an input may be. A format without precision is an integer.
constexpr Type kOtherInputs[] = {
    {ACL_DOUBLE, reference::kFloat64, 0}, {ACL_BOOL, {"bool", 1, 0, 0}, 0},
    {ACL_INT8, {"int8", 1, 0, 0}, 0},     {ACL_UINT8, {"uint8", 1, 0, 0}, 0},
    {ACL_INT16, {"int16", 2, 0, 0}, 0},   {ACL_UINT16, {"uint16", 2, 0, 0}, 0},
    {ACL_INT32, {"int32", 4, 0, 0}, 0},   {ACL_UINT32, {"uint32", 4, 0, 0}, 0},
    {ACL_INT64, {"int64", 8, 0, 0}, 0},   {ACL_UINT64, {"uint64", 8, 0, 0}, 0}};

uint64_t encode(const Type& type, double value) {
  if (type.format.precision != 0) return reference::encode(type.format, value);
  if (type.id == ACL_BOOL) return value > 0 ? 1 : 0;
  return static_cast<uint64_t>(std::llround(type.format.name[0] == 'u' ? std::abs(value) : value));
}

double decode(const Type& type, uint64_t bits) {
  if (type.format.precision != 0) return reference::decode(type.format, bits);
  if (type.format.name[0] != 'i') return static_cast<double>(bits);
  const int unused = 64 - 8 * type.format.bytes;
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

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
  aclFormat format = ACL_FORMAT_ND;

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
using Descriptor = std::unique_ptr<aclTensor, decltype(&aclDestroyTensor)>;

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
      const uint64_t bits = encode(type, values[i]);
      std::memcpy(&buffer[i * width()], &bits, width());  // hosts and NPUs are little-endian
    }
    memory_ = allocate(bytes_);
    expect_status(
        aclrtMemcpy(memory_.get(), bytes_, buffer.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE));
    descriptor_.reset(aclCreateTensor(layout.shape.data(), layout.shape.size(), type.id,
                                      layout.strides.data(), layout.offset, layout.format,
                                      &layout.storage_size, 1, memory_.get()));
    if (!descriptor_) fail("aclCreateTensor returned null");
  }

  const Type& type() const { return type_; }
  const Layout& layout() const { return layout_; }
  aclTensor* descriptor() const { return descriptor_.get(); }
  void* data() const { return memory_.get(); }

  // The whole buffer.
  Values download() const {
    std::vector<char> buffer(bytes_);
    expect_status(
        aclrtMemcpy(buffer.data(), bytes_, memory_.get(), bytes_, ACL_MEMCPY_DEVICE_TO_HOST));
    Values values(bytes_ / width());
    for (size_t i = 0; i < values.size(); ++i) {
      uint64_t bits = 0;
      std::memcpy(&bits, &buffer[i * width()], width());
      values[i] = decode(type_, bits);
    }
    return values;
  }

 private:
  size_t width() const { return static_cast<size_t>(type_.format.bytes); }

  Type type_;
  Layout layout_;
  size_t bytes_ = 0;
  Memory memory_{nullptr, aclrtFree};
  Descriptor descriptor_{nullptr, aclDestroyTensor};
};

// Running and judging one call

// The state of the run.
bool on_cpu = false;
bool in_base_2 = false;
bool is_fast = false;

aclnnStatus phase_one(const aclTensor* x, const aclTensor* y, aclTensor* out,
                      uint64_t* workspace_size, aclOpExecutor** executor) {
  return in_base_2 ? aclnnLogAddExp2GetWorkspaceSize(x, y, out, workspace_size, executor)
                   : aclnnLogAddExpGetWorkspaceSize(x, y, out, workspace_size, executor);
}

// Phase one makes it, and run() is phase two.
class Executor {
 public:
  Executor(const aclTensor* x, const aclTensor* y, aclTensor* out) {
    expect_status(phase_one(x, y, out, &workspace_size_, &handle_));
  }

  aclOpExecutor* handle() const { return handle_; }

  void run() const {
    aclrtStream stream = nullptr;
    expect_status(aclrtCreateStream(&stream));
    const std::unique_ptr<void, decltype(&aclrtDestroyStream)> owner(stream, aclrtDestroyStream);
    const Memory workspace = allocate(workspace_size_);
    expect_status((in_base_2 ? aclnnLogAddExp2 : aclnnLogAddExp)(workspace.get(), workspace_size_,
                                                                 handle_, stream));
    expect_status(aclrtSynchronizeStream(stream));
  }

 private:
  uint64_t workspace_size_ = 0;
  aclOpExecutor* handle_ = nullptr;
};

bool within(double rtol, double result, double expected) {
  if (!std::isfinite(expected)) return reference::identical(result, expected);
  return std::abs(result - expected) <= rtol * std::abs(expected);
}

bool is_right(const Type& type, double x, double y, double result, double expected) {
  const reference::Op op = in_base_2 ? reference::Op::logaddexp2 : reference::Op::logaddexp;
  if (on_cpu && !is_fast) return reference::identical(result, expected);
  const bool is_subnormal =
      type.id == ACL_FLOAT && std::fpclassify(static_cast<float>(expected)) == FP_SUBNORMAL;
  return (is_fast || is_subnormal || within(type.rtol, result, expected)) &&
         reference::meets_ascend_contract(type.format, op, is_fast, x, y, result);
}

// After compute(), every element of `out` is right, and the rest of its buffer is as it was.
void check(const Tensor& x, const Tensor& y, const Tensor& out,
           const std::function<void()>& compute) {
  const Values xs = x.download();
  const Values ys = y.download();
  Values allowed = out.download();
  compute();
  const Values results = out.download();

  const Shape& shape = out.layout().shape;
  for (int64_t i = 0; i < element_count(shape); ++i) {
    const reference::Format& format = out.type().format;
    const auto cast = [&](double value) {
      return reference::decode(format, reference::encode(format, value));
    };
    const double a = cast(xs[x.layout().locate(shape, i)]);
    const double b = cast(ys[y.layout().locate(shape, i)]);
    const size_t at = out.layout().locate(shape, i);
    const double expected = reference::rounded(
        format, in_base_2 ? reference::Op::logaddexp2 : reference::Op::logaddexp, a, b);
    if (!is_right(out.type(), a, b, results[at], expected)) {
      fail("element ", i, ": logaddexp(", a, ", ", b, ") gave ", results[at], ", expected ",
           expected);
    }
    allowed[at] = results[at];
  }
  if (!std::equal(results.begin(), results.end(), allowed.begin(), reference::identical)) {
    fail("memory outside the output changed");
  }
}

void check(const Tensor& x, const Tensor& y, const Tensor& out) {
  check(x, y, out, [&] { Executor(x.descriptor(), y.descriptor(), out.descriptor()).run(); });
}

void check_refused(int status, const aclTensor* x, const aclTensor* y, const Tensor& out) {
  const Values before = out.download();
  uint64_t workspace_size = 0;
  aclOpExecutor* executor = nullptr;
  expect_status(phase_one(x, y, out.descriptor(), &workspace_size, &executor), status);
  if (out.download() != before) fail("the output changed");
}

class Report {
 public:
  void run(const Type& type, const std::string& name, const std::function<void()>& test) {
    const char* const base = in_base_2 ? "base 2: " : "";
    try {
      test();
      std::printf("ok      %-8s  %s%s\n", type.format.name, base, name.c_str());
      ++passed_;
    } catch (const std::exception& error) {
      std::printf("FAILED  %-8s  %s%s: %s\n", type.format.name, base, name.c_str(), error.what());
      ++failed_;
    }
  }

  int finish() const {
    std::printf("%d passed, %d failed\n", passed_, failed_);
    return failed_ == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  int passed_ = 0;
  int failed_ = 0;
};

// Cases

std::string to_string(const Shape& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : ",") + std::to_string(extent);
  return "[" + text + "]";
}

void set_mode(bool fast) {
  is_fast = fast;
  setenv("LOGADDEXP_MODE", fast ? "fast" : "accurate", 1);
}

// What the Ascend kernel assumes of the hardware and no document promises. These run first, so that
// on a new device a failure names its cause. The later stages would hide an inexact Exp or Div, so
// those are probed in the fast mode.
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
  set_mode(true);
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
  set_mode(false);
  probe("that subnormal inputs are kept", {100 * smallest}, {-kInfinity});
  probe("that Exp and Div keep their signs at 0", zeros, sweep(-300, -104));
  probe("that comparisons tell subnormals apart", zeros,
        sweep(type.id == ACL_FLOAT16 ? -18 : -104, -9));
  // Of probabilities that sum to one, every `step`-th among plain pairs.
  const auto cancelling = [&](const char* assumption, size_t step) {
    Values xs = sweep(1, 9);
    Values ys(xs.size(), -50);
    for (size_t i = 0; i < xs.size(); i += step) {
      const double share = xs[i] / 10;
      xs[i] = std::log(share);
      ys[i] = std::log1p(-share);
    }
    xs[5] = nan;  // which has to become an offset of 0 in the second stage's table
    probe(assumption, xs, ys);
  };
  cancelling("that sums and products round exactly once", 1);
  cancelling("that GatherMask's count is ready when it returns, and that stores keep their order",
             37);
  report.run(type, "assumes that CANN's Cast rounds to nearest", [&] {
    const Layout layout = dense({20000});
    for (const Type& from : {kOtherInputs[0], kOtherInputs[8]}) {
      check({from, layout, sweep(-3001, 60001)}, {type, dense({}), {-kInfinity}}, {type, layout});
    }
  });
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

void test_ways_to_call(Report& report, const Type& type) {
  report.run(type, "aclCreateTensor with eight arguments", [&] {
    const Layout layout = dense({4, 2});
    const Tensor x(type, layout), y(type, layout), out(type, layout);
    const auto describe = [&](const Tensor& tensor) {
      return Descriptor(aclCreateTensor(layout.shape.data(), 2, type.id, nullptr, 0, 0,
                                        ACL_FORMAT_ND, tensor.data()),
                        aclDestroyTensor);
    };
    check(x, y, out,
          [&] { Executor(describe(x).get(), describe(y).get(), describe(out).get()).run(); });
  });
  report.run(type, "a call from CANN's cache, at new addresses", [&] {
    const Layout shifted{{5, 19}, {19, 1}, 3, 98};
    const Tensor first(type, shifted), second(type, shifted), out(type, shifted);
    check(first, second, out);
    check(out, first, second);
  });
  report.run(type, "a repeatable executor, at new addresses", [&] {
    const Layout layout = dense({3, 43});  // which no other case has put in the cache
    const Tensor x(type, layout), y(type, layout), out(type, layout), other(type, layout);
    const Executor executor(x.descriptor(), y.descriptor(), out.descriptor());
    const std::unique_ptr<aclOpExecutor, decltype(&aclDestroyAclOpExecutor)> owner(
        executor.handle(), aclDestroyAclOpExecutor);
    expect_status(aclSetAclOpExecutorRepeatable(executor.handle()));
    check(x, y, out, [&] { executor.run(); });
    expect_status(aclSetInputTensorAddr(executor.handle(), 1, y.descriptor(), other.data()));
    check(x, other, out, [&] { executor.run(); });
  });
}

void test_types(Report& report, const Type& type) {
  std::vector<Type> inputs{kFloat32, kFloat16, kBfloat16};
  inputs.insert(inputs.end(), std::begin(kOtherInputs), std::end(kOtherInputs));
  const Shape shape = {6, 35};
  for (const Type& x : inputs) {
    report.run(type, std::string("from ") + x.format.name + " and every type", [&] {
      for (const Type& y : inputs) check({x, dense(shape)}, {y, dense({35})}, {type, dense(shape)});
    });
    report.run(type, std::string("from strided and expanded ") + x.format.name, [&] {
      check({x, {shape, {1, 7}, 3, 300}}, {x, {shape, {2, 0}, 1, 12}},
            {type, {shape, {1, 6}, 0, 210}});
    });
  }
}

void test_formats(Report& report, const Type& type) {
  for (const auto& [format, rank] : {std::pair(ACL_FORMAT_UNDEFINED, 2),
                                     {ACL_FORMAT_NC, 2},
                                     {ACL_FORMAT_NCL, 3},
                                     {ACL_FORMAT_NCHW, 4},
                                     {ACL_FORMAT_NHWC, 4},
                                     {ACL_FORMAT_HWCN, 4},
                                     {ACL_FORMAT_NCDHW, 5},
                                     {ACL_FORMAT_NDHWC, 5}}) {
    Layout layout = dense(Shape(rank, 3));
    layout.format = format;
    report.run(type, "aclFormat " + std::to_string(format), [&] {
      check({type, layout}, {kOtherInputs[6], layout}, {type, layout});
    });
  }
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

  const double ln_base = in_base_2 ? std::log(2.0) : 1;
  sample("standard normal", [&] {
    std::normal_distribution<double> normal;
    return std::pair<double, double>{normal(random), normal(random)};
  });
  // Rounding the inputs moves a result by 0.003 at most, so it stays inside the range.
  sample("results between -0.08 and -0.02", [&] {
    const double result = uniform(-0.077, -0.023);
    const double share = uniform(0.01, 0.99);
    return std::pair(result + std::log(share) / ln_base, result + std::log1p(-share) / ln_base);
  });
  sample("probabilities that sum to one", [&] {
    const double share = uniform(0.01, 0.99);
    return std::pair(std::log(share) / ln_base, std::log1p(-share) / ln_base);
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
  all_pairs("results near zero", {-0.8086704015731812, -0.5895980000495911, -0.411865234375,
                                  -1.0859375, -1.0703125, -0.419921875, -1});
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
  report.run(type, "refuses a complex input", [&] {
    const Tensor complex({ACL_COMPLEX64, reference::kFloat64, 0}, four);
    check_refused(ACLNN_ERR_PARAM_INVALID, Tensor(type, four).descriptor(), complex.descriptor(),
                  {type, four});
  });
  report.run(type, "refuses an output of an input's type", [&] {
    const Tensor input(type, four);
    for (const Type& other : kOtherInputs) {
      check_refused(ACLNN_ERR_PARAM_INVALID, input.descriptor(), input.descriptor(), {other, four});
    }
  });
}

}  // namespace

int main() try {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // so that a report shows how far a crash got
  set_mode(false);
  expect_status(aclInit(nullptr));
  expect_status(aclrtSetDevice(0));
  const char* const device = aclrtGetSocName();
  std::printf("device: %s\n", device != nullptr ? device : "unknown");

  on_cpu = device != nullptr && std::strcmp(device, "cpu") == 0;

  Report report;
  for (const Type& type : {kFloat32, kFloat16, kBfloat16}) probe_assumptions(report, type);
  for (const Type& type : {kFloat32, kFloat16, kBfloat16}) {
    for (const bool base_2 : {false, true}) {
      in_base_2 = base_2;
      if (!base_2) test_shapes(report, type);  // which tiling treats alike in both
      test_strides(report, type);
      test_ways_to_call(report, type);
      test_types(report, type);
      test_formats(report, type);
      test_values(report, type);
      test_bad_input(report, type);
    }
  }
  expect_status(aclrtResetDevice(0));
  expect_status(aclFinalize());
  return report.finish();
} catch (const std::exception& error) {
  std::fprintf(stderr, "cannot use the device: %s\n", error.what());
  return EXIT_FAILURE;
}
