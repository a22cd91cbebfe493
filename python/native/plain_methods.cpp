// A ufunc's methods on plain arrays, for logaddexp.patch(). They avoid checks in Python, which on a
// few numbers cost several times NumPy's whole call, and a call of the inner loop for each term or
// segment. Each declines what it does not know, and gives the same bits as the general route.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/float_environment.h"
#include "dispatch/dispatch.h"
#include "numpy.h"

namespace logaddexp::python {
namespace {

constexpr npy_intp kMostSums = 24;  // one at a time; more repay a plan

Base base_of(bool base2) { return base2 ? Base::two : Base::e; }

PyArrayObject* as_array(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

// Aligned, in the machine's byte order, and of no subclass.
bool is_plain(nb::handle object, int type) {
  return PyArray_CheckExact(object.ptr()) && PyArray_ISBEHAVED_RO(as_array(object)) &&
         PyArray_TYPE(as_array(object)) == type;
}

// The lines along the axis are numbered in C order.
dispatch::RunOfValues line_of(PyArrayObject* array, int axis, npy_intp line, Base base) {
  const char* first = PyArray_BYTES(array);
  for (int other = PyArray_NDIM(array) - 1; line > 0; --other) {
    if (other == axis) continue;
    first += line % PyArray_DIM(array, other) * PyArray_STRIDE(array, other);
    line /= PyArray_DIM(array, other);
  }
  const npy_intp bytes = PyArray_ITEMSIZE(array);
  return {first, bytes == 8 ? DType::float64 : DType::float32, PyArray_DIM(array, axis),
          PyArray_STRIDE(array, axis) / bytes, base};
}

// Makes a negative axis count from the start. Large arrays take the route that frees the GIL.
bool takes(nb::handle object, int& axis) {
  if (!is_plain(object, NPY_DOUBLE) && !is_plain(object, NPY_FLOAT)) return false;
  const int rank = PyArray_NDIM(as_array(object));
  if (axis < 0) axis += rank;
  const npy_intp size = PyArray_SIZE(as_array(object));
  return axis >= 0 && axis < rank && size > 0 && size < kLeastWithoutGil;
}

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

nb::object plain_reduce(nb::handle object, int axis, bool base2) {
  if (!takes(object, axis)) return nb::none();
  PyArrayObject* const array = as_array(object);
  const int rank = PyArray_NDIM(array);
  npy_intp shape[NPY_MAXDIMS];
  std::copy_n(PyArray_DIMS(array), axis, shape);
  std::copy_n(PyArray_DIMS(array) + axis + 1, rank - axis - 1, shape + axis);
  nb::object result = checked(PyArray_SimpleNew(rank - 1, shape, PyArray_TYPE(array)));
  PyArrayObject* const sums = as_array(result);
  const npy_intp lines = PyArray_SIZE(sums);
  const Base base = base_of(base2);
  if (lines > kMostSums || PyArray_DIM(array, axis) >= cpu::rows::kLongRun) {
    dispatch::run<ops::LogSumExp>({view_of(object), {}, {}, view_of(result), {}}, axis,
                                  {Mode::accurate, base}, dispatch::Cpu{});
  } else {
    for (npy_intp line = 0; line < lines; ++line)
      dispatch::sum_of_run(line_of(array, axis, line, base),
                           PyArray_BYTES(sums) + line * PyArray_ITEMSIZE(sums));
  }
  return checked(PyArray_Return(as_array(result.release())));
}

nb::object plain_accumulate(nb::handle object, int axis, bool base2) {
  if (!takes(object, axis)) return nb::none();
  nb::object result = checked(PyArray_NewLikeArray(as_array(object), NPY_KEEPORDER, nullptr, 0));
  dispatch::run<ops::LogCumSumExp>({view_of(object), view_of(result)}, axis,
                                   {Mode::accurate, base_of(base2)}, dispatch::Cpu{});
  return result;
}

template <class T>
std::optional<std::span<T>> vector_of(nb::handle object, int type) {
  if (!is_plain(object, type)) return std::nullopt;
  PyArrayObject* const array = as_array(object);
  if (PyArray_NDIM(array) != 1 || !PyArray_IS_C_CONTIGUOUS(array)) return std::nullopt;
  return std::span(static_cast<T*>(PyArray_DATA(array)), PyArray_DIM(array, 0));
}

template <class T, class Other>
bool overlap(std::span<T> a, std::span<Other> b) {
  const std::less<const void*> below;
  return below(a.data(), b.data() + b.size()) && below(b.data(), a.data() + a.size());
}

// NumPy calls the inner loop for each term, which then saves the floating-point state each time.
// This keeps the GIL, so that the indices stay as they were checked.
template <class T>
bool add_at(const dispatch::Operation& op, nb::handle a, nb::handle indices, nb::handle b,
            int type) {
  const auto sums = vector_of<T>(a, type);
  const auto places = vector_of<const npy_intp>(indices, NPY_INTP);
  const auto terms = vector_of<const T>(b, type);
  if (!sums || !places || !terms || places->size() != terms->size() ||
      !PyArray_ISWRITEABLE(as_array(a)) || overlap(*sums, *terms) || overlap(*sums, *places))
    return false;
  const npy_intp size = std::ssize(*sums);
  if (std::ranges::any_of(*places, [&](npy_intp i) { return i < -size || i >= size; }))
    return false;

  const auto pair = op.on_cpu(dispatch::Cpu{}.isa).template get<T>(Mode::accurate).pair;
  const core::DefaultFloatEnvironment environment;
  for (size_t i = 0; i < places->size(); ++i) {
    const npy_intp place = (*places)[i];
    T& sum = (*sums)[place < 0 ? place + size : place];
    sum = pair(sum, (*terms)[i]);
  }
  return true;
}

// Sums of a few terms each, which wait for each other and then fill the lanes of one call.
template <class T>
class ShortSums {
 public:
  static constexpr int64_t kLongest = 6;

  explicit ShortSums(Base base) : base_(base) {}

  void add(std::span<const T> terms, T* out) {
    const int64_t column = std::ssize(outs_);
    for (int64_t i = 0; i < kLongest; ++i)
      table_[i * kWidth + column] = i < std::ssize(terms) ? terms[i] : -HUGE_VALF;
    longest_ = std::max(longest_, std::ssize(terms));
    outs_.push_back(out);
    if (column + 1 == kWidth) flush();
  }

  void flush() {
    const int64_t count = std::ssize(outs_);
    if (count == 0) return;
    T* const sums = &table_[kLongest * kWidth];
    const ConstView terms(table_.data(), core::kDType<T>, {longest_, count}, {kWidth, 1});
    dispatch::run<ops::LogSumExp>({terms, {}, {}, ConstView(sums, count, 1), {}}, 0,
                                  {Mode::accurate, base_}, dispatch::Cpu{});
    for (int64_t i = 0; i < count; ++i) *outs_[i] = sums[i];
    outs_.clear();
    longest_ = 0;
  }

 private:
  static constexpr int64_t kWidth = 480;

  Base base_;
  std::vector<T> table_ = std::vector<T>((kLongest + 1) * kWidth);  // the last row is for the sums
  std::vector<T*> outs_;
  int64_t longest_ = 0;
};

// Long segments are left to the inner loop, which runs without the GIL.
template <class T>
nb::object reduce_at(nb::handle a, nb::handle indices, Base base, int type) {
  const auto terms = vector_of<const T>(a, type);
  const auto starts = vector_of<const npy_intp>(indices, NPY_INTP);
  if (!terms || !starts) return nb::none();
  const npy_intp size = std::ssize(*terms);
  const npy_intp count = std::ssize(*starts);
  if (size > std::max(kLeastWithoutGil, 8 * count) ||
      std::ranges::any_of(*starts, [&](npy_intp i) { return i < 0 || i >= size; }))
    return nb::none();

  nb::object result = checked(PyArray_SimpleNew(1, &count, type));
  T* const sums = static_cast<T*>(PyArray_DATA(as_array(result)));
  std::optional<ShortSums<T>> waiting;
  if (count > kMostSums) waiting.emplace(base);
  for (npy_intp i = 0; i < count; ++i) {
    const T* const first = &(*terms)[(*starts)[i]];
    const npy_intp length = (i + 1 < count ? (*starts)[i + 1] : size) - (*starts)[i];
    if (length < 2) {
      sums[i] = *first;
    } else if (waiting && length <= ShortSums<T>::kLongest) {
      waiting->add({first, first + length}, sums + i);
    } else {
      dispatch::sum_of_run({first, core::kDType<T>, length, 1, base}, sums + i);
    }
  }
  if (waiting) waiting->flush();
  return result;
}

nb::object plain_reduceat(nb::handle a, nb::handle indices, bool base2) {
  const Base base = base_of(base2);
  return is_plain(a, NPY_FLOAT) ? reduce_at<float>(a, indices, base, NPY_FLOAT)
                                : reduce_at<double>(a, indices, base, NPY_DOUBLE);
}

}  // namespace

void bind_plain_methods(nb::module_& module) {
  const auto any = nb::arg().none();
  module.def("plain_reduce", plain_reduce, any, nb::arg(), nb::arg());
  module.def("plain_accumulate", plain_accumulate, any, nb::arg(), nb::arg());
  module.def("plain_reduceat", plain_reduceat, any, any, nb::arg());
  module.def(
      "add_at",
      [](const dispatch::Operation& op, nb::handle a, nb::handle indices, nb::handle b) {
        return add_at<double>(op, a, indices, b, NPY_DOUBLE) ||
               add_at<float>(op, a, indices, b, NPY_FLOAT);
      },
      nb::arg(), any, any, any);
}

}  // namespace logaddexp::python
