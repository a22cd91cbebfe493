// The Ascend kernel and its tiling, on the simulator.

#include <cstring>
#include <set>

#include "ascend/op_kernel/arch32/tiles.h"
#include "ascend/sim/operator.h"
#include "core/shape.h"
#include "ut/elements.h"
#include "ut/layouts.h"

namespace logaddexp::test {
namespace {

using ascend::TilingData;

TilingData data_of(const sim::Tiling& tiling) {
  TilingData data;
  std::memcpy(&data, tiling.data.data(), sizeof data);
  return data;
}

template <class T>
std::vector<T> run_dense(const Pairs<T>& pairs, const sim::Inaccuracy& inaccuracy = {}) {
  std::vector<T> out(pairs.x.size());
  sim::Launch launch = make_launch(sim::tile(pairs.x, pairs.y, out).value(), pairs.x, pairs.y, out);
  launch.inaccuracy = inaccuracy;
  sim::run(launch);
  return out;
}

template <class T>
class AscendKernel : public testing::Test {
 protected:
  // Each element must have the bits that its pair gets in a plain dense call.
  void check(const Dims& x_shape, const Dims& y_shape, const Layout& out, uint32_t cores) {
    SCOPED_TRACE(core::to_string(x_shape) + " + " + core::to_string(y_shape) + " into strides " +
                 core::to_string(out.strides) + " on " + std::to_string(cores) + " cores");
    const Layout x = dense(x_shape);
    const Layout y = dense(y_shape);
    const std::vector<T> xs = random_values(x);
    const std::vector<T> ys = random_values(y);
    std::vector<T> actual = random_values(out);
    std::vector<T> expected = actual;
    Pairs<T> pairs;
    for (int64_t n = 0; n < count_of(out.shape); ++n) {
      pairs.x.push_back(xs[x.position(out.shape, n)]);
      pairs.y.push_back(ys[y.position(out.shape, n)]);
    }
    const std::vector<T> results = run_dense(pairs);
    for (size_t n = 0; n < results.size(); ++n) {
      expected[out.position(out.shape, static_cast<int64_t>(n))] = results[n];
    }

    const ConstView x_view(&xs[x.offset], x_shape);
    const ConstView y_view(&ys[y.offset], y_shape);
    const View out_view(&actual[out.offset], out.shape, out.strides);
    const sim::Tiling tiling =
        sim::tile(x_view, y_view, out_view, {cores, sim::kUsableBufferBytes}).value();
    ASSERT_NO_THROW(sim::run(make_launch(tiling, x_view, y_view, out_view)));
    ASSERT_EQ(std::memcmp(actual.data(), expected.data(), actual.size() * sizeof(T)), 0);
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

  std::vector<T> random_values(const Layout& layout) {
    static const std::vector<T> pool = sample<T>(samples::Region::normal, Base::e, 4096, 6).x;
    std::vector<T> values(layout.storage_size);
    for (T& value : values) value = pool[random_() % pool.size()];
    return values;
  }

  Random random_{7 + sizeof(T)};
  std::set<std::array<uint32_t, 3>> paths_;
};

using AscendTypes = testing::Types<float16, bfloat16, float>;
TYPED_TEST_SUITE(AscendKernel, AscendTypes);

TYPED_TEST(AscendKernel, MeetsTheContractWithErrorsInjected) {
  for (const auto& [name, region] : samples::kRegions) {
    const auto pairs = sample<TypeParam>(region, Base::e, sizeof(TypeParam) == 4 ? 6000 : 1500, 8);
    for (const sim::Inaccuracy& inaccuracy : {sim::Inaccuracy{.exp_ulps = 2, .div_ulps = 2},
                                              {.exp_ulps = 2, .div_ulps = -2},
                                              {.exp_ulps = -2, .div_ulps = 2},
                                              {.exp_ulps = -2, .div_ulps = -2}}) {
      sim::Inaccuracy with_ln =
          inaccuracy;  // the kernel has no Ln today, and must hold if it gets one
      with_ln.ln_ulps = inaccuracy.div_ulps;
      with_ln.ln_absolute = inaccuracy.div_ulps * 0x1p-24;
      const std::vector<TypeParam> out = run_dense(pairs, with_ln);
      for (size_t i = 0; i < out.size(); ++i) {
        const double x = value_of(pairs.x[i]);
        const double y = value_of(pairs.y[i]);
        ASSERT_TRUE(meets_ascend_contract(kFormat<TypeParam>, x, y, value_of(out[i])))
            << name << std::hexfloat << ' ' << x << ' ' << y << " gave " << value_of(out[i]);
      }
    }
  }
}

TYPED_TEST(AscendKernel, GivesTheFloat32ResultRoundedOnce) {
  for (const auto& [name, region] : samples::kRegions) {
    const auto pairs = sample<TypeParam>(region, Base::e, 3000, 9);
    Pairs<float> wide;
    for (size_t i = 0; i < pairs.x.size(); ++i) {
      wide.x.push_back(static_cast<float>(value_of(pairs.x[i])));
      wide.y.push_back(static_cast<float>(value_of(pairs.y[i])));
    }
    const std::vector<TypeParam> out = run_dense(pairs);
    const std::vector<float> unrounded = run_dense(wide);
    for (size_t i = 0; i < out.size(); ++i) {
      ASSERT_TRUE(same(out[i], nearest<TypeParam>(unrounded[i]))) << name << ' ' << i;
    }
  }
}

TYPED_TEST(AscendKernel, RowLengthsAroundBlockRepeatAndTileEdges) {
  const std::vector<TypeParam> one(1);
  const int64_t capacity = data_of(sim::tile(one, one, one).value()).capacity;
  for (const int64_t edge : {int64_t{8}, int64_t{16}, int64_t{64}, capacity / 2, capacity}) {
    for (const int64_t n : {edge - 1, edge, edge + 1}) {
      const int64_t m = 20'000 / n + 1;
      this->check(n, n, 1);
      this->check(1, n, 1);
      this->check(n, {m, n}, 2);
      this->check({m, n}, {m, 1}, 1);
      this->check({m, 1}, n, 3);
    }
  }
}

TYPED_TEST(AscendKernel, RowsLongerThanACoresShare) {
  this->check({2, 1}, 200'003, 5);
  this->check(200'003, {2, 200'003}, 1);
}

TYPED_TEST(AscendKernel, RandomShapesTakeEveryPath) {
  for (int trial = 0; trial < 250 && !this->HasFailure(); ++trial) {
    const Dims whole = random_shape(this->random_, trial % 2 == 0 ? 60'000 : 5000);
    if (whole.size() > 8) continue;
    const auto [x, y] = random_operand_shapes(this->random_, whole);
    Layout out = trial % 4 == 1 ? random_layout(this->random_, whole, false) : this->dense(whole);
    if (std::ranges::any_of(out.strides, [](int64_t stride) { return stride < 0; })) continue;
    this->check(x, y, out, pick(this->random_, 1, 4));
  }
  this->check({3, 1, 5}, {3, 2000, 5}, 1);
  // By rows an input is kept or not; in flat tiles its offsets are too.
  EXPECT_EQ(this->paths_.size(), 6U);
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
