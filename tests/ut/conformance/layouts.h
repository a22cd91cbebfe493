// Shapes and strides: every element gets the bits that its pair gets in a short dense call, and
// nothing else changes.
#pragma once

#include <sys/mman.h>

#include <cstring>
#include <numeric>
#include <vector>

#include "ut/conformance/palette.h"

namespace logaddexp::test {

class Layouts : public WithPalette {
 protected:
  void SetUp() override { choose_values(Mode::accurate); }

  // With `in_place`, the output is x too.
  void check(const Layout& x, const Layout& y, const Layout& out, bool in_place = false) {
    if (HasFailure()) return;
    const Painted xs = paint(x.storage_size);
    const Painted ys = paint(y.storage_size);
    Array actual = in_place ? xs.values : Array(type_, out.storage_size);
    Array expected = actual;
    write_expected(xs, x, ys, y, expected, out);
    backend_.forward((in_place ? actual : xs.values).view(x), ys.values.view(y), actual.view(out),
                     mode_);
    EXPECT_TRUE(same(actual, expected)) << describe(x) << describe(y) << describe(out);
  }

  void check_random(int trials, int64_t size) {
    for (int trial = 0; trial < trials; ++trial) {
      choose_values(trial % 3 == 0 ? modes().back() : Mode::accurate);
      const Dims whole = any_shape(size);
      const auto [x_shape, y_shape] = random_operand_shapes(random_, whole);
      const Layout out = any_layout(whole, false);
      const bool in_place = pick(random_, 0, 3) == 0;
      const Layout x = in_place ? out : any_layout(x_shape, true);
      check(x, any_layout(y_shape, true), out, in_place);
    }
  }
};

TEST_P(Layouts, LengthsAroundVectorBlockAndTileEdges) {
  std::vector<int64_t> lengths(70);
  std::iota(lengths.begin(), lengths.end(), 1);
  for (int64_t edge = 128; edge <= 16384; edge *= 2) {
    lengths.insert(lengths.end(), {edge - 1, edge, edge + 1});
  }
  for (const Mode mode : modes()) {
    if (mode == Mode::fast && format_.bytes == 2) continue;  // the same kernel
    choose_values(mode);
    for (const int64_t length : lengths) {
      const Layout run = dense_layout({length});
      check(run, run, run);
      check(run, dense_layout({}), run, true);
      check(dense_layout({1}), run, run);
    }
  }
}

TEST_P(Layouts, EveryStartAndTail) {
  for (int64_t start = 0; start < 8; ++start) {
    for (const int64_t length : {1, 2, 3, 7, 8, 9, 17, 511, 512, 1024, 1025, 2047, 2048, 2049}) {
      const Layout shifted{length, 1, start, length + 8};
      check(shifted, dense_layout(length), shifted);
    }
  }
}

TEST_P(Layouts, BroadcastFormsWithShortAndLongRows) {
  for (const int64_t n : {2, 3, 5, 8, 17, 63, 255, 256, 1000}) {
    const int64_t m = 9000 / n;
    const Layout matrix = dense_layout({m, n});
    check(dense_layout({n}), matrix, matrix);
    check(matrix, dense_layout({m, 1}), matrix);
    check(dense_layout({m, 1}), dense_layout({1, n}), matrix);
    check(dense_layout({2, 1, n}), dense_layout({m, 1}), dense_layout({2, m, n}));
  }
}

TEST_P(Layouts, Transposed) {
  for (const auto& [m, n] : {std::pair{3, 700}, {700, 3}, {16, 16}, {64, 64}, {101, 531}}) {
    check(transposed_layout(m, n), dense_layout({m, n}), dense_layout({m, n}));
    check(dense_layout({m, n}), transposed_layout(m, n), transposed_layout(m, n));
  }
  check(dense_layout({65, 129}), dense_layout({65, 129}), transposed_layout(65, 129));
}

TEST_P(Layouts, Empty) {
  Array out = Array::of(type_, {7, 7, 7});
  backend_.forward({nullptr, type_, {0, 1}}, out.view(), {nullptr, type_, {0, 3}}, mode_);
  backend_.forward({nullptr, type_, 0}, {nullptr, type_, 0}, {out.address(0), type_, 0}, mode_);
  EXPECT_TRUE(same(out, Array::of(type_, {7, 7, 7})));
}

TEST_P(Layouts, RandomSmall) { check_random(200, 3000); }

TEST_P(Layouts, RandomLargeOnThreeThreads) {
  dispatch::set_thread_limit(3);
  check_random(20, backend_.device == Device::cpu ? 200'000 : 60'000);
}

// Memory between two pages that cannot be touched.
class Fenced {
 public:
  Fenced() { mprotect(mapping_ + kBytes, kBytes, PROT_READ | PROT_WRITE); }
  Fenced(const Fenced&) = delete;
  Fenced& operator=(const Fenced&) = delete;
  ~Fenced() { munmap(mapping_, 3 * kBytes); }

  // A copy against the upper fence, or the lower.
  View place(const Array& array, const Layout& layout, bool at_end) const {
    const int64_t bytes = array.size() * format_of(array.type()).bytes;
    char* const start = mapping_ + (at_end ? 2 * kBytes - bytes : kBytes);
    std::memcpy(start, array.address(0), bytes);
    return {start, array.type(), layout.shape, layout.strides};
  }

 private:
  static constexpr int64_t kBytes = 1 << 16;  // whole pages of any size

  char* mapping_ =
      static_cast<char*>(mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

TEST_P(Layouts, NothingBeyondATensorIsTouched) {
  const Fenced memory[3];
  for (const int64_t m : {1, 3, 9, 17}) {
    for (const int64_t n : {1, 2, 3, 5, 8, 15, 33, 255, 257}) {
      const Layout matrix{{m, n}, {n, 1}, 0, m * n};
      const Painted xs = paint(m * n);
      for (const Layout& y :
           {Layout{n, 1, 0, n}, Layout{{m, 1}, {1, 1}, 0, m}, transposed_layout(m, n)}) {
        const Painted ys = paint(y.storage_size);
        Array expected(type_, m * n);
        write_expected(xs, matrix, ys, y, expected, matrix);
        for (const bool at_end : {false, true}) {
          Array actual(type_, m * n);
          const View out = memory[2].place(actual, matrix, at_end);
          backend_.forward(memory[0].place(xs.values, matrix, at_end),
                           memory[1].place(ys.values, y, at_end), out, mode_);
          std::memcpy(actual.address(0), out.data, m * n * format_.bytes);
          ASSERT_TRUE(same(actual, expected)) << describe(matrix) << describe(y);
        }
      }
    }
  }
}

}  // namespace logaddexp::test
