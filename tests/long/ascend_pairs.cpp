// Every pair of 16-bit values whose term can matter, through the accurate Ascend kernels on the
// simulator. Exp and Div err by 2 ULP, first upward and then downward: a result moves one way with
// each, so these are the extremes. tests/long/accuracy.sh holds the CPU's results, which are the
// reference here, against MPFR on every pair.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <future>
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
    const std::string type = ascend_type(subject_, Mode::accurate);
    sim::Launch launch =
        make_launch(sim::tile(type, x, y, out, {1, sim::kUsableBufferBytes}).value(), x, y, out);
    for (const double ulps : {2, -2}) {
      launch.inaccuracy = {.exp_ulps = ulps, .div_ulps = ulps};
      sim::run(launch);
      for (size_t i = 0; i < x_.size(); ++i) {
        if (actual[i] == expected[i] || ++tally_.wrong > 10) continue;
        std::printf("%s(0x%04x, 0x%04x) in %s gave 0x%04x for 0x%04x\n", subject_.op.name, x_[i],
                    y_[i], format_.name, actual[i], expected[i]);
      }
    }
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
