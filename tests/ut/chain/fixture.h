// Sample chains, and the calls that compute a batch of them in any layout.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "dispatch/dispatch.h"
#include "support/chain.h"
#include "ut/array.h"

namespace logaddexp::test::chains {

using reference::Chain;

inline constexpr double kInf = HUGE_VAL;

enum class Kind { dense, drifting, masked, banded, left_to_right, ties, huge };
inline constexpr Kind kOrdinaryKinds[] = {Kind::dense,  Kind::drifting,      Kind::masked,
                                          Kind::banded, Kind::left_to_right, Kind::ties};

// Its scores are exact in that type.
inline Chain sample_chain(Random& random, Kind kind, int64_t steps, int64_t states, bool varies,
                          DType type = DType::float64) {
  constexpr double kMasks[] = {-kInf, -1e4, -1e9, -1e30};
  constexpr double kHuge[] = {-kInf, -1e30, -1e30, -0x1.fep127, -1.7e308,
                              -3e15, -2e11, 1e20,  1e-300};
  const double mask = kMasks[pick(random, 0, 1) == 0 ? 0 : pick(random, 1, 2)];
  const auto score = [&](double scale) {
    double value = scale * std::normal_distribution<double>()(random);
    if (kind == Kind::ties) value = static_cast<double>(pick(random, -1, 1));
    if (kind == Kind::masked && pick(random, 0, 3) == 0) value = kMasks[pick(random, 0, 2)];
    if (kind == Kind::huge && pick(random, 0, 2) != 0) value = kHuge[pick(random, 0, 8)];
    return value;
  };
  Chain chain{steps, states, varies, {}, {}, {}, {}};
  for (int64_t i = 0; i < steps * states; ++i)
    chain.emissions.push_back(score(kind == Kind::dense ? 2 : 300));
  for (int64_t i = 0; i < (varies ? steps - 1 : 1) * states * states; ++i) {
    const int64_t advance = i % states - i / states % states;
    const bool is_cut = kind == Kind::banded ? (advance + states) % states > 2
                                             : kind == Kind::left_to_right && advance < 0;
    chain.transitions.push_back(is_cut ? mask : score(kind == Kind::drifting ? 100 : 2));
  }
  for (int64_t i = 0; i < states; ++i) {
    chain.start.push_back(kind == Kind::banded && i > 1 ? mask : score(2));
    chain.end.push_back(score(2));
  }
  for (auto* scores : {&chain.emissions, &chain.transitions, &chain.start, &chain.end}) {
    for (double& each : *scores) {
      each = decode(format_of(type), encode(format_of(type), each));
      if (each == kInf) each = 1;
    }
  }
  return chain;
}

// A tensor with guard elements around its own.
struct Tensor {
  Tensor(DType type, Layout own)
      : layout(std::move(own)),
        array(Array::of(type, std::vector<double>(layout.storage_size, 7))) {}

  View view() { return array.view(layout); }

  void assign(const std::vector<double>& values) {
    size_t next = 0;
    for (const int64_t position : layout.positions(layout.shape))
      array.set(position, values[next++]);
  }

  // It takes them out, and checks that no guard has been touched.
  std::vector<double> take() {
    std::vector<double> values;
    for (const int64_t position : layout.positions(layout.shape)) {
      values.push_back(array[position]);
      array.set(position, 7);
    }
    EXPECT_TRUE(same(array, Tensor(array.type(), layout).array)) << describe(layout);
    return values;
  }

  Layout layout;
  Array array;
};

template <class Op>
void run(const core::Argument (&arguments)[std::size(Op::kParameters)],
         const cpu::Context& context = {}) {
  dispatch::run<Op>(arguments, {}, {}, context);
}

// Row-major, by name.
using Results = std::map<std::string, std::vector<double>>;

struct Setting {
  DType type = DType::float64;
  cpu::Context context{};
  int64_t padding = 0;               // steps of NaN after the longest chain
  bool is_shared = false;            // the first chain's transitions, start and end serve all
  Random* layouts = nullptr;         // or dense ones
  std::vector<double> cotangents{};  // or ones
};

// Every operation on a batch.
inline Results compute(const std::vector<Chain>& chains, const Setting& setting = {}) {
  const int64_t size = std::ssize(chains);
  const int64_t states = chains[0].states;
  std::vector<int64_t> lengths;
  for (const Chain& chain : chains) lengths.push_back(chain.steps);
  const int64_t steps = std::ranges::max(lengths) + setting.padding;
  const auto tensor = [&](const Dims& shape) {
    const bool is_dense = setting.layouts == nullptr || count_of(shape) == 0;
    return Tensor(setting.type, is_dense ? dense_layout(shape)
                                         : random_layout(*setting.layouts, shape, false, {}));
  };
  const auto input = [&](std::vector<double> Chain::*member, const Dims& shape) {
    std::vector<double> values;
    for (int64_t i = 0; i < shape[0]; ++i) {
      values.insert(values.end(), (chains[i].*member).begin(), (chains[i].*member).end());
      values.resize((i + 1) * count_of(shape) / shape[0], NAN);
    }
    Tensor own = tensor(shape);
    own.assign(values);
    return own;
  };
  const int64_t owners = setting.is_shared ? 1 : size;
  Tensor emissions = input(&Chain::emissions, {size, steps, states});
  Tensor moves =
      input(&Chain::transitions, {owners, chains[0].varies ? steps - 1 : 1, states, states});
  Tensor start = input(&Chain::start, {owners, states});
  Tensor end = input(&Chain::end, {owners, states});
  const ConstView in[] = {emissions.view(), moves.view(), start.view(), end.view(),
                          ConstView(lengths.data(), DType::int64, size)};
  Tensor each = tensor(size);
  Tensor out[] = {tensor(in[0].shape), tensor(in[1].shape), tensor(in[2].shape),
                  tensor(in[3].shape)};

  Results results;
  run<ops::ChainLogSumExp>({in[0], in[1], in[2], in[3], in[4], each.view()}, setting.context);
  results["total"] = each.take();
  run<ops::ChainMarginals>(
      {in[0], in[1], in[2], in[3], in[4], each.view(), out[0].view(), out[1].view()},
      setting.context);
  results["total of marginals"] = each.take();
  results["marginals"] = out[0].take();
  results["counts"] = out[1].take();
  std::vector<int64_t> path(size * steps, 7);
  run<ops::ChainViterbi>({in[0], in[1], in[2], in[3], in[4], each.view(),
                          ConstView(path.data(), DType::int64, {size, steps})},
                         setting.context);
  results["best"] = each.take();
  results["path"].assign(path.begin(), path.end());
  each.assign(setting.cotangents.empty() ? std::vector<double>(size, 1) : setting.cotangents);
  run<ops::ChainLogSumExpBackward>({in[0], in[1], in[2], in[3], in[4], each.view(), out[0].view(),
                                    out[1].view(), out[2].view(), out[3].view()},
                                   setting.context);
  const char* const names[] = {"grad_emissions", "grad_transitions", "grad_start", "grad_end"};
  for (int i = 0; i < 4; ++i) results[names[i]] = out[i].take();
  return results;
}

}  // namespace logaddexp::test::chains
