// logaddexp(x, y)  = log(e^x + e^y)
// logaddexp2(x, y) = log2(2^x + 2^y)
// logsubexp(x, y)  = log(e^x - e^y), which is NaN if x < y or both are +inf
// logsumexp(x)     = log(sum of e^x), and logcumsumexp(x) is that of each prefix
//
// Every function may be called from several threads at once, and reports bad input as an Error.
#pragma once

#ifndef __cpp_concepts
#error "logaddexp.h needs C++20: compile with -std=c++20"
#endif

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include "logaddexp/chains.h"
#include "logaddexp/tokens.h"
#include "logaddexp/types.h"

namespace logaddexp {

// Element by element, with NumPy's broadcasting. The three views share one type, and `out` has the
// shape broadcast_shape(x.shape, y.shape). `out` may be the very same view as an input; sharing
// memory with one in any other way is an OverlapError.
LOGADDEXP_API void logaddexp(const ConstView& x, const ConstView& y, const View& out,
                             Mode mode = Mode::accurate);
LOGADDEXP_API void logaddexp2(const ConstView& x, const ConstView& y, const View& out,
                              Mode mode = Mode::accurate);
LOGADDEXP_API void logsubexp(const ConstView& x, const ConstView& y, const View& out,
                             Mode mode = Mode::accurate);

// One pair, with the same bits as the calls above.
LOGADDEXP_API float16 logaddexp(float16 x, float16 y, Mode mode = Mode::accurate);
LOGADDEXP_API bfloat16 logaddexp(bfloat16 x, bfloat16 y, Mode mode = Mode::accurate);
LOGADDEXP_API float logaddexp(float x, float y, Mode mode);
LOGADDEXP_API double logaddexp(double x, double y, Mode mode);
LOGADDEXP_API float16 logaddexp2(float16 x, float16 y, Mode mode = Mode::accurate);
LOGADDEXP_API bfloat16 logaddexp2(bfloat16 x, bfloat16 y, Mode mode = Mode::accurate);
LOGADDEXP_API float logaddexp2(float x, float y, Mode mode);
LOGADDEXP_API double logaddexp2(double x, double y, Mode mode);
LOGADDEXP_API float16 logsubexp(float16 x, float16 y, Mode mode = Mode::accurate);
LOGADDEXP_API bfloat16 logsubexp(bfloat16 x, bfloat16 y, Mode mode = Mode::accurate);
LOGADDEXP_API float logsubexp(float x, float y, Mode mode);
LOGADDEXP_API double logsubexp(double x, double y, Mode mode);

namespace detail {
template <class T>
concept FitsDouble = std::is_arithmetic_v<T> && !std::is_same_v<T, long double>;

// By the bits, so that no floating-point setting or compiler flag matters.
template <class T>
bool is_exactly(T a, T b) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b);
}

// An operand of -inf needs no arithmetic, and so no call.
template <bool kIsSum, class T>
T unless_masked(T x, T y, T (*compute)(T, T, Mode), Mode mode = Mode::accurate) {
  constexpr T kNothing = -std::numeric_limits<T>::infinity();
  const auto stays = [](T a) { return !kIsSum || !is_exactly(a, T{-0.0}); };
  if (kIsSum && is_exactly(x, kNothing) && stays(y)) return y;
  if (is_exactly(y, kNothing) && stays(x)) return x;
  return compute(x, y, mode);
}
}  // namespace detail

// The mode is `accurate` here too.
inline float logaddexp(float x, float y) { return detail::unless_masked<true>(x, y, logaddexp); }
inline double logaddexp(double x, double y) { return detail::unless_masked<true>(x, y, logaddexp); }
inline float logaddexp2(float x, float y) { return detail::unless_masked<true>(x, y, logaddexp2); }
inline double logaddexp2(double x, double y) {
  return detail::unless_masked<true>(x, y, logaddexp2);
}
inline float logsubexp(float x, float y) { return detail::unless_masked<false>(x, y, logsubexp); }
inline double logsubexp(double x, double y) {
  return detail::unless_masked<false>(x, y, logsubexp);
}

// Integers and mixed types are computed in double, as in <cmath>.
template <detail::FitsDouble X, detail::FitsDouble Y>
double logaddexp(X x, Y y, Mode mode = Mode::accurate) {
  return logaddexp(static_cast<double>(x), static_cast<double>(y), mode);
}
template <detail::FitsDouble X, detail::FitsDouble Y>
double logaddexp2(X x, Y y, Mode mode = Mode::accurate) {
  return logaddexp2(static_cast<double>(x), static_cast<double>(y), mode);
}
template <detail::FitsDouble X, detail::FitsDouble Y>
double logsubexp(X x, Y y, Mode mode = Mode::accurate) {
  return logsubexp(static_cast<double>(x), static_cast<double>(y), mode);
}

// Conversions for the 16-bit types. Narrowing rounds to nearest, ties to even.
LOGADDEXP_API float to_float(float16 value);
LOGADDEXP_API float to_float(bfloat16 value);
LOGADDEXP_API float16 to_float16(float value);
LOGADDEXP_API bfloat16 to_bfloat16(float value);

// The gradients of x and y, given `grad`, that of the result. Each has its input's shape, and is
// summed over the axes along which that was broadcast; std::nullopt leaves it out. A gradient may
// be the very same view as `grad`; sharing memory in any other way is an OverlapError.
LOGADDEXP_API void logaddexp_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                                      const std::optional<View>& grad_x,
                                      const std::optional<View>& grad_y);
LOGADDEXP_API void logaddexp2_backward(const ConstView& grad, const ConstView& x,
                                       const ConstView& y, const std::optional<View>& grad_x,
                                       const std::optional<View>& grad_y);
LOGADDEXP_API void logsubexp_backward(const ConstView& grad, const ConstView& x, const ConstView& y,
                                      const std::optional<View>& grad_x,
                                      const std::optional<View>& grad_y);

// log(sum of e^x) over the axes, which count from the end if negative. `out` has x's shape less
// those axes, or with an extent of 1 for each. Here and below every view has a type of its own, and
// no output shares memory with another operand.
LOGADDEXP_API void logsumexp(const ConstView& x, const Dims& axes, const View& out,
                             Mode mode = Mode::accurate);

// The same for all of a sequence, correctly rounded. With few values this is far faster than a call
// on views.
LOGADDEXP_API float logsumexp(std::span<const float> values);
LOGADDEXP_API double logsumexp(std::span<const double> values);

// log|sum of weights e^x|, where the two broadcast. A weight of 0 drops its term. The sum's sign
// goes to `sign`; without that, a negative sum gives NaN.
LOGADDEXP_API void logsumexp(const ConstView& x, const ConstView& weights, const Dims& axes,
                             const View& out, const std::optional<View>& sign = std::nullopt,
                             Mode mode = Mode::accurate);

// The logsumexp of each prefix along the axis, or in reverse of each suffix. `out` has x's shape.
LOGADDEXP_API void logcumsumexp(const ConstView& x, int64_t axis, const View& out,
                                Direction direction = Direction::forward,
                                Mode mode = Mode::accurate);

// `grad` has a shape that `out` may have. The gradients are as for the pairs.
LOGADDEXP_API void logsumexp_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                                      const View& grad_x);
LOGADDEXP_API void logsumexp_backward(const ConstView& grad, const ConstView& x,
                                      const ConstView& weights, const Dims& axes,
                                      const std::optional<View>& grad_x,
                                      const std::optional<View>& grad_weights);
LOGADDEXP_API void logcumsumexp_backward(const ConstView& grad, const ConstView& x, int64_t axis,
                                         const View& grad_x,
                                         Direction direction = Direction::forward);

// With z = x / temperature, log_softmax is z - logsumexp(z) over the axes, and softmax is e to that
// power. Both are correctly rounded. A value of -inf has a probability of 0 and a gradient of 0,
// even in a row with no other. `out` and `grad` have x's shape.
LOGADDEXP_API void log_softmax(const ConstView& x, const Dims& axes, const View& out,
                               const SoftmaxOptions& options = {});
LOGADDEXP_API void softmax(const ConstView& x, const Dims& axes, const View& out,
                           const SoftmaxOptions& options = {});
LOGADDEXP_API void log_softmax_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                                        const View& grad_x, const SoftmaxOptions& options = {});
LOGADDEXP_API void softmax_backward(const ConstView& grad, const ConstView& x, const Dims& axes,
                                    const View& grad_x, const SoftmaxOptions& options = {});

// out[..., i, j] is the logsumexp over k of a[..., i, k] + b[..., k, j], with the shapes of NumPy's
// matmul. A float64 result is within 2^-40 of the true one, relatively, and a narrower one is
// correctly rounded. Both modes give the same results.
LOGADDEXP_API void logmatmulexp(const ConstView& a, const ConstView& b, const View& out,
                                Mode mode = Mode::accurate);
LOGADDEXP_API void logmatmulexp_backward(const ConstView& grad, const ConstView& a,
                                         const ConstView& b, const std::optional<View>& grad_a,
                                         const std::optional<View>& grad_b);

LOGADDEXP_API Dims broadcast_shape(const Dims& x, const Dims& y);

// The most threads that one call uses, the caller's included. By default LOGADDEXP_NUM_THREADS or,
// without it, the least of OMP_NUM_THREADS, a container's CPU quota and the number of CPUs in the
// calling thread's affinity mask. Setting 0 restores that.
LOGADDEXP_API int num_threads();
LOGADDEXP_API void set_num_threads(int count);

// The instruction set in use: "avx512", "avx2", "neon" or "scalar". LOGADDEXP_ISA is an upper
// limit.
LOGADDEXP_API const char* isa();

LOGADDEXP_API const char* version();

}  // namespace logaddexp
