// Which objects convert to a view by themselves. types.h includes this from C++20 on.
#pragma once

#include <concepts>
#include <iterator>
#include <type_traits>

namespace logaddexp::detail {

// clang-format off

// An Eigen object whose coefficients lie in memory. It tells its shape and its strides.
template <class T>
concept EigenLike = requires(const T& object) {
  T::IsVectorAtCompileTime;
  object.data();
  object.rowStride();
  object.colStride();
};

// A matrix or tensor of some library. Even if it iterates over consecutive elements, a view of
// rank 1 would lose its shape.
template <class T>
concept Shaped = requires(T& object) { object.shape(); } ||
                 requires(T& object) { object.rows(); } ||
                 requires(T& object) { object.n_rows; } ||
                 requires(T& object) { object.extent(0); };

template <class T>
concept Sized = requires(T& object) { std::size(object); };

// data() and size() alone prove nothing: a row of a column-major matrix has both.
template <class T>
concept Sequence = Sized<T> && !Shaped<T> && requires(T& object) {
  { std::ranges::begin(object) } -> std::contiguous_iterator;
};

// Any other container, unless it has a conversion of its own.
template <class T, class View>
concept Unreadable = (Sized<T> || Shaped<T>) && !EigenLike<T> && !Sequence<T> &&
                     !requires(T& object) { object.operator View(); };

// clang-format on

// A block or a map, which does not own its coefficients.
template <class T>
concept EigenWindow = EigenLike<T> && !std::same_as<T, typename T::PlainObject>;

// A temporary counts as const, since a result written to it would be lost. A const span can still
// be written through. A const window cannot, so it is the exception.
template <class T>
using Accessed = std::conditional_t<std::is_reference_v<T> || EigenWindow<T>, T&, const T&>;

template <class T>
using PointerOf = decltype(std::ranges::data(std::declval<Accessed<T>>()));
template <class T>
using EigenPointerOf = decltype(std::declval<Accessed<T>>().data());

}  // namespace logaddexp::detail
