// out[i] = op(x[i], y[i]) for one i after another, however the operands overlap. That is what NumPy
// expects of a ufunc's inner loop, and how it asks for `reduce` and `accumulate`.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <vector>

#include "core/float_environment.h"
#include "core/pairwise.h"
#include "cpu/backend.h"
#include "cpu/runtime/thread_count.h"
#include "cpu/simd/copy.h"
#include "dispatch/dispatch.h"
#include "math/format.h"

namespace logaddexp::dispatch {

template <class T>
struct Strided {
  T* first;
  int64_t step;

  T& operator[](int64_t i) const { return first[i * step]; }
};

// A view takes 1 KiB of stack, and NumPy 2.2 up to 23 KiB. So what makes views is never inlined.
template <class T>
class SequentialLoop {
 public:
  using Input = Strided<const T>;
  using Output = Strided<T>;

  SequentialLoop(const Operation& op, Mode mode) : op_(op), mode_(mode) {}

  void run(Input x, Input y, Output out, int64_t size) const {
    if (size < 2) return one_by_one(x, y, out, size);
    const Hazard worst = std::max(hazard(x, out, size), hazard(y, out, size));

    if (out.step == 0) {
      if (x.first != out.first || x.step != 0 || share_range(y, out, size)) {
        return one_by_one(x, y, out, size);
      }
      op_.is_sum ? reduce(y, out, size) : subtract_all(y, out, size);
    } else if (worst == Hazard::none) {
      at_once(x, y, out, size);
    } else if (worst == Hazard::overwritten_after_use) {
      through_buffer(x, y, out, size);
    } else if (op_.is_sum && x.step == out.step && &x[1] == out.first &&
               !share_range(y, out, size)) {
      accumulate(x[0], y, out, size);
    } else {
      one_by_one(x, y, out, size);
    }
  }

 private:
  static constexpr int64_t kFewPairs = 6;  // fewer would not repay a pack of vectors
  static constexpr int64_t kFewToPlan = 128;

  // What the loop's writes do to an input, from the mildest up.
  enum class Hazard { none, overwritten_after_use, read_after_write };

  core::Options from(T initial) const {
    const core::DefaultFloatEnvironment environment;
    return {mode_, op_.base, math::widen(initial)};
  }

  [[gnu::noinline]] void accumulate(T initial, Input y, Output out, int64_t size) const {
    dispatch::run<ops::LogCumSumExp>(
        {ConstView(y.first, size, y.step), ConstView(out.first, size, out.step)}, 0, from(initial),
        cpu_);
  }

  // Onto out[0]. NumPy calls once for each segment of a `reduceat`.
  [[gnu::noinline]] void reduce(Input y, Output out, int64_t size) const {
    const core::Options options = from(out[0]);
    if (size < cpu::rows::kLongRun) {
      return cpu::rows::sum_of_run(
          {y.first, core::kDType<T>, size, y.step, op_.base, options.initial}, out.first, cpu_.isa);
    }
    sum(ConstView(y.first, size, y.step), std::nullopt, out, options);
  }

  // From out[0], as one sum with weights.
  [[gnu::noinline]] void subtract_all(Input y, Output out, int64_t size) const {
    std::vector<T> values(size + 1, out[0]);
    for (int64_t i = 0; i < size; ++i) values[i + 1] = y[i];
    std::vector<float> signs(size + 1, -1);
    signs[0] = 1;
    sum(values, signs, out, {mode_, op_.base});
  }

  void sum(const ConstView& values, const core::Argument& weights, Output out,
           const core::Options& options) const {
    dispatch::run<ops::LogSumExp>({values, weights, {}, ConstView(out.first, {}), {}}, 0, options,
                                  cpu_);
  }

  static bool share_range(Input in, Output out, int64_t size) {
    const std::less<const T*> below;
    const auto [in_low, in_high] = std::minmax({&in[0], &in[size - 1]}, below);
    const auto [out_low, out_high] = std::minmax({&out[0], &out[size - 1]}, below);
    return !below(in_high, out_low) && !below(out_high, in_low);
  }

  static Hazard hazard(Input in, Output out, int64_t size) {
    if (out.step == 0 || !share_range(in, out, size)) return Hazard::none;
    const int64_t lead = in.first - out.first;
    if (in.step == out.step && (lead == 0 || lead % out.step != 0)) return Hazard::none;
    const int64_t forwards = out.step > 0 ? 1 : -1;
    const bool stays_ahead = lead * forwards >= 0 && (in.step - out.step) * forwards >= 0;
    return stays_ahead ? Hazard::overwritten_after_use : Hazard::read_after_write;
  }

  // NumPy may call once for each row, and does for each stretch of a `where=`.
  [[gnu::noinline]] void at_once(Input x, Input y, Output out, int64_t size) const {
    if (size < kFewPairs) return one_by_one(x, y, out, size);
    const auto fits_kernel = [](Input in) { return in.step == 0 || in.step == 1; };
    const UntypedRun run{{x.first, x.step}, {y.first, y.step}, out.first, size};
    if (fits_kernel(x) && fits_kernel(y) && out.step == 1 &&
        try_short_run(op_, core::kDType<T>, run, mode_)) {
      return;
    }
    if (size <= kFewToPlan) return through_stack(x, y, out, size);
    cpu::forward(op_.on_cpu(cpu_.isa), plan_of(x, y, out, size), mode_, cpu_);
  }

  [[gnu::noinline]] static core::Plan plan_of(Input x, Input y, Output out, int64_t size) {
    return core::make_plan({x.first, size, x.step}, {y.first, size, y.step},
                           {out.first, size, out.step});
  }

  [[gnu::noinline]] void through_stack(Input x, Input y, Output out, int64_t size) const {
    T xs[kFewToPlan];
    T ys[kFewToPlan];
    for (int64_t i = 0; i < size; ++i) xs[i] = x[i];
    for (int64_t i = 0; i < size; ++i) ys[i] = y[i];
    kernel_.complete({{xs, 1}, {ys, 1}, xs, size});
    for (int64_t i = 0; i < size; ++i) out[i] = xs[i];
  }

  void through_buffer(Input x, Input y, Output out, int64_t size) const {
    const int64_t piece = std::min(size, 8 * cpu::kLeastShare);  // enough to keep threads busy
    const std::unique_ptr<T[]> buffer(new (std::nothrow) T[piece]);
    if (!buffer) return one_by_one(x, y, out, size);
    for (int64_t i = 0; i < size; i += piece) {
      const int64_t count = std::min(piece, size - i);
      at_once({&x[i], x.step}, {&y[i], y.step}, {buffer.get(), 1}, count);
      cpu::copy(cpu_.isa, sizeof(T), {buffer.get(), 0, 1, &out[i], 0, out.step, 1, count});
    }
  }

  void one_by_one(Input x, Input y, Output out, int64_t size) const {
    const core::DefaultFloatEnvironment environment;
    for (int64_t i = 0; i < size; ++i) out[i] = kernel_.pair(x[i], y[i]);
  }

  const Operation& op_;
  Mode mode_;
  Cpu cpu_;
  const cpu::Kernel<T>& kernel_ = op_.on_cpu(cpu_.isa).template get<T>(mode_);
};

}  // namespace logaddexp::dispatch
