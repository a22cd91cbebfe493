// What the conformance suite cannot ask of the Ascend kernel: inexact instructions, any number of
// cores, and each path of the tiling.

#include <array>
#include <cstring>
#include <set>

#include "ascend/op_kernel/arch32/tiles.h"
#include "core/shape.h"
#include "emulation/sim/operator.h"
#include "ut/array.h"
#include "ut/layout.h"

namespace logaddexp::test {
namespace {

using ascend::TilingData;

TilingData data_of(const sim::Tiling& tiling) {
  TilingData data;
  std::memcpy(&data, tiling.data.data(), sizeof data);
  return data;
}

Array run_dense(const Pairs& pairs, const sim::Inaccuracy& inaccuracy = {}) {
  Array results(pairs.x.type(), pairs.size());
  const ConstView x = pairs.x.view();
  const ConstView y = pairs.y.view();
  const View out = results.view();
  sim::Launch launch = make_launch(sim::tile(x, y, out).value(), x, y, out);
  launch.inaccuracy = inaccuracy;
  sim::run(launch);
  return results;
}

class AscendKernel : public testing::TestWithParam<DType> {
 protected:
  // Each element must have the bits that its pair gets in a plain dense call.
  void check(const Dims& x_shape, const Dims& y_shape, const Layout& out, uint32_t cores) {
    SCOPED_TRACE(core::to_string(x_shape) + " + " + core::to_string(y_shape) + " into strides " +
                 core::to_string(out.strides) + " on " + std::to_string(cores) + " cores");
    const Layout x = dense(x_shape);
    const Layout y = dense(y_shape);
    const Array xs = random_values(x);
    const Array ys = random_values(y);
    Array actual = random_values(out);
    Array expected = actual;
    const Array results = run_dense({gather(xs, x, out.shape), gather(ys, y, out.shape)});
    int64_t n = 0;
    for (const int64_t at : out.positions(out.shape)) expected.set_bits(at, results.bits(n++));

    const ConstView x_view = xs.view(x);
    const ConstView y_view = ys.view(y);
    const View out_view = actual.view(out);
    const sim::Tiling tiling =
        sim::tile(x_view, y_view, out_view, {cores, sim::kUsableBufferBytes}).value();
    ASSERT_NO_THROW(sim::run(make_launch(tiling, x_view, y_view, out_view)));
    ASSERT_TRUE(same(actual, expected));
    const TilingData data = data_of(tiling);
    for (const int input : {0, 1}) {
      paths_.insert({data.by_rows, data.keeps_values[input], data.keeps_offsets[input]});
    }
  }

  void check(const Dims& x, const Dims& y, uint32_t cores) {
    check(x, y, dense(core::broadcast(x, y)), cores);
  }

  Layout dense(const Dims& shape) {
    return {shape, core::strides_or_dense("", shape, {}), pick(random_, 0, 3), count_of(shape) + 3};
  }

  Pairs sample(samples::Region region, int64_t count, uint64_t seed) const {
    return test::sample(reference::Op::logaddexp, type_, region, count, seed);
  }

  Array random_values(const Layout& layout) {
    Array values(type_, layout.storage_size);
    for (int64_t i = 0; i < layout.storage_size; ++i) {
      values.set_bits(i, pool_.bits(static_cast<int64_t>(random_() % kPoolSize)));
    }
    return values;
  }

  Array gather(const Array& values, const Layout& layout, const Dims& whole) const {
    Array all(type_, count_of(whole));
    int64_t n = 0;
    for (const int64_t at : layout.positions(whole)) all.set_bits(n++, values.bits(at));
    return all;
  }

  static constexpr int64_t kPoolSize = 4096;
  const DType type_ = GetParam();
  const Array pool_ = sample(samples::Region::normal, kPoolSize, 6).x;
  Random random_{7U + format_of(type_).bytes};
  std::set<std::array<uint32_t, 3>> paths_;
};

INSTANTIATE_TEST_SUITE_P(, AscendKernel,
                         testing::Values(DType::float16, DType::bfloat16, DType::float32),
                         [](const auto& each) { return format_of(each.param).name; });

TEST_P(AscendKernel, MeetsTheContractWithErrorsInjected) {
  for (const auto& [name, region] : samples::kRegions) {
    const Pairs pairs = sample(region, type_ == DType::float32 ? 6000 : 1500, 8);
    for (const sim::Inaccuracy& inaccuracy : {sim::Inaccuracy{.exp_ulps = 2, .div_ulps = 2},
                                              {.exp_ulps = 2, .div_ulps = -2},
                                              {.exp_ulps = -2, .div_ulps = 2},
                                              {.exp_ulps = -2, .div_ulps = -2}}) {
      // The kernel has no Ln today, and must hold if it gets one.
      sim::Inaccuracy with_ln = inaccuracy;
      with_ln.ln_ulps = inaccuracy.div_ulps;
      with_ln.ln_absolute = inaccuracy.div_ulps * 0x1p-24;
      const Array out = run_dense(pairs, with_ln);
      for (int64_t i = 0; i < out.size(); ++i) {
        ASSERT_TRUE(meets_ascend_contract(format_of(type_), pairs.x[i], pairs.y[i], out[i]))
            << name << ' ' << pairs.x[i] << ' ' << pairs.y[i] << " gave " << out[i];
      }
    }
  }
}

TEST_P(AscendKernel, GivesTheFloat32ResultRoundedOnce) {
  const auto convert = [](const Array& from, DType type) {
    Array to(type, from.size());
    for (int64_t i = 0; i < to.size(); ++i) to.set(i, from[i]);
    return to;
  };
  for (const auto& [name, region] : samples::kRegions) {
    const Pairs pairs = sample(region, 3000, 9);
    const Pairs wide{convert(pairs.x, DType::float32), convert(pairs.y, DType::float32)};
    ASSERT_TRUE(same(run_dense(pairs), convert(run_dense(wide), type_))) << name;
  }
}

TEST_P(AscendKernel, RowLengthsAroundBlockRepeatAndTileEdges) {
  const ConstView one(nullptr, type_, 1);
  const int64_t capacity = data_of(sim::tile(one, one, one).value()).capacity;
  for (const int64_t edge : {int64_t{8}, int64_t{16}, int64_t{64}, capacity / 2, capacity}) {
    for (const int64_t n : {edge - 1, edge, edge + 1}) {
      const int64_t m = 20'000 / n + 1;
      check(n, n, 1);
      check(1, n, 1);
      check(n, {m, n}, 2);
      check({m, n}, {m, 1}, 1);
      check({m, 1}, n, 3);
    }
  }
}

TEST_P(AscendKernel, RowsLongerThanACoresShare) {
  check({2, 1}, 200'003, 5);
  check(200'003, {2, 200'003}, 1);
}

TEST_P(AscendKernel, RandomShapesTakeEveryPath) {
  constexpr Limits kLimits{8, false};
  for (int trial = 0; trial < 250 && !HasFailure(); ++trial) {
    const Dims whole = random_shape(random_, trial % 2 == 0 ? 60'000 : 5000, kLimits);
    const auto [x, y] = random_operand_shapes(random_, whole);
    const Layout out =
        trial % 4 == 1 ? random_layout(random_, whole, false, kLimits) : dense(whole);
    check(x, y, out, pick(random_, 1, 4));
  }
  check({3, 1, 5}, {3, 2000, 5}, 1);
  // By rows an input is kept or not; in flat tiles its offsets are too.
  EXPECT_EQ(paths_.size(), 6U);
}

TEST(AscendTiling, SmallInputsGetFewerCores) {
  const auto cores = [](int64_t size) {
    const ConstView view(nullptr, DType::float32, size);
    return sim::tile(view, view, view).value().cores;
  };
  EXPECT_EQ(cores(0), 1U);
  EXPECT_EQ(cores(8000), 1U);
  EXPECT_EQ(cores(20'000), 4U);
  EXPECT_EQ(cores(int64_t{1} << 35), 40U);
}

TEST(AscendTiling, CoresSplitAtLinesAndLoadNoMoreThanTheyNeed) {
  alignas(512) static float memory[3][100'000 + 96];
  const ConstView x(memory[0], 100'000);
  const ConstView y(memory[1], 100'000);
  const View out(memory[2], 100'000);
  uint64_t traffic = 0;
  for (const sim::Trace& trace : sim::run(make_launch(sim::tile(x, y, out).value(), x, y, out))) {
    for (const sim::Event& event : trace) {
      EXPECT_NE(event.pipe, sim::Pipe::S);
      if (event.op == sim::Op::DataCopyPad) traffic += event.amount;
    }
  }
  // A split inside a line would move that line twice.
  EXPECT_EQ(traffic, sizeof memory);
}

TEST(AscendTiling, RefusesWhatTheKernelCannotDo) {
  const auto view = [](const Dims& shape, const Dims& strides = {}) {
    return ConstView(nullptr, DType::float16, shape, strides);
  };
  EXPECT_FALSE(sim::tile(view(3), view(4), view(4)));
  EXPECT_FALSE(sim::tile(view(0), view(4), view(4)));
  EXPECT_FALSE(sim::tile(view({2, 4}), view(4), view(4)));
  EXPECT_FALSE(sim::tile(view(4), view(4), view(4, -1)));
  EXPECT_FALSE(sim::tile(view(4), {nullptr, DType::float32, 4}, view(4)));
  EXPECT_FALSE(sim::tile(view(4), view(4), view(4), {40, 16384}));
  const Dims ten_axes{2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
  EXPECT_FALSE(sim::tile(view({2, 1, 2, 1, 2, 1, 2, 1, 2, 1}), view(ten_axes), view(ten_axes)));
}

TEST(AscendTiling, OffsetsHave64Bits) {
  for (const int64_t n : {3, 5000}) {
    const int64_t m = (int64_t{1} << 40) / n;
    const auto view = [](const Dims& shape) { return ConstView(nullptr, DType::float32, shape); };
    const TilingData data = data_of(sim::tile(view({m, 1}), view(n), view({m, n})).value());
    ascend::Tile tile{};
    ASSERT_TRUE(data.by_rows != 0 ? ascend::RowTiles<float>(data, (m - 1) * n, m * n).next(tile)
                                  : ascend::FlatTiles<float>(data, (m - 1) * n, m * n).next(tile));
    EXPECT_EQ(tile.patches[0].offset, m - 1);
    EXPECT_EQ(tile.patches[ascend::kOutput].offset, (m - 1) * n);
  }
}

}  // namespace
}  // namespace logaddexp::test
