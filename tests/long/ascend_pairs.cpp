// The pairs that are hardest for the accurate Ascend kernels, all of them, on the simulator. Exp
// and Div err by 2 ULP, first upward and then downward: a result moves one way with each, so these
// are the extremes. The reference is the CPU back end, which shares no arithmetic with these
// kernels and which tests/long/accuracy.sh holds against MPFR.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <numbers>
#include <vector>

#include "dispatch/dispatch.h"
#include "emulation/sim/operator.h"
#include "support/operations.h"

namespace logaddexp::test {
namespace {

struct Tally {
  int64_t pairs = 0;
  int64_t wrong = 0;
};

// Calls check() after a run with each sign of the error.
template <class Check>
void run_with_errors(const Subject& subject, const ConstView& x, const ConstView& y,
                     const View& out, const Check& check) {
  const std::string type = ascend_type(subject, Mode::accurate);
  sim::Launch launch =
      make_launch(sim::tile(type, x, y, out, {1, sim::kUsableBufferBytes}).value(), x, y, out);
  for (const double ulps : {2, -2}) {
    launch.inaccuracy = {.exp_ulps = ulps, .div_ulps = ulps};
    sim::run(launch);
    check();
  }
}

// Every float32 pair whose result is under 2^-27 of its term. For each smaller operand, only the
// two floats around the larger operand that would cancel it exactly can come so close.
Tally check_cancelling_floats(const Subject& subject) {
  const long double ln_base = subject.op.base == Base::e ? 1 : std::numbers::ln2_v<long double>;
  std::vector<float> xs;
  std::vector<float> ys;
  for (auto y = static_cast<float>(-0.693L / ln_base); y * ln_base > -104;
       y = std::nextafter(y, -HUGE_VALF)) {
    const long double exact = std::log1p(-std::exp(y * ln_base)) / ln_base;
    const auto nearest = static_cast<float>(exact);
    for (const float x : {nearest, std::nextafter(nearest, nearest < exact ? 0 : -HUGE_VALF)}) {
      if (std::abs(x - exact) > 0x1p-26L * -exact) continue;
      xs.push_back(x);
      ys.push_back(y);
    }
  }
  Tally tally{static_cast<int64_t>(xs.size())};
  std::vector<double> expected(xs.size());
  dispatch::forward(subject.op, std::vector<double>(xs.begin(), xs.end()),
                    std::vector<double>(ys.begin(), ys.end()), expected, Mode::accurate,
                    dispatch::Cpu{cpu::choose_isa("")});
  std::vector<float> actual(xs.size());
  run_with_errors(subject, xs, ys, actual, [&] {
    for (size_t i = 0; i < xs.size(); ++i) {
      const double allowed = std::max(1e-4 * std::abs(expected[i]), 0x1p-149);
      if (std::abs(actual[i] - expected[i]) <= allowed || ++tally.wrong > 10) continue;
      std::printf("%s(%a, %a) gave %a for %a\n", subject.op.name, xs[i], ys[i], actual[i],
                  expected[i]);
    }
  });
  const auto depth = [&](size_t i) { return expected[i] == 0 ? 1 : std::abs(expected[i] / xs[i]); };
  size_t closest = 0;
  for (size_t i = 0; i < xs.size(); ++i) closest = depth(i) < depth(closest) ? i : closest;
  std::printf(
      "%s, float32: %ld pairs, %ld wrong. The closest, (%a, %a), leaves 2^%.1f of its term\n",
      subject.op.name, tally.pairs, tally.wrong, xs[closest], ys[closest],
      std::log2(depth(closest)));
  return tally;
}

// Every pair of 16-bit values whose term can matter.
class Enumeration {
 public:
  Enumeration(const Subject& subject, DType dtype, const reference::Format& format)
      : subject_(subject), dtype_(dtype), format_(format) {}

  // The kernel begins by ordering its operands, so each pair comes once.
  Tally run() {
    std::vector<std::pair<double, uint16_t>> values;
    for (uint32_t bits = 0; bits <= 0xffff; ++bits) {
      if (std::isfinite(decode(format_, bits))) values.emplace_back(decode(format_, bits), bits);
    }
    std::ranges::sort(values);
    for (size_t i = 0; i < values.size(); ++i) {
      const auto [larger, bits] = values[i];
      const double lowest = larger - widest_gap(larger);
      for (size_t j = i + 1; j-- > 0 && values[j].first >= lowest;) {
        x_.push_back(bits);
        y_.push_back(values[j].second);
      }
      if (x_.size() >= kBatch) check();
    }
    check();
    return tally_;
  }

 private:
  static constexpr size_t kBatch = 1 << 20;

  // Beyond it the term is under 2^-8 ULP of the larger operand.
  double widest_gap(double larger) const {
    const int ulp = std::max(std::ilogb(larger), format_.min_exponent) - format_.precision + 1;
    return (9 - ulp) * (subject_.op.base == Base::e ? std::log(2.0) : 1);
  }

  void check() {
    std::vector<uint16_t> expected(x_.size());
    std::vector<uint16_t> actual(x_.size());
    const auto size = static_cast<int64_t>(x_.size());
    const ConstView x(x_.data(), dtype_, size);
    const ConstView y(y_.data(), dtype_, size);
    const View out(actual.data(), dtype_, size);
    dispatch::forward(subject_.op, x, y, {expected.data(), dtype_, size}, Mode::accurate,
                      dispatch::Cpu{cpu::choose_isa("")});
    run_with_errors(subject_, x, y, out, [&] {
      for (size_t i = 0; i < x_.size(); ++i) {
        if (actual[i] == expected[i] || ++tally_.wrong > 10) continue;
        std::printf("%s(0x%04x, 0x%04x) in %s gave 0x%04x for 0x%04x\n", subject_.op.name, x_[i],
                    y_[i], format_.name, actual[i], expected[i]);
      }
    });
    tally_.pairs += size;
    x_.clear();
    y_.clear();
  }

  const Subject& subject_;
  DType dtype_;
  reference::Format format_;
  std::vector<uint16_t> x_;
  std::vector<uint16_t> y_;
  Tally tally_;
};

int run() {
  dispatch::set_thread_limit(1);
  std::vector<std::future<Tally>> tallies;
  for (const Subject& subject : kSubjects) {
    if (subject.reference == reference::Op::logsubexp) continue;
    tallies.push_back(std::async(std::launch::async, check_cancelling_floats, std::cref(subject)));
    for (const auto& each : {std::pair(DType::float16, reference::kFloat16),
                             std::pair(DType::bfloat16, reference::kBfloat16)}) {
      tallies.push_back(std::async(std::launch::async, [&subject, each] {
        const Tally tally = Enumeration(subject, each.first, each.second).run();
        std::printf("%s, %s: %ld pairs, %ld misrounded\n", subject.op.name, each.second.name,
                    tally.pairs, tally.wrong);
        return tally;
      }));
    }
  }
  int64_t wrong = 0;
  for (std::future<Tally>& tally : tallies) wrong += tally.get().wrong;
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace logaddexp::test

int main() try { return logaddexp::test::run(); } catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}
