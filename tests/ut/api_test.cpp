// The public C++ calls and settings.

#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <span>

#include "cpu/thread_count.h"
#include "ut/elements.h"

namespace logaddexp::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// logaddexp2(x, x) is x + 1 exactly, which makes expected values plain to see.

TEST(Api, TakesSpansVectorsAndArrays) {
  const std::array<double, 3> x{1, 2, 3};
  const std::vector<double> y{1, 2, 3};
  double out[4] = {};
  logaddexp2(x, y, std::span(out).first(3));
  EXPECT_THAT(out, ElementsAre(2, 3, 4, 0));
}

static_assert(std::is_convertible_v<std::vector<float>, ConstView>);
static_assert(!std::is_convertible_v<std::vector<float>, View>, "the result would be lost");
static_assert(!std::is_convertible_v<const std::vector<float>&, View>);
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

TEST(Api, InterleavedViewsOfOneArray) {
  float triples[] = {1, 1, 0, 4, 4, 0};
  logaddexp2({triples, 2, 3}, {triples + 1, 2, 3}, {triples + 2, 2, 3});
  EXPECT_THAT(triples, ElementsAre(1, 1, 2, 4, 4, 5));
}

TEST(Api, RanksUpToTheLimit) {
  std::vector<int> extents(Dims::kMaxRank, 1);
  extents.front() = extents.back() = 2;
  float values[] = {1, 2, 3, 4};
  const View view(values, extents);
  logaddexp2(view, view, view);
  EXPECT_THAT(values, ElementsAre(2, 3, 4, 5));
  extents.push_back(1);
  EXPECT_THAT([&] { View(values, extents); }, ThrowsMessage<Error>(HasSubstr("limit of 64")));
}

TEST(Api, BroadcastShape) {
  EXPECT_EQ(broadcast_shape({4, 1, 0}, {3, 1}), Dims(4, 3, 0));
  EXPECT_THROW(broadcast_shape({2}, {3}), Error);
  EXPECT_THROW(broadcast_shape({-1}, {1}), Error);
}

TEST(Api, UnknownModeIsRefused) {
  EXPECT_THAT([] { logaddexp(1.0F, 2.0F, static_cast<Mode>(2)); },
              ThrowsMessage<Error>(HasSubstr("accurate and fast")));
}

TEST(Settings, ThreadCountCanBeSetAndRestored) {
  const int initial = num_threads();
  set_num_threads(initial + 1);
  EXPECT_THROW(set_num_threads(-1), Error);
  EXPECT_EQ(num_threads(), initial + 1);
  set_num_threads(0);
  EXPECT_EQ(num_threads(), initial);
}

TEST(Settings, ThreadCountText) {
  EXPECT_EQ(cpu::parse_thread_count("12"), 12);
  EXPECT_EQ(cpu::parse_thread_count(""), 0);
  for (const char* text : {"0", "-1", "two", "2x", "1.5", "99999999999"}) {
    EXPECT_THAT([&] { cpu::parse_thread_count(text); }, ThrowsMessage<Error>(HasSubstr(text)));
  }
}

// Keeps a run that is meant for one instruction set from passing on another.
TEST(Settings, IsaIsTheExpectedOne) {
  const char* const expected = std::getenv("EXPECTED_ISA");
  EXPECT_STREQ(isa(), expected != nullptr ? expected : name_of(cpu::default_isa()));
}

TEST(Settings, IsaIsAnUpperLimit) {
  const cpu::Isa widest = cpu::available_isas().back();
  EXPECT_EQ(cpu::choose_isa(nullptr), widest);
  EXPECT_EQ(cpu::choose_isa("avx512"), widest);
  for (const cpu::Isa isa : cpu::available_isas()) EXPECT_EQ(cpu::choose_isa(name_of(isa)), isa);
  EXPECT_THAT([] { cpu::choose_isa("sse2"); },
              ThrowsMessage<Error>(HasSubstr("avx512, avx2, neon and scalar")));
}

}  // namespace
}  // namespace logaddexp::test
