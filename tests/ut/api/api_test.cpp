// The public C++ calls and settings.

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "dispatch/dispatch.h"
#include "logaddexp/cuda.h"
#include "logaddexp/logaddexp.h"
#include "logaddexp/scalar.h"
#include "support/reference.h"
#include "support/samples.h"
#include "ut/throws.h"

namespace logaddexp::test {
namespace {

// An operation's public functions.
struct Functions {
  using Gradient = const std::optional<View>&;

  friend std::ostream& operator<<(std::ostream& text, const Functions& functions) {
    return text << functions.name;
  }

  const char* name;
  reference::Op op;
  float16 (*of_float16)(float16, float16, Mode);
  bfloat16 (*of_bfloat16)(bfloat16, bfloat16, Mode);
  float (*of_float)(float, float, Mode);
  double (*of_double)(double, double, Mode);
  double (*of_mixed)(int, float, Mode);
  void (*forward)(const ConstView&, const ConstView&, const View&, Mode);
  void (*backward)(const ConstView&, const ConstView&, const ConstView&, Gradient, Gradient);
  void (*forward_on_gpu)(const ConstView&, const ConstView&, const View&, cuda::Stream, Mode);
  void (*backward_on_gpu)(const ConstView&, const ConstView&, const ConstView&, Gradient, Gradient,
                          cuda::Stream, cuda::Workspace);
  double (*plain_double[2])(double, double);  // with no mode, and in C
  float (*plain_float[2])(float, float);
  double (*fast_double)(double, double);
  float (*fast_float)(float, float);
};

#define LOGADDEXP_FUNCTIONS(g, Descriptor) \
  {#g,                                     \
   reference::Op::g,                       \
   g,                                      \
   g,                                      \
   g,                                      \
   g,                                      \
   g,                                      \
   g,                                      \
   g##_backward,                           \
   cuda::g,                                \
   cuda::g##_backward,                     \
   {g, lae_##g},                           \
   {g, lae_##g##f},                        \
   lae_fast_##g,                           \
   lae_fast_##g##f},
constexpr Functions kFunctions[] = {LOGADDEXP_FOR_EACH_OPERATION(LOGADDEXP_FUNCTIONS)};

class Public : public testing::TestWithParam<Functions> {
 protected:
  double expected(const reference::Format& format) const { return rounded(format, f_.op, 2, 1); }

  const Functions& f_ = GetParam();
  const std::vector<float> x_{2};
  const std::vector<float> y_{1};
  std::vector<float> out_{7};
};
INSTANTIATE_TEST_SUITE_P(, Public, testing::ValuesIn(kFunctions),
                         testing::PrintToStringParamName());

TEST_P(Public, PairsWithNoModeAndInC) {
  const auto check = [&]<class T>(const reference::Format& format, T (*const(&plain)[2])(T, T),
                                  T (*fast)(T, T), T (*with_mode)(T, T, Mode)) {
    samples::Sampler sampler(format, f_.op, 1);
    for (int i = 0; i < 4000; ++i) {
      const auto pair = sampler.next(i % 2 == 0 ? samples::Region::special : samples::Region::wide);
      const auto x = static_cast<T>(decode(format, pair.x));
      const auto y = static_cast<T>(decode(format, pair.y));
      for (const T result : {plain[0](x, y), plain[1](x, y), with_mode(x, y, Mode::accurate)}) {
        ASSERT_TRUE(reference::identical(result, rounded(format, f_.op, x, y))) << x << ' ' << y;
      }
      T in_array = 0;
      f_.forward({&x, {}}, {&y, {}}, {&in_array, {}}, Mode::fast);
      ASSERT_TRUE(reference::identical(fast(x, y), in_array)) << x << ' ' << y;
    }
  };
  check(reference::kFloat32, f_.plain_float, f_.fast_float, f_.of_float);
  check(reference::kFloat64, f_.plain_double, f_.fast_double, f_.of_double);
}

TEST_P(Public, Scalars) {
  constexpr Mode kMode = Mode::accurate;
  EXPECT_EQ(to_float(f_.of_float16(to_float16(2), to_float16(1), kMode)),
            expected(reference::kFloat16));
  EXPECT_EQ(to_float(f_.of_bfloat16(to_bfloat16(2), to_bfloat16(1), kMode)),
            expected(reference::kBfloat16));
  EXPECT_EQ(f_.of_float(2, 1, kMode), expected(reference::kFloat32));
  EXPECT_LT(error_in_ulps(reference::kFloat64, f_.op, 2, 1, f_.of_double(2, 1, kMode)), 1);
  EXPECT_EQ(f_.of_mixed(2, 1, kMode), f_.of_double(2, 1, kMode));
}

TEST_P(Public, Views) {
  f_.forward(x_, y_, out_, Mode::accurate);
  EXPECT_EQ(out_[0], expected(reference::kFloat32));
}

TEST_P(Public, Backward) {
  std::vector<float> grad_y{7};
  f_.backward(std::vector<float>{4}, x_, y_, out_, grad_y);
  const reference::Derivatives slopes = derivatives(f_.op, 2, 1);
  EXPECT_FLOAT_EQ(out_[0], 4 * slopes.x);
  EXPECT_FLOAT_EQ(grad_y[0], 4 * slopes.y);
}

TEST_P(Public, CudaWithoutAGpuOrOnHostMemoryIsAClearError) {
  const auto is_refused = [](const std::function<void()>& call) {
    if (cuda::is_available()) return throws<ArgumentError>("ordinary host memory", call);
    return throws<DeviceError>(
        dispatch::has_cuda_back_end() ? "CUDA could not find a GPU" : "no CUDA back end", call);
  };
  EXPECT_TRUE(is_refused([&] { f_.forward_on_gpu(x_, y_, out_, nullptr, Mode::accurate); }));
  EXPECT_TRUE(
      is_refused([&] { f_.backward_on_gpu(x_, x_, y_, out_, std::nullopt, nullptr, nullptr); }));
  EXPECT_EQ(out_[0], 7);
}

// Each is thrown inside the shared library, and caught here as an Error.
TEST_P(Public, ErrorsHaveKinds) {
  constexpr auto kUnknown = static_cast<Mode>(2);
  EXPECT_TRUE(throws<ArgumentError>("accurate and fast", [&] { f_.of_float(2, 1, kUnknown); }));
  EXPECT_TRUE(
      throws<ArgumentError>("accurate and fast", [&] { f_.forward(x_, y_, out_, kUnknown); }));
  EXPECT_TRUE(throws<ArgumentError>("accurate and fast",
                                    [&] { f_.forward_on_gpu(x_, y_, out_, nullptr, kUnknown); }));
  EXPECT_TRUE(
      throws<OverlapError>("overlaps x", [&] { f_.backward(x_, out_, y_, out_, std::nullopt); }));
}

static_assert(std::is_base_of_v<std::invalid_argument, Error>);

// logaddexp2(x, x) is x + 1 exactly, which makes expected values plain to see.

static_assert(!std::is_convertible_v<std::vector<double>, Dims>);

TEST(Api, RankZeroIsOneElement) {
  float value = 5;
  const View view(&value, {}, {});
  logaddexp2(view, view, view);
  EXPECT_EQ(value, 6);
}

TEST(Api, EmptyTensorsNeedNoMemory) {
  float* const null = nullptr;
  const float row[3] = {};
  EXPECT_NO_THROW(logaddexp({null, {0, 1}}, row, {null, {0, 3}}));
}

TEST(Api, RanksUpToTheLimit) {
  std::vector<int> extents(Dims::kMaxRank, 1);
  extents.front() = extents.back() = 2;
  float values[] = {1, 2, 3, 4};
  const View view(values, extents);
  logaddexp2(view, view, view);
  EXPECT_EQ(std::to_array(values), (std::array<float, 4>{2, 3, 4, 5}));
  extents.push_back(1);
  EXPECT_TRUE(throws<ArgumentError>("limit of 64", [&] { View(values, extents); }));
}

TEST(Api, BroadcastShape) {
  EXPECT_EQ(broadcast_shape({4, 1, 0}, {3, 1}), Dims(4, 3, 0));
  EXPECT_THROW(broadcast_shape({2}, {3}), ArgumentError);
  EXPECT_THROW(broadcast_shape({-1}, {1}), ArgumentError);
}

TEST(Api, IntegersAreComputedInDouble) { EXPECT_EQ(logaddexp(1, 2), 2.31326168751822283405); }

TEST(Settings, ThreadCountCanBeSetAndRestored) {
  const int initial = num_threads();
  set_num_threads(initial + 1);
  EXPECT_THROW(set_num_threads(-1), ArgumentError);
  EXPECT_EQ(num_threads(), initial + 1);
  set_num_threads(0);
  EXPECT_EQ(num_threads(), initial);
}

// Keeps a run that is meant for one instruction set from passing on another.
TEST(Settings, IsaIsTheExpectedOne) {
  const char* const expected = std::getenv("EXPECTED_ISA");
  EXPECT_STREQ(isa(), expected != nullptr ? expected : name_of(cpu::default_isa()));
}

}  // namespace
}  // namespace logaddexp::test
