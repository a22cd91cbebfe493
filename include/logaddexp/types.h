// Element types, views and errors. C++17, because the Ascend operator's host code includes it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#ifdef __cpp_lib_ranges
#include "logaddexp/containers.h"
#endif

#define LOGADDEXP_API __attribute__((visibility("default")))

namespace logaddexp {

// What every function throws, as one of the kinds below. The message names the cause, and the
// output is left untouched.
class LOGADDEXP_API Error : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// A bad type, shape, stride, address or setting.
class LOGADDEXP_API ArgumentError : public Error {
 public:
  using Error::Error;
};

// An index lies outside its row.
class LOGADDEXP_API IndexError : public ArgumentError {
 public:
  using ArgumentError::ArgumentError;
};

// An output shares memory with itself or another operand. The call would work on a fresh output.
class LOGADDEXP_API OverlapError : public Error {
 public:
  using Error::Error;
};

// A device is missing from the machine or the build, or has failed.
class LOGADDEXP_API DeviceError : public Error {
 public:
  using Error::Error;
};

// The error of `fast` is counted in ULPs of the larger of the result and its distance from the
// larger operand. Relative to a result that cancels to near zero, it can be far larger.
enum class Mode {
  accurate,  // correctly rounded
  fast,      // float32 and float64 within 4 ULP; the 16-bit types as in `accurate`
};

// Of a scan along its axis.
enum class Direction { forward, reverse };

// The last two are for masks and indices.
enum class DType { float16, bfloat16, float32, float64, boolean, int64 };

// The 16-bit types, as bit patterns.
struct float16 {
  uint16_t bits;
};
struct bfloat16 {
  uint16_t bits;
};

// A shape or a list of strides, outermost axis first.
class Dims {
 public:
  static constexpr size_t kMaxRank = 64;

  // User-provided so that `Dims{}` does not clear the whole array.
  Dims() {}  // NOLINT(modernize-use-equals-default)

  template <class... Ints, std::enable_if_t<(std::is_integral_v<Ints> && ...), int> = 0>
  Dims(Ints... values) {
    (push_back(static_cast<int64_t>(values)), ...);
  }

  template <class Range, class Int = std::decay_t<decltype(*std::begin(std::declval<Range&>()))>,
            std::enable_if_t<std::is_integral_v<Int> && (sizeof(Int) > 1), int> = 0>
  Dims(const Range& values) {
    for (const auto value : values) push_back(static_cast<int64_t>(value));
  }

  Dims(const Dims& other) { *this = other; }
  Dims& operator=(const Dims& other) {
    if (this == &other) return *this;
    size_ = other.size_;
    for (size_t i = 0; i < size_; ++i) values_[i] = other.values_[i];
    return *this;
  }

  void push_back(int64_t value) {
    if (size_ == kMaxRank) {
      throw ArgumentError("a shape or list of axes is longer than the limit of " +
                          std::to_string(size_));
    }
    values_[size_++] = value;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const int64_t* begin() const { return values_; }
  const int64_t* end() const { return values_ + size_; }
  int64_t operator[](size_t axis) const { return values_[axis]; }
  int64_t& operator[](size_t axis) { return values_[axis]; }

  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  friend bool operator!=(const Dims& a, const Dims& b) { return !(a == b); }

 private:
  size_t size_ = 0;
  int64_t values_[kMaxRank];
};

namespace detail {

constexpr DType dtype_of(const float16*) { return DType::float16; }
constexpr DType dtype_of(const bfloat16*) { return DType::bfloat16; }
constexpr DType dtype_of(const float*) { return DType::float32; }
constexpr DType dtype_of(const double*) { return DType::float64; }
constexpr DType dtype_of(const bool*) { return DType::boolean; }
constexpr DType dtype_of(const int64_t*) { return DType::int64; }

// Well-formed where Pointer points at an element type and converts to Void*.
template <class Pointer, class Void>
using IfElementPointer = std::enable_if_t<std::is_convertible_v<Pointer, Void*>,
                                          decltype(dtype_of(std::declval<Pointer>()))>;

}  // namespace detail

// A tensor in memory that the caller owns. `data` points at the element whose indices are all zero.
// Strides count elements and may be zero or negative; no strides means dense and row-major.
template <class Void>
struct BasicView {
  // A template so that `{}` cannot be taken for a type.
  template <class Type, std::enable_if_t<std::is_same_v<Type, DType>, int> = 0>
  BasicView(Void* first, Type type, const Dims& extents, const Dims& steps = {})
      : data(first), dtype(type), shape(extents), strides(steps) {}

  template <class T, class = detail::IfElementPointer<T*, Void>>
  BasicView(T* first, const Dims& extents, const Dims& steps = {})
      : BasicView(first, detail::dtype_of(first), extents, steps) {}

#ifdef __cpp_lib_ranges
  // A span, vector or array, as a tensor of rank 1. A temporary span can be an output, and a
  // temporary vector cannot.
  template <class T, class = detail::IfElementPointer<detail::PointerOf<T>, Void>>
  requires detail::Sequence<std::remove_reference_t<T>> BasicView(T&& sequence)
      : BasicView(std::ranges::data(sequence), Dims(std::ranges::size(sequence))) {}

  // An Eigen vector, row or column has rank 1, and a matrix or block has rank 2.
  template <class T, class = detail::IfElementPointer<detail::EigenPointerOf<T>, Void>>
  requires detail::EigenLike<std::remove_cvref_t<T>> BasicView(T&& object)
      : BasicView(object.data(), {object.rows(), object.cols()},
                  {object.rowStride(), object.colStride()}) {
    if constexpr (std::remove_cvref_t<T>::IsVectorAtCompileTime) {
      shape = object.size();
      strides = object.innerStride();
    }
  }

  template <class T>  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it excludes views
  requires detail::Unreadable<std::remove_cvref_t<T>, BasicView> BasicView(T&& /*container*/) {
    static_assert(sizeof(T) == 0,
                  "logaddexp cannot tell where this container's elements lie. Write "
                  "View(pointer, shape, strides), or ConstView for an input, with the strides in "
                  "elements. For an Eigen expression, call .eval() first.");
  }
#endif

  template <class Other, std::enable_if_t<std::is_convertible_v<Other*, Void*>, int> = 0>
  BasicView(const BasicView<Other>& other)
      : BasicView(other.data, other.dtype, other.shape, other.strides) {}

  Void* data;
  DType dtype;
  Dims shape;
  Dims strides;
};

using View = BasicView<void>;
using ConstView = BasicView<const void>;

struct SoftmaxOptions {
  std::optional<ConstView> where = std::nullopt;  // bools that broadcast to x. False is like -inf
  double temperature = 1;                         // divides x, exactly. It is positive and finite
  Mode mode = Mode::accurate;                     // gradients are the same in both
};

}  // namespace logaddexp
