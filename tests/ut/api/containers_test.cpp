// Containers that convert to views. structure/containers_test.sh has those that must not.

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <array>
#include <span>
#include <valarray>
#include <vector>

#include "logaddexp/logaddexp.h"

namespace logaddexp::test {
namespace {

using Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

static_assert(std::is_convertible_v<std::vector<float>, ConstView>);
static_assert(!std::is_convertible_v<std::vector<float>, View>, "the result would be lost");
static_assert(!std::is_convertible_v<std::valarray<float>, View>, "the result would be lost");
static_assert(!std::is_convertible_v<MatrixXd, View>, "the result would be lost");
static_assert(!std::is_convertible_v<const std::vector<float>&, View>);
static_assert(!std::is_convertible_v<const MatrixXd&, View>);
static_assert(!std::is_convertible_v<Eigen::Map<const MatrixXd>, View>);
static_assert(!std::is_convertible_v<Eigen::VectorXi, ConstView>);

// logaddexp2(x, x) is x + 1 exactly, which makes expected values plain to see.

TEST(Containers, SpansVectorsAndArrays) {
  const std::array<double, 3> x{1, 2, 3};
  const double y[] = {1, 2, 3};
  std::vector<double> out(4);
  logaddexp2(x, y, std::span(out).first(3));
  EXPECT_EQ(out, (std::vector<double>{2, 3, 4, 0}));

  std::valarray<double> values{1, 2, 3, 4};
  logaddexp2(values, std::vector<double>{1, 2, 3, 4}, values);
  EXPECT_EQ(values[3], 5);
}

TEST(Containers, ATypeMayConvertItself) {
  struct EveryOther {
    static size_t size() { return 2; }
    operator View() { return {elements, {2}, {2}}; }
    double elements[3];
  } out{};
  const std::vector<double> x{1, 2};
  logaddexp2(x, x, out);
  EXPECT_EQ(std::to_array(out.elements), (std::array<double, 3>{2, 0, 3}));
}

TEST(Containers, RowOfAColumnMajorMatrix) {
  const MatrixXd m{{0, 1, 2}, {10, 11, 12}};
  double sum = 0;
  logsumexp(m.row(0), 0, {&sum, {}});
  EXPECT_EQ(sum, 2.40760596444438030448);
}

// Eigen's own indexing says which elements `part` reads and writes.
template <class Matrix, class Part>
void check_part(const Part& part) {
  Matrix m = Eigen::VectorXd::LinSpaced(30, 1, 30).reshaped(5, 6);
  Matrix expected = m;
  part(expected).array() += 1;
  const auto copy = part(m).eval();  // NOLINT(performance-unnecessary-copy-initialization)
  auto read = copy;
  logaddexp2(part(m), copy, read);
  EXPECT_EQ(read, part(expected));
  logaddexp2(copy, copy, part(m));
  EXPECT_EQ(m, expected);
}

template <class Matrix>
void check_parts() {
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  check_part<Matrix>([](Matrix& m) -> Matrix& { return m; });
  check_part<Matrix>([](Matrix& m) { return m.row(1); });
  check_part<Matrix>([](Matrix& m) { return m.col(2); });
  check_part<Matrix>([](Matrix& m) { return m.row(1).segment(1, 3).transpose(); });
  check_part<Matrix>([](Matrix& m) { return m.block(1, 2, 3, 2); });
  check_part<Matrix>([](Matrix& m) { return m.block(1, 2, 1, 3); });
  check_part<Matrix>([](Matrix& m) { return m.transpose(); });
  check_part<Matrix>([](Matrix& m) { return m.diagonal(1); });
  check_part<Matrix>([](Matrix& m) { return m.array().row(3).matrix(); });
  check_part<Matrix>([](Matrix& m) { return Eigen::Ref<Matrix>(m.topRows(2)); });
  check_part<Matrix>(
      [](Matrix& m) { return Eigen::Map<Matrix, 0, Strides>(m.data(), 2, 3, Strides(9, 2)); });
  check_part<Matrix>([](Matrix& m) {
    return Eigen::Map<Eigen::VectorXd, 0, Eigen::InnerStride<>>(m.data() + 20, 4,
                                                                Eigen::InnerStride<>(-3));
  });
}

TEST(Containers, PartsOfAColumnMajorMatrix) { check_parts<MatrixXd>(); }
TEST(Containers, PartsOfARowMajorMatrix) { check_parts<RowMajor>(); }

TEST(Containers, MatricesKeepTheirShape) {
  const Eigen::Matrix<float, 2, 3> a{{1, -HUGE_VALF, -HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF, 2}};
  const Eigen::Vector3f b{10, 20, 30};
  Eigen::VectorXf out(2);
  logmatmulexp(a, b, out);
  EXPECT_EQ(out, Eigen::Vector2f(11, 32));
  logsumexp(a, 1, out);
  EXPECT_EQ(out, Eigen::Vector2f(1, 2));
}

}  // namespace
}  // namespace logaddexp::test
