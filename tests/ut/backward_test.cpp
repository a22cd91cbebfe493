// The derivatives: their values against MPFR, their sums over broadcast axes, and refusals.

#include <gmock/gmock.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <optional>

#include "core/shape.h"
#include "cpu/thread_count.h"
#include "ut/elements.h"
#include "ut/layouts.h"

namespace logaddexp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

void backward_on(cpu::Isa isa, Base base, const ConstView& grad, const ConstView& x,
                 const ConstView& y, const std::optional<View>& grad_x,
                 const std::optional<View>& grad_y) {
  cpu::run(core::make_backward_plan(grad, x, y, grad_x, grad_y), base,
           *cpu::kernels_if_available(isa));
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same<T>);
}

// A sum of products of grad and a derivative, and the error that the contract allows it.
template <class T>
class Expected {
 public:
  void add(double grad, long double derivative) {
    sum_ += grad * derivative;
    size_ += std::abs(grad * derivative);
    underflow_ += (std::abs(grad) + 1) * static_cast<long double>(Limits::denorm_min());
    ++terms_;
  }

  testing::AssertionResult allows(T result) const {
    const long double actual = value_of(result);
    const int binade = std::max(std::ilogb(sum_), kFormat<T>.min_exponent);
    const bool rounded_again = sizeof(T) == 2 || terms_ > 1;
    const long double bound =
        (4.5L * Limits::epsilon() / 2 + (terms_ - 1) * 0x1p-53L) * size_ + underflow_ +
        (rounded_again ? std::ldexp(0.501L, binade + 1 - kFormat<T>.precision) : 0);
    const bool rounds_to_it = same(result, nearest<T>(static_cast<double>(sum_)));  // inf, NaN too
    if (rounds_to_it || std::abs(actual - sum_) <= bound) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << actual << " is not within " << bound << " of " << sum_;
  }

 private:
  using Limits = std::numeric_limits<math::Widened<T>>;
  long double sum_ = 0;
  long double size_ = 0;
  long double underflow_ = 0;
  int terms_ = 0;
};

template <class T>
class Backward : public testing::Test {
 protected:
  void TearDown() override { cpu::set_thread_limit(0); }

  // Both gradients against MPFR, then on every instruction set with more threads.
  void check_layout(const Dims& x_shape, const Dims& y_shape) {
    const Dims whole = broadcast_shape(x_shape, y_shape);
    SCOPED_TRACE(core::to_string(x_shape) + core::to_string(y_shape));
    Tensor grad = make(whole, true);
    Tensor x = make(x_shape, true);
    Tensor y = make(y_shape, true);
    const Tensor before[] = {make(x_shape, false), make(y_shape, false)};
    Tensor both[] = {before[0], before[1]};
    cpu::set_thread_limit(1);
    logaddexp_backward(grad.view(), x.view(), y.view(), both[0].view(), both[1].view());

    for (const int side : {0, 1}) {
      std::vector<std::optional<Expected<T>>> sums(both[side].values.size());
      for (int64_t n = 0, count = count_of(whole); n < count; ++n) {
        auto& sum = sums[both[side].layout.position(whole, n)];
        if (!sum) sum.emplace();
        const double difference = x.at(whole, n) - y.at(whole, n);
        sum->add(grad.at(whole, n), derivative(side == 0 ? difference : -difference));
      }
      for (size_t i = 0; i < sums.size(); ++i) {
        if (sums[i]) {
          ASSERT_TRUE(sums[i]->allows(both[side].values[i])) << side;
        } else {
          ASSERT_TRUE(same(both[side].values[i], before[side].values[i])) << side;
        }
      }
    }
    cpu::set_thread_limit(3);
    for (const cpu::Isa isa : cpu::available_isas()) {
      Tensor again[] = {before[0], before[1]};
      backward_on(isa, Base::e, grad.view(), x.view(), y.view(), again[0].view(), again[1].view());
      ASSERT_TRUE(same_bits(again[0].values, both[0].values)) << name_of(isa);
      ASSERT_TRUE(same_bits(again[1].values, both[1].values)) << name_of(isa);
    }
  }

  Random random_{sizeof(T)};

 private:
  using Tensor = test::Tensor<T>;

  // Of small integers, so that a few derivatives from MPFR serve every pair.
  Tensor make(const Dims& shape, bool may_repeat) {
    Tensor tensor{random_layout(random_, shape, may_repeat), {}};
    const T choices[] = {nearest<T>(-2), nearest<T>(-1), nearest<T>(1), nearest<T>(2)};
    tensor.values.resize(tensor.layout.storage_size);
    for (T& value : tensor.values) value = choices[random_() % 4];
    return tensor;
  }

  long double derivative(double difference) {
    long double& known = derivatives_[static_cast<int>(difference) + 4];
    if (known == 0) known = reference::derivative(reference::Base::e, difference, 0);
    return known;
  }

  long double derivatives_[9] = {};
};

TYPED_TEST_SUITE(Backward, AllTypes);

TYPED_TEST(Backward, MeetsItsBoundWithTheSameBitsEverywhere) {
  using T = TypeParam;
  constexpr size_t kCount = 1003;
  const std::vector<T> grad = sample<T>(samples::Region::normal, Base::e, kCount, 1).x;
  for (const Base base : {Base::e, Base::two}) {
    for (const auto& [name, region] : samples::kRegions) {
      const auto [x, y] = sample<T>(region, base, kCount, 2);
      std::vector<T> grad_x(kCount);
      std::vector<T> grad_y(kCount);
      (base == Base::e ? logaddexp_backward : logaddexp2_backward)(grad, x, y, grad_x, grad_y);
      for (size_t i = 0; i < kCount; ++i) {
        const double a = value_of(x[i]);
        const double b = value_of(y[i]);
        Expected<T> of_x;
        Expected<T> of_y;
        of_x.add(value_of(grad[i]), derivative(reference_base(base), a, b));
        of_y.add(value_of(grad[i]), derivative(reference_base(base), b, a));
        ASSERT_TRUE(of_x.allows(grad_x[i])) << name << ' ' << a << ' ' << b;
        ASSERT_TRUE(of_y.allows(grad_y[i])) << name << ' ' << a << ' ' << b;
      }
      for (const cpu::Isa isa : cpu::available_isas()) {
        std::vector<T> in_place = grad;
        backward_on(isa, base, in_place, x, y, in_place, std::nullopt);
        ASSERT_TRUE(same_bits(in_place, grad_x)) << name_of(isa);
        backward_on(isa, base, grad, x, y, std::nullopt, in_place);
        ASSERT_TRUE(same_bits(in_place, grad_y)) << name_of(isa);
      }
    }
  }
}

TYPED_TEST(Backward, RandomSmallLayouts) {
  for (int trial = 0; trial < 300 && !this->HasFailure(); ++trial) {
    const auto [x, y] = random_operand_shapes(this->random_, random_shape(this->random_, 5000));
    this->check_layout(x, y);
  }
}

TYPED_TEST(Backward, LongSumsDoNotDependOnTheThreads) {
  this->check_layout({140'000}, {});
  this->check_layout({3}, {50'000, 3});
  this->check_layout({50'000, 3}, {50'000, 1});
  this->check_layout({60, 1}, {1, 2500});
  this->check_layout({40, 1, 300}, {11, 300});
}

TEST(Derivatives, AreExactAtTiesAndInfinities) {
  const std::vector<float> x = {-kInfinity, kInfinity, -1e10F, kInfinity, 2, 2};
  const std::vector<float> y = {-kInfinity, kInfinity, -1e10F, 1, -kInfinity, -kInfinity};
  const std::vector<float> grad = {1, 1, 1, 1, 3e38F, kInfinity};
  std::vector<float> grad_x(6);
  std::vector<float> grad_y(6);
  logaddexp_backward(grad, x, y, grad_x, grad_y);
  EXPECT_THAT(grad_x, ElementsAre(0.5, 0.5, 0.5, 1, 3e38F, kInfinity));
  EXPECT_THAT(grad_y, ElementsAre(0.5, 0.5, 0.5, 0, 0, 0));
}

TEST(Derivatives, OfAnInputBroadcastOverAnEmptyAxisAreZero) {
  const std::vector<float> x = {1, 2};
  std::vector<float> grad_x = {7, 7, 7};
  const View empty(nullptr, DType::float32, {0, 2});
  logaddexp_backward(empty, x, empty, View(grad_x.data(), 2, 2), empty);
  EXPECT_THAT(grad_x, ElementsAre(0, 7, 0));
}

TEST(Derivatives, BadInputIsRefusedBeforeAnythingIsWritten) {
  std::vector<float> memory(40, 7);
  const auto at = [&](int offset, const Dims& shape = 4, const Dims& strides = {}) {
    return View(memory.data() + offset, shape, strides);
  };
  const auto refuses = [&](const View& grad, const View& grad_y, const char* message) {
    EXPECT_THAT([&] { logaddexp_backward(grad, at(0), at(4), at(16), grad_y); },
                testing::ThrowsMessage<Error>(HasSubstr(message)));
    EXPECT_EQ(memory, std::vector<float>(40, 7));
  };
  refuses(at(8, 3), at(24), "grad has shape [3], but [4] and [4] broadcast to [4]");
  refuses({memory.data(), DType::float16, 4}, at(24), "x, y and grad must share one type");
  refuses(at(8), at(24, 1), "grad_y is float32 of shape [1], but y is float32 of shape [4]");
  refuses(at(8), {memory.data(), DType::float64, 4}, "grad_y is float64");
  refuses(at(8), {nullptr, DType::float32, 4}, "grad_y has a null data pointer");
  refuses({nullptr, DType::float32, 4}, at(24), "grad has a null data pointer");
  refuses(at(8), at(24, 4, 0), "overlaps itself");
  refuses(at(8), at(4), "overlaps y");
  refuses(at(8), at(9), "overlaps grad ");
  refuses(at(8), at(16), "overlaps grad_x");
}

}  // namespace
}  // namespace logaddexp::test
