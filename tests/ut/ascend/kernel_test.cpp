// What the conformance suite cannot ask of the Ascend kernel: inexact instructions, any number of
// cores, and each path of the tiling.

#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <numbers>
#include <ostream>
#include <set>
#include <string>
#include <vector>

#include "ascend/op_kernel/arch32/tiles.h"
#include "core/shape.h"
#include "emulation/sim/operator.h"
#include "support/operations.h"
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

constexpr const char* kAccurate = "LogAddExpInner";

struct Variant {
  friend std::ostream& operator<<(std::ostream& text, const Variant& variant) {
    return text << ascend_type(*variant.subject, variant.mode) << '_'
                << format_of(variant.type).name;
  }

  const Subject* subject;
  Mode mode;
  DType type;
};

std::vector<Variant> variants() {
  std::vector<Variant> all;
  for (const Subject& subject : kSubjects) {
    if (subject.reference == reference::Op::logsubexp) continue;
    for (const Mode mode : {Mode::accurate, Mode::fast}) {
      for (const DType type : {DType::float16, DType::bfloat16, DType::float32}) {
        all.push_back({&subject, mode, type});
      }
    }
  }
  return all;
}

Pairs joined(const std::vector<Pairs>& parts) {
  std::vector<double> x;
  std::vector<double> y;
  for (const Pairs& part : parts) {
    for (int64_t i = 0; i < part.size(); ++i) {
      x.push_back(part.x[i]);
      y.push_back(part.y[i]);
    }
  }
  return {Array::of(parts[0].x.type(), x), Array::of(parts[0].x.type(), y)};
}

class AscendKernel : public testing::TestWithParam<Variant> {
 protected:
  Array run_dense(const Pairs& pairs, const sim::Inaccuracy& inaccuracy = {}) {
    Array results(pairs.x.type(), pairs.size());
    const ConstView x = pairs.x.view();
    const ConstView y = pairs.y.view();
    const View out = results.view();
    sim::Launch launch =
        make_launch(sim::tile(name_, x, y, out, {1, sim::kUsableBufferBytes}).value(), x, y, out);
    launch.inaccuracy = inaccuracy;
    trace_ = sim::run(launch)[0];
    return results;
  }

  // In the last dense call.
  uint64_t amount_of(sim::Op op) const {
    uint64_t amount = 0;
    for (const sim::Event& event : trace_) amount += event.op == op ? event.amount : 0;
    return amount;
  }

  void expect_contract(const Pairs& pairs, const Array& out) const {
    for (int64_t i = 0; i < out.size(); ++i) {
      ASSERT_TRUE(
          meets_ascend_contract(format_of(type_), op_, is_fast_, pairs.x[i], pairs.y[i], out[i]))
          << std::hexfloat << testing::PrintToString(std::array{pairs.x[i], pairs.y[i], out[i]});
    }
  }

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
        sim::tile(name_, x_view, y_view, out_view, {cores, sim::kUsableBufferBytes}).value();
    ASSERT_NO_THROW(sim::run(make_launch(tiling, x_view, y_view, out_view)));
    ASSERT_TRUE(same(actual, expected));
    const TilingData data = data_of(tiling);
    for (const int input : {0, 1}) {
      paths_.insert({data.by_rows, data.keeps_offsets[input], data.spreads[input]});
    }
  }

  void check(const Dims& x, const Dims& y, uint32_t cores) {
    check(x, y, dense(core::broadcast(x, y)), cores);
  }

  Layout dense(const Dims& shape) {
    return {shape, core::strides_or_dense("", shape, {}), pick(random_, 0, 3), count_of(shape) + 3};
  }

  Pairs sample(samples::Region region, int64_t count, uint64_t seed) const {
    return test::sample(op_, type_, region, count, seed);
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
  const DType type_ = GetParam().type;
  const reference::Op op_ = GetParam().subject->reference;
  const bool is_fast_ = GetParam().mode == Mode::fast;
  const std::string name_ = ascend_type(*GetParam().subject, GetParam().mode);
  Array pool_ = joined({sample(samples::Region::normal, kPoolSize - 200, 6),
                        sample(samples::Region::special, 200, 6)})
                    .x;
  sim::Trace trace_;
  Random random_{7U + format_of(type_).bytes};
  std::set<std::array<uint32_t, 3>> paths_;
};

// Tiling does not depend on the base, nor on which 16-bit type it is.
class AscendShapes : public AscendKernel {};
class AscendFast : public AscendKernel {};
class AscendDoubts : public AscendKernel {};

template <class Predicate>
auto variants_where(const Predicate& is_wanted) {
  std::vector<Variant> all = variants();
  std::erase_if(all, std::not_fn(is_wanted));
  return testing::ValuesIn(all);
}

const auto kNamed = testing::PrintToStringParamName();
INSTANTIATE_TEST_SUITE_P(, AscendKernel, testing::ValuesIn(variants()), kNamed);
INSTANTIATE_TEST_SUITE_P(, AscendShapes, variants_where([](const Variant& variant) {
                           return variant.subject->op.base == Base::e &&
                                  variant.type != DType::bfloat16;
                         }),
                         kNamed);
INSTANTIATE_TEST_SUITE_P(, AscendFast, variants_where([](const Variant& variant) {
                           return variant.mode == Mode::fast && variant.type != DType::float32;
                         }),
                         kNamed);
INSTANTIATE_TEST_SUITE_P(, AscendDoubts, variants_where([](const Variant& variant) {
                           return variant.mode == Mode::accurate;
                         }),
                         kNamed);

TEST_P(AscendKernel, MeetsTheContractWithErrorsInjected) {
  for (const auto& [name, region] : samples::kRegions) {
    SCOPED_TRACE(name);
    const Pairs pairs = sample(region, type_ == DType::float32 ? 2000 : 1000, 8);
    for (const double exp_ulps : {2, -2}) {
      for (const double div_ulps : {2, -2}) {
        // The kernel has no Ln today, and must hold if it gets one.
        expect_contract(pairs,
                        run_dense(pairs, {exp_ulps, div_ulps, div_ulps, div_ulps * 0x1p-24}));
      }
    }
  }
}

// Among many doubts a pair is settled in place. Among few it waits in the queue, or is not doubted.
TEST_P(AscendDoubts, NoResultDependsOnItsNeighbours) {
  const Pairs crowd = sample(samples::Region::cancelling, 3000, 10);
  const Pairs clear{Array::of(type_, std::vector<double>(1500, 1)),
                    Array::of(type_, std::vector<double>(1500, -99))};
  std::vector<Pairs> few;
  std::vector<Pairs> apart;
  for (const auto& [name, region] : samples::kRegions) {
    few.push_back(sample(region, 150, 11));
    apart.insert(apart.end(), {few.back(), clear});
  }
  few.push_back(crowd);
  for (const double ulps : {0, 2}) {
    const sim::Inaccuracy inaccuracy{.exp_ulps = ulps, .div_ulps = ulps};
    const Array crowded = run_dense(joined(few), inaccuracy);
    const Array alone = run_dense(joined(apart), inaccuracy);
    for (int64_t i = 0; i < crowded.size() - crowd.size(); ++i) {
      ASSERT_TRUE(reference::identical(crowded[i], alone[i + i / 150 * clear.size()])) << i;
    }
  }
}

// Any two of these values cancel, or nearly, so broadcast and padded tiles are settled in place
// too.
TEST_P(AscendDoubts, EveryLayoutSettlesThem) {
  const double half = op_ == reference::Op::logaddexp ? -std::numbers::ln2 : -1;
  for (const double spread : {0.003, 0.1}) {
    for (int64_t i = 0; i < kPoolSize; ++i) {
      pool_.set(i, half + spread * std::normal_distribution<double>()(random_));
    }
    for (const int64_t n : {3, 37, 67, 333, 9001}) {
      const int64_t m = 20'000 / n;
      check({m, 1}, n, 1);
      check(n, {m, n}, {{m, n}, {n + 5, 1}, 1, m * (n + 5) + 1}, 2);
    }
  }
}

// The queue is flushed in the middle of a tile when more come than the last tile foretold.
TEST_P(AscendDoubts, ComeInBursts) {
  const Pairs clear{Array::of(type_, std::vector<double>(7000, 1)),
                    Array::of(type_, std::vector<double>(7000, -99))};
  std::vector<Pairs> parts;
  for (const int64_t count : {200, 100, 550, 200, 100, 700, 300, 1200}) {
    parts.insert(parts.end(), {sample(samples::Region::cancelling, count, count), clear});
  }
  const Pairs pairs = joined(parts);
  expect_contract(pairs, run_dense(pairs, {.exp_ulps = 2, .div_ulps = 2}));
}

// These cancel furthest of all float32 pairs in base e and base 2. In base 2 equal operands tie.
TEST_P(AscendDoubts, TheHardestPairsFillWholeTiles) {
  const std::array<double, 2> hardest[] = {{-0x1.44e756p-1, -0x1.82beccp-1},
                                           {-0x1.9cde48p-1, -0x1.3943acp+0},
                                           {-1, -1},
                                           {0x1.004p-1, 0x1.004p-1},
                                           {0x1.02p-1, 0x1.02p-1}};
  for (const auto& [x, y] : hardest) {
    for (const size_t count : {1, 7000}) {
      const Array results = run_dense(
          {Array::of(type_, std::vector(count, x)), Array::of(type_, std::vector(count, y))});
      expect_contract({Array::of(type_, {x}), Array::of(type_, {y})},
                      Array::of(type_, {results[0]}));
      ASSERT_TRUE(same(results, Array::of(type_, std::vector(count, results[0]))));
    }
  }
}

// The scalar unit fills a table, and stores the results that change in the queue.
TEST_P(AscendDoubts, CancellingPairsStayInVectorCode) {
  const Pairs pairs = sample(samples::Region::cancelling, 20'000, 12);
  expect_contract(pairs, run_dense(pairs));
  EXPECT_LT(amount_of(sim::Op::GetValue) + amount_of(sim::Op::SetValue), 1500U);
}

TEST_P(AscendDoubts, MaskedAndPeakedDataRaiseNone) {
  const std::vector<double> values{0, -0.0, -HUGE_VAL, HUGE_VAL, NAN, -1e9, -30000, -400, -200};
  std::vector<double> x;
  std::vector<double> y;
  for (size_t i = 0; i < values.size(); ++i) {
    for (size_t j = 0; j < values.size(); ++j) {
      if (i == j && std::isfinite(values[i])) continue;
      x.push_back(values[i]);
      y.push_back(values[j]);
    }
  }
  const Pairs pairs{Array::of(type_, x), Array::of(type_, y)};
  expect_contract(pairs, run_dense(pairs, {.exp_ulps = 2, .div_ulps = 2}));
  EXPECT_EQ(amount_of(sim::Op::Gather), 0U);
}

TEST_P(AscendFast, GivesTheFloat32ResultRoundedOnce) {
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

TEST_P(AscendShapes, RowLengthsAroundBlockRepeatAndTileEdges) {
  const ConstView one(nullptr, type_, 1);
  const int64_t capacity = data_of(sim::tile(name_, one, one, one).value()).capacity;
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

TEST_P(AscendShapes, RowsLongerThanACoresShare) {
  check({2, 1}, 200'003, 5);
  check(200'003, {2, 200'003}, 1);
}

TEST_P(AscendShapes, RandomShapesTakeEveryPath) {
  constexpr Limits kLimits{8, false};
  for (int trial = 0; trial < 250 && !HasFailure(); ++trial) {
    const Dims whole = random_shape(random_, trial % 2 == 0 ? 60'000 : 5000, kLimits);
    const auto [x, y] = random_operand_shapes(random_, whole);
    const Layout out =
        trial % 4 == 1 ? random_layout(random_, whole, false, kLimits) : dense(whole);
    check(x, y, out, pick(random_, 1, 4));
  }
  check({3, 1, 5}, {3, 2000, 5}, 1);
  check({3000, 1}, 67, 1);
  // By rows, in flat tiles by Gather with and without kept offsets, and in flat tiles by Copy.
  EXPECT_EQ(paths_.size(), 4U);
}

TEST(AscendTiling, SmallInputsGetFewerCores) {
  const auto cores = [](int64_t size) {
    const ConstView view(nullptr, DType::float32, size);
    return sim::tile(kAccurate, view, view, view).value().cores;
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
  for (const sim::Trace& trace :
       sim::run(make_launch(sim::tile("LogAddExpFast", x, y, out).value(), x, y, out))) {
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
  EXPECT_FALSE(sim::tile(kAccurate, view(3), view(4), view(4)));
  EXPECT_FALSE(sim::tile(kAccurate, view(0), view(4), view(4)));
  EXPECT_FALSE(sim::tile(kAccurate, view({2, 4}), view(4), view(4)));
  EXPECT_FALSE(sim::tile(kAccurate, view(4), view(4), view(4, -1)));
  EXPECT_FALSE(sim::tile(kAccurate, view(4), {nullptr, DType::float32, 4}, view(4)));
  EXPECT_FALSE(sim::tile(kAccurate, view(4), view(4), view(4), {40, 16384}));
  const Dims ten_axes{2, 2, 2, 2, 2, 2, 2, 2, 2, 2};
  EXPECT_FALSE(
      sim::tile(kAccurate, view({2, 1, 2, 1, 2, 1, 2, 1, 2, 1}), view(ten_axes), view(ten_axes)));
}

TEST(AscendTiling, OffsetsHave64Bits) {
  for (const int64_t n : {3, 5000}) {
    const int64_t m = (int64_t{1} << 40) / n;
    const auto view = [](const Dims& shape) { return ConstView(nullptr, DType::float32, shape); };
    const TilingData data =
        data_of(sim::tile(kAccurate, view({m, 1}), view(n), view({m, n})).value());
    ascend::Tile tile{};
    ASSERT_TRUE(data.by_rows != 0 ? ascend::RowTiles<float>(data, (m - 1) * n, m * n).next(tile)
                                  : ascend::FlatTiles<float>(data, (m - 1) * n, m * n).next(tile));
    EXPECT_EQ(tile.patches[0].offset, m - 1);
    EXPECT_EQ(tile.patches[ascend::kOutput].offset, (m - 1) * n);
  }
}

}  // namespace
}  // namespace logaddexp::test
