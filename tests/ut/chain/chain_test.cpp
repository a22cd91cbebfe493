#include <array>
#include <numeric>

#include "cpu/runtime/thread_count.h"
#include "ut/chain/fixture.h"
#include "ut/throws.h"

namespace logaddexp::test::chains {
namespace {

constexpr DType kTypes[] = {DType::float16, DType::bfloat16, DType::float32, DType::float64};

// Half an ULP, with room for the reference's own rounding to long double, and the error.
void expect_within(double actual, long double expected, long double error, DType type) {
  const reference::Format& format = format_of(type);
  if (actual == decode(format, encode(format, static_cast<double>(expected)))) return;
  ASSERT_TRUE(std::isfinite(expected)) << actual << " is not " << expected;
  const int exponent = std::max(std::ilogb(std::abs(expected) + error), format.min_exponent);
  ASSERT_LE(std::abs(actual - expected), std::ldexp(1.002L, exponent - format.precision) + error)
      << actual << " is not " << expected;
}

// The bounds of docs/chains.md.
void expect_contract(const Chain& chain, const reference::ChainResults& expected,
                     DType type = DType::float64) {
  Results actual = compute({chain}, {type});
  const long double bound = (chain.states + 10) * (chain.steps + 1) * 0x1p-53L;
  expect_within(actual["total"][0], expected.total, bound, type);
  EXPECT_EQ(actual["total of marginals"], actual["total"]);
  const auto expect_probabilities = [&](const char* name, const long double* first) {
    SCOPED_TRACE(name);
    for (const double each : actual[name]) {
      ASSERT_NO_FATAL_FAILURE(expect_within(each, *first, 3 * bound * *first + 0x1p-700L, type));
      ++first;
    }
  };
  expect_probabilities("marginals", expected.marginals.data());
  expect_probabilities("counts", expected.counts.data());
  expect_probabilities("grad_start", expected.marginals.data());
  expect_probabilities("grad_end", &expected.marginals[(chain.steps - 1) * chain.states]);
  EXPECT_EQ(actual["grad_emissions"], actual["marginals"]);
  EXPECT_EQ(actual["grad_transitions"], actual["counts"]);
  expect_within(actual["best"][0], expected.best, 0x1p-60L, type);
  EXPECT_EQ(actual["path"], std::vector<double>(expected.path.begin(), expected.path.end()));
}

void expect_identical(const Results& actual, const Results& expected) {
  for (const auto& [name, values] : expected) {
    EXPECT_TRUE(same(Array::of(DType::float64, actual.at(name)), Array::of(DType::float64, values)))
        << name;
  }
}

// From chains that share nothing, what they give if they share all but their emissions.
Results added_up(const std::vector<Chain>& chains, const Setting& setting) {
  Results apart = compute(chains, setting);
  for (const char* name : {"counts", "grad_transitions", "grad_start", "grad_end"}) {
    std::vector<double> sums(apart[name].size() / chains.size());
    for (size_t i = 0; i < apart[name].size(); ++i) sums[i % sums.size()] += apart[name][i];
    apart[name] = sums;
  }
  return apart;
}

TEST(Chains, MatchTheSumOverAllPaths) {
  Random random = seeded(1);
  for (int trial = 0; trial < 700 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const DType type = kTypes[pick(random, 0, 3)];
    const Chain chain = sample_chain(random, kOrdinaryKinds[trial % 6], pick(random, 1, 4),
                                     pick(random, 1, 4), pick(random, 0, 1) == 0, type);
    expect_contract(chain, by_enumeration(chain), type);
  }
}

TEST(Chains, KeepSmallScoresBesideHugeOnes) {
  Random random = seeded(2);
  for (int trial = 0; trial < 600 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const DType type = kTypes[pick(random, 1, 3)];
    const Chain chain = sample_chain(random, Kind::huge, pick(random, 1, 4), pick(random, 1, 3),
                                     pick(random, 0, 1) == 0, type);
    expect_contract(chain, by_enumeration(chain), type);
  }
}

TEST(Chains, MatchTheRecursionsAtEveryWidth) {
  Random random = seeded(3);
  for (const int64_t states : {1, 2, 3, 4, 5, 9, 16, 19, 24, 27, 32, 37, 70}) {
    for (const Kind kind : kOrdinaryKinds) {
      SCOPED_TRACE(testing::Message() << states << " states of kind " << static_cast<int>(kind));
      const bool varies = pick(random, 0, 3) == 0;
      const int64_t steps = pick(random, 2, varies || states > 20 ? 12 : 200);
      const Chain chain = sample_chain(random, kind, steps, states, varies);
      expect_contract(chain, by_recursion(chain));
    }
  }
}

TEST(Chains, DecodeStatesThatDoNotFitInAByte) {
  Random random = seeded(10);
  Chain chain = sample_chain(random, Kind::banded, 3, 257, false);
  chain.start[256] = 1e4;
  const reference::ChainResults expected = by_recursion(chain);
  expect_contract(chain, expected);
  EXPECT_EQ(expected.path[0], 256);
}

// Masks over whole steps, matrices and edges change no bit of a probability, which they would in
// the exact solver.
TEST(Chains, TakeOutMasksThatEveryPathMeets) {
  Random random = seeded(11);
  for (int trial = 0; trial < 24 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const double mask = std::array{-1e12, -1e30, -0x1.fffffep127, -0x1p1023}[trial % 4];
    const int64_t states = pick(random, 2, 11);
    Chain plain = sample_chain(random, Kind::dense, 150, states, trial % 3 == 0);
    Chain masked = plain;
    const auto cover = [&](std::vector<double> Chain::*member, int64_t size, int64_t number) {
      std::fill_n(&(plain.*member)[number * size], size, 0);
      std::fill_n(&(masked.*member)[number * size], size, mask);
      (plain.*member)[number * size] = (masked.*member)[number * size] = -kInf;
    };
    for (const int64_t step : {0, 64, 65, 149}) cover(&Chain::emissions, states, step);
    cover(&Chain::start, states, 0);
    cover(&Chain::end, states, 0);
    if (trial % 3 != 1) cover(&Chain::transitions, states * states, plain.varies ? 70 : 0);
    const long double masks = mask * (6.0L + std::array{1, 0, 149}[trial % 3]);
    const reference::ChainResults exact = by_recursion(plain);
    Results actual = compute({masked});
    Results expected = compute({plain});
    expect_within(actual["total"][0], exact.total + masks, 0, DType::float64);
    expect_within(actual["best"][0], exact.best + masks, 0, DType::float64);
    for (const char* name : {"total", "total of marginals", "best"}) expected.erase(name);
    expect_identical(actual, expected);
  }
}

// In doubles, the two masked scores of the second step would differ by a rounded amount.
TEST(Chains, LeaveAMaskWhoseGapsWouldBeRounded) {
  const Chain chain{2, 2, false, {0, 0, -2e6 - 0.1, -1e12}, {0, 0, 0, 0}, {0, 0}, {0, 1e12 - 2e6}};
  expect_contract(chain, by_enumeration(chain));
}

// A step with one huge score for all states changes no probability, but needs the exact solver.
TEST(Chains, ReplayTheExactSolver) {
  Random random = seeded(4);
  Chain chain = sample_chain(random, Kind::left_to_right, 200, 3, false);
  std::fill_n(&chain.emissions[size_t{3} * 77], 3, 0);
  reference::ChainResults expected = by_recursion(chain);
  std::fill_n(&chain.emissions[size_t{3} * 77], 3, 1e30);
  expected.total = expected.best = 1e30;
  expect_contract(chain, expected);
}

TEST(Chains, ReplayWhatDoesNotFitOnTheTape) {
  Random random = seeded(5);
  const Chain chain = sample_chain(random, Kind::dense, 140'000, 2, false, DType::float32);
  expect_contract(chain, by_recursion(chain));
}

// One scale for both states would lose state 0 during the threes, and be off by thousands.
TEST(Chains, RecoverAStateThatFellFarBehind) {
  Chain chain{1300, 2, false, {}, {std::log(0.999), std::log(0.001), -kInf, 0}, {0, -kInf}, {0, 0}};
  for (int t = 0; t < 1300; ++t) {
    const double x = t >= 100 && t < 300 ? 3 : 0;
    for (const double mean : {0, 3})
      chain.emissions.push_back(-(x - mean) * (x - mean) / 2 - std::log(2 * M_PI) / 2);
  }
  expect_contract(chain, by_recursion(chain));
  EXPECT_NEAR(compute({chain})["total"][0], -2095.920, 1e-3);
}

TEST(Chains, BitsDependOnTheSequenceAlone) {
  Random random = seeded(6);
  for (int trial = 0; trial < 70 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const DType type = kTypes[pick(random, 0, 3)];
    const bool varies = pick(random, 0, 3) == 0;
    const int64_t states = pick(random, 1, trial % 3 == 0 ? 40 : 10);
    std::vector<Chain> chains;
    for (int i = 0; i < 3; ++i) {
      const int64_t steps = pick(random, 1, varies || states > 10 ? 8 : 140);
      chains.push_back(
          sample_chain(random, static_cast<Kind>(pick(random, 0, 6)), steps, states, varies, type));
    }
    const Results batch = compute(chains, {type, {}, pick(random, 0, 2), false, &random});
    for (int64_t i = 0; i < 3; ++i) {
      for (const cpu::Isa isa : cpu::available_isas()) {
        Results alone = compute({chains[i]}, {type, {isa}});
        Results part;
        for (auto& [name, values] : alone) {
          const int64_t size = std::ssize(batch.at(name)) / 3;
          part[name].assign(batch.at(name).begin() + i * size,
                            batch.at(name).begin() + (i + 1) * size);
          values.resize(size, name == "path" ? -1 : 0);
        }
        expect_identical(part, alone);
      }
    }
  }
}

TEST(Chains, AddUpTheGradientsOfSharedOperandsOnAnyThreads) {
  Random random = seeded(7);
  for (const bool varies : {false, true}) {
    const Chain model = sample_chain(random, Kind::banded, 60, 12, varies);
    std::vector<Chain> chains(40, model);
    Setting setting;
    for (Chain& chain : chains) {
      chain.emissions = sample_chain(random, Kind::dense, 60, 12, false).emissions;
      setting.cotangents.push_back(static_cast<double>(pick(random, 0, 9)));
    }
    const Results apart = added_up(chains, setting);
    setting.is_shared = true;
    setting.layouts = &random;
    for (const int threads : {1, 3}) {
      cpu::set_thread_limit(threads);
      expect_identical(compute(chains, setting), apart);
    }
    cpu::set_thread_limit(0);
  }
}

// Those that share a matrix go through it together, also when one is replayed or needs the exact
// solver.
TEST(Chains, SharingTransitionsChangesNoBit) {
  Random random = seeded(9);
  for (int trial = 0; trial < 36 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const bool is_long = trial == 3;
    const bool varies = trial % 5 == 1;
    const int64_t states = is_long ? 60 : pick(random, 1, varies ? 10 : 45);
    const Chain model = sample_chain(random, kOrdinaryKinds[trial % 6], 70, states, varies);
    std::vector<Chain> chains(is_long ? 3 : pick(random, 2, 7), model);
    for (Chain& chain : chains) {
      chain.steps = is_long ? 2000 * (&chain - chains.data()) + 500 : pick(random, 1, 150);
      if (varies) chain.steps = &chain == chains.data() ? 70 : pick(random, 1, 70);
      const Kind kind = kOrdinaryKinds[pick(random, 0, 2)];
      chain.emissions = sample_chain(random, kind, chain.steps, states, false).emissions;
    }
    if (trial % 4 == 1) chains[1].emissions.back() = 1e20;
    expect_identical(compute(chains, {.is_shared = true}), added_up(chains, {}));
  }
}

TEST(Chains, MarginalsSumToOneAndNoPathBeatsTheTotal) {
  Random random = seeded(8);
  for (int trial = 0; trial < 60; ++trial) {
    const int64_t states = pick(random, 1, 50);
    const int64_t steps = pick(random, 1, 300);
    Results results =
        compute({sample_chain(random, kOrdinaryKinds[trial % 6], steps, states, false)});
    const double bound = static_cast<double>((states + 10) * (steps + 1)) * 0x1p-53;
    const double total = results["total"][0];
    EXPECT_LE(results["best"][0], std::nextafter(total + bound, kInf));
    for (auto row = results["marginals"].begin(); row != results["marginals"].end(); row += states)
      ASSERT_NEAR(std::accumulate(row, row + states, 0.0), total == -kInf ? 0 : 1, 3 * bound);
  }
}

TEST(Chains, FollowTheRulesForSpecialValues) {
  const Chain plain{2, 2, false, {0, 0, 0, 0}, {0, 0, -kInf, 0}, {0, 0}, {0, 0}};
  for (auto member : {&Chain::emissions, &Chain::transitions, &Chain::start, &Chain::end}) {
    Chain chain = plain;
    (chain.*member)[1] = NAN;
    for (const auto& [name, values] : compute({chain})) {
      for (const double each : values)
        EXPECT_TRUE(name == "path" ? each == -1 : std::isnan(each)) << name;
    }
    EXPECT_EQ(compute({chain}, {.cotangents = {0}})["grad_transitions"], std::vector<double>(4));
  }
  EXPECT_EQ(compute({plain}, {.cotangents = {kInf}})["grad_transitions"],
            (std::vector<double>{kInf, kInf, 0, kInf}));

  Chain infinite = plain;
  infinite.emissions[3] = kInf;
  Results results = compute({infinite});
  EXPECT_EQ(results["total"][0], kInf);
  EXPECT_EQ(results["marginals"], (std::vector<double>{0.5, 0.5, 0, 1}));
  EXPECT_EQ(results["path"], (std::vector<double>{0, 1}));
  infinite.end[1] = -kInf;
  EXPECT_EQ(compute({infinite})["total"][0], 0);
}

TEST(Chains, RefuseBadOperandsAndLeaveTheOutputs) {
  std::vector<double> scores(24);
  std::vector<double> out(24, 7);
  int64_t lengths[] = {3, 3};
  const ConstView emissions(scores.data(), {2, 3, 4});
  const ConstView moves(scores.data(), {4, 4});
  const ConstView total(out.data(), 2);
  const auto marginals = [&](const core::Argument& own, size_t place) {
    return [&, own, place] {
      core::Argument all[] = {emissions, moves, {}, {}, ConstView(lengths, DType::int64, 2),
                              total,     {},    {}};
      all[place] = own;
      run<ops::ChainMarginals>(all);
    };
  };
  const auto of_shape = [&](const Dims& shape) { return ConstView(scores.data(), shape); };
  EXPECT_TRUE(throws<ArgumentError>("needs [..., steps, states]", marginals(of_shape(4), 0)));
  EXPECT_TRUE(throws<ArgumentError>("at least one step", marginals(of_shape({2, 0, 4}), 0)));
  EXPECT_TRUE(throws<ArgumentError>("transitions is missing", marginals({}, 1)));
  EXPECT_TRUE(throws<ArgumentError>("[..., steps - 1, states, states] = [2, 2, 4, 4]",
                                    marginals(of_shape({3, 1, 4}), 1)));
  EXPECT_TRUE(throws<ArgumentError>("start has shape [3]", marginals(of_shape(3), 2)));
  EXPECT_TRUE(throws<ArgumentError>("lengths has the type float64", marginals(of_shape(2), 4)));
  EXPECT_TRUE(throws<ArgumentError>("out has shape [3]", marginals(ConstView(out.data(), 3), 5)));
  EXPECT_TRUE(throws<ArgumentError>("null", marginals(ConstView(nullptr, DType::float64, 4), 3)));
  EXPECT_TRUE(throws<OverlapError>("overlaps emissions", marginals(emissions, 6)));
  EXPECT_TRUE(throws<OverlapError>("overlaps out", marginals(ConstView(&out[1], {4, 4}), 7)));
  for (const int64_t length : {0, 4, -1}) {
    lengths[1] = length;
    EXPECT_TRUE(throws<ArgumentError>("lengths must be from 1 to 3", marginals(moves, 1)));
  }
  EXPECT_TRUE(throws<ArgumentError>("no kernel for a GPU", [&] {
    dispatch::run<ops::ChainLogSumExp>({emissions, moves, {}, {}, {}, total}, {}, {},
                                       dispatch::Gpu{});
  }));
  EXPECT_EQ(out, std::vector<double>(24, 7));
}

}  // namespace
}  // namespace logaddexp::test::chains
