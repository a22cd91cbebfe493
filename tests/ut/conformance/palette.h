// Tensors of a few values, so that MPFR's verdict on each pair of them serves every element.
#pragma once

#include <cstdint>
#include <vector>

#include "ut/conformance/fixture.h"

namespace logaddexp::test {

struct Painted {
  std::vector<uint8_t> colours;  // which of the values each element is
  Array values;
};

inline Painted paint(Random& random, const Array& palette, int64_t size) {
  Painted painted{std::vector<uint8_t>(size), {palette.type(), size}};
  const uint64_t count = palette.size();
  for (int64_t i = 0; i < size; ++i) {
    painted.colours[i] = random() % count;
    painted.values.set_bits(i, palette.bits(painted.colours[i]));
  }
  return painted;
}

class WithPalette : public Conformance {
 protected:
  // From cancelling pairs, so that many elements are put off to a later stage.
  void choose_values(Mode mode) {
    mode_ = mode;
    const Pairs hard = sample(samples::Region::cancelling, kColours / 2, random_());
    palette_ = Array::of(type_, {hard.x[0], hard.x[1], hard.y[0], hard.y[1]});
    Pairs pairs{results_, results_};
    for (int64_t i = 0; i < pairs.size(); ++i) {
      pairs.x.set(i, palette_[i / kColours]);
      pairs.y.set(i, palette_[i % kColours]);
    }
    results_ = judge(pairs, mode);
  }

  Painted paint(int64_t size) { return test::paint(random_, palette_, size); }

  // What a naive loop would write into `storage`.
  void write_expected(const Painted& xs, const Layout& x, const Painted& ys, const Layout& y,
                      Array& storage, const Layout& out) const {
    const std::vector<int64_t> in_x = x.positions(out.shape);
    const std::vector<int64_t> in_y = y.positions(out.shape);
    const std::vector<int64_t> in_out = out.positions(out.shape);
    for (size_t n = 0; n < in_out.size(); ++n) {
      storage.set_bits(in_out[n],
                       results_.bits(xs.colours[in_x[n]] * kColours + ys.colours[in_y[n]]));
    }
  }

  Mode mode_ = Mode::accurate;

 private:
  static constexpr int64_t kColours = 4;

  Array palette_{type_, kColours};
  Array results_{type_, kColours* kColours};
};

}  // namespace logaddexp::test
