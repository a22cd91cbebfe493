// Shapes and strides: every element gets the bits that its pair gets alone, and nothing else
// changes.

#include <cstring>

#include "cpu/thread_count.h"
#include "ut/elements.h"
#include "ut/layouts.h"

namespace logaddexp::test {
namespace {

template <class T>
class Layouts : public testing::Test {
 protected:
  void TearDown() override { cpu::set_thread_limit(0); }

  // Drawn from a few cancelling pairs, so that many elements take the deferred second stage and
  // MPFR's verdict on each distinct pair can be reused.
  void choose_values(Base base, Mode mode) {
    base_ = base;
    mode_ = mode;
    const Pairs<T> pairs = sample<T>(samples::Region::cancelling, base, kValues / 2, random_());
    values_ = pairs.x;
    values_.insert(values_.end(), pairs.y.begin(), pairs.y.end());
    for (size_t i = 0; i < kValues * kValues; ++i) {
      const T x = values_[i / kValues];
      const T y = values_[i % kValues];
      results_[i] = base == Base::e ? logaddexp(x, y, mode) : logaddexp2(x, y, mode);
      ASSERT_TRUE(meets_contract(base, mode, x, y, results_[i]));
    }
  }

  // With `in_place`, x's layout and storage are the output's too.
  void check(const Layout& x, const Layout& y, const Layout& out, bool in_place = false) {
    SCOPED_TRACE(describe(x) + describe(y) + describe(out));
    const Storage x_storage = fill(x);
    const Storage y_storage = fill(y);
    const std::vector<T> before = in_place ? x_storage.values : fill(out).values;
    std::vector<T> expected = before;
    for (int64_t n = 0, count = count_of(out.shape); n < count; ++n) {
      expected[out.position(out.shape, n)] =
          results_[x_storage.choices[x.position(out.shape, n)] * kValues +
                   y_storage.choices[y.position(out.shape, n)]];
    }
    for (const cpu::Isa isa : cpu::available_isas()) {
      std::vector<T> actual = before;
      const T* x_data = in_place ? actual.data() : x_storage.values.data();
      run_on(isa, {x_data + x.offset, x.shape, x.strides},
             {y_storage.values.data() + y.offset, y.shape, y.strides},
             {actual.data() + out.offset, out.shape, out.strides}, base_, mode_);
      ASSERT_EQ(std::memcmp(actual.data(), expected.data(), actual.size() * sizeof(T)), 0)
          << name_of(isa);
    }
  }

  void check_random_layouts(int trials, int64_t size) {
    for (int trial = 0; trial < trials && !HasFailure(); ++trial) {
      choose_values(trial % 2 == 0 ? Base::e : Base::two,
                    trial % 3 == 0 ? Mode::fast : Mode::accurate);
      const Dims whole = random_shape(random_, size);
      const auto [x, y] = random_operand_shapes(random_, whole);
      const Layout out = random_layout(random_, whole, false);
      const bool in_place = pick(random_, 0, 3) == 0;
      check(in_place ? out : random_layout(random_, x, true), random_layout(random_, y, true), out,
            in_place);
    }
  }

 private:
  static constexpr size_t kValues = 4;

  struct Storage {
    std::vector<uint8_t> choices;
    std::vector<T> values;
  };

  Storage fill(const Layout& layout) {
    Storage storage{std::vector<uint8_t>(layout.storage_size), std::vector<T>(layout.storage_size)};
    for (int64_t i = 0; i < layout.storage_size; ++i) {
      storage.choices[i] = random_() % kValues;
      storage.values[i] = values_[storage.choices[i]];
    }
    return storage;
  }

  Random random_{sizeof(T)};
  Base base_ = Base::e;
  Mode mode_ = Mode::accurate;
  std::vector<T> values_;
  T results_[kValues * kValues];
};

TYPED_TEST_SUITE(Layouts, AllTypes);

TYPED_TEST(Layouts, LengthsAroundVectorBlockAndTileEdges) {
  for (const Mode mode : {Mode::accurate, Mode::fast}) {
    this->choose_values(Base::e, mode);
    std::vector<int64_t> lengths(70);
    std::iota(lengths.begin(), lengths.end(), 1);
    for (int64_t edge = 128; edge <= 16384; edge *= 2) {
      lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
    }
    for (const int64_t length : lengths) {
      const Layout run = dense_layout({length});
      this->check(run, run, run);
      this->check(run, dense_layout({}), run, true);
      this->check(dense_layout({1}), run, run);
    }
  }
}

TYPED_TEST(Layouts, BroadcastFormsWithShortAndLongRows) {
  this->choose_values(Base::e, Mode::accurate);
  for (const int64_t n : {2, 3, 5, 8, 17, 63, 255, 256, 1000}) {
    const int64_t m = 9000 / n;
    const Layout matrix = dense_layout({m, n});
    this->check(dense_layout({n}), matrix, matrix);
    this->check(matrix, dense_layout({m, 1}), matrix);
    this->check(dense_layout({m, 1}), dense_layout({1, n}), matrix);
    this->check(dense_layout({2, 1, n}), dense_layout({m, 1}), dense_layout({2, m, n}));
  }
}

TYPED_TEST(Layouts, Transposed) {
  this->choose_values(Base::two, Mode::accurate);
  for (const auto& [m, n] : {std::pair{3, 700}, {700, 3}, {64, 64}, {101, 531}}) {
    this->check(transposed_layout(m, n), dense_layout({m, n}), dense_layout({m, n}));
    this->check(dense_layout({m, n}), dense_layout({m, n}), transposed_layout(m, n));
  }
}

TYPED_TEST(Layouts, RandomSmall) { this->check_random_layouts(600, 3000); }

TYPED_TEST(Layouts, RandomLargeOnThreeThreads) {
  cpu::set_thread_limit(3);
  this->check_random_layouts(60, 200'000);
}

}  // namespace
}  // namespace logaddexp::test
