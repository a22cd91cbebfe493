// A pairwise operation on PyTorch's tensors: the kernels of its operators, and the direct calls
// that go round the dispatcher, which costs more than a small call's work.

#include <algorithm>
#include <optional>

#include "core/dtype.h"
#include "host.h"
#include "math/format.h"

namespace logaddexp::python::torch {
namespace {

std::optional<Mode> mode_named(nb::handle name) {
  if (!PyUnicode_CheckExact(name.ptr())) return std::nullopt;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "accurate") == 0) return Mode::accurate;
  if (PyUnicode_CompareWithASCIIString(name.ptr(), "fast") == 0) return Mode::fast;
  return std::nullopt;
}

bool are_alike(const Tensor& a, const Tensor& b) {
  return a.dtype == b.dtype && a.device == b.device;
}

// If all three are on the CPU, and contiguous, and no input is broadcast unless it is one element.
std::optional<dispatch::UntypedRun> as_run(const Tensor& x, const Tensor& y, const Tensor& out) {
  const int64_t size = out.size();
  const auto step = [&](const Tensor& in) -> std::optional<int64_t> {
    if (!are_alike(in, out)) return std::nullopt;
    if (in.size() == 1) return 0;
    if (in.size() == size && in.is_contiguous()) return 1;
    return std::nullopt;
  };
  const std::optional<int64_t> x_step = step(x);
  const std::optional<int64_t> y_step = step(y);
  if (out.device.is_cuda || !x_step || !y_step || !out.is_contiguous()) return std::nullopt;
  return dispatch::UntypedRun{{x.data, *x_step}, {y.data, *y_step}, out.data, size};
}

// Room for a Python number, in the type of the other operand.
class Number {
 public:
  // The result stands for the other's object, which is where new tensors take their type from.
  std::optional<Tensor> beside(const std::optional<Tensor>& other, nb::handle number) {
    if (!other || other->device.is_cuda) return std::nullopt;
    if (!PyFloat_CheckExact(number.ptr()) && !PyLong_CheckExact(number.ptr())) return std::nullopt;
    const double value = PyFloat_AsDouble(number.ptr());
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    is_used_ = core::visit(other->dtype, [&]<class T>(T) {
      const auto bits = [](double a) { return math::to_bits(math::round_from_double<T>(a)); };
      new (bytes_) T(math::round_from_double<T>(value));
      // Whether a 16-bit type is reached by way of float depends on the version of PyTorch.
      return sizeof(T) > 2 || bits(value * (1 - 0x1p-22)) == bits(value * (1 + 0x1p-22));
    });
    if (!is_used_) return std::nullopt;
    return Tensor{other->object, bytes_, other->dtype, other->device, {}};
  }

  bool is_used() const { return is_used_; }

 private:
  alignas(double) std::byte bytes_[sizeof(double)];
  bool is_used_ = false;
};

class Pairwise {
 public:
  // record((result, options), x, y) gives the result of a direct call its autograd node.
  Pairwise(const Host& host, const dispatch::Operation& op, nb::callable record, nb::tuple options)
      : host_(host), op_(op), record_(std::move(record)), options_(std::move(options)) {}

  nb::object forward(nb::handle x, nb::handle y, bool fast) const {
    const Tensor a = host_.describe(x);
    const Tensor b = host_.describe(y);
    const auto layout = layout_of(a.axes, b.axes);
    if (!layout) refuse_shapes(x, y);
    return write(a, b, host_.empty(a, *layout), fast ? Mode::fast : Mode::accurate);
  }

  nb::object backward(nb::handle grad, nb::handle x, nb::handle y, bool want_x, bool want_y) const {
    return gradients(host_.describe(grad), host_.describe(x), host_.describe(y), want_x, want_y);
  }

  // The direct calls return None, having changed nothing, if the case is not a plain one. Most bad
  // input is such a case.
  nb::object call_directly(nb::handle x, nb::handle y, nb::handle out, nb::handle mode_name) const {
    return host_.is_profiling() ? nb::none() : call_unseen(x, y, out, mode_name);
  }

  // Even if a profiler would miss it.
  nb::object call_unseen(nb::handle x, nb::handle y, nb::handle out, nb::handle mode_name) const {
    const std::optional<Mode> mode = mode_named(mode_name);
    if (!mode || host_.is_intercepted()) return nb::none();
    // First, since a lazy copy's data moves when it is about to be written.
    const std::optional<Tensor> given = host_.if_plain(out, Use::write);
    std::optional<Tensor> a = host_.if_plain(x);
    std::optional<Tensor> b = host_.if_plain(y);
    Number number;
    if (!a) a = number.beside(b, x);
    if (!b) b = number.beside(a, y);
    if (!a || !b || !are_alike(*a, *b)) return nb::none();
    const auto layout = layout_of(a->axes, b->axes);
    if (!layout) return nb::none();
    const bool records = (host_.requires_grad(*a) || host_.requires_grad(*b) ||
                          (given && host_.requires_grad(*given))) &&
                         host_.is_grad_enabled() && !host_.is_in_inference_mode();
    if (out.is_none()) {
      if (records && number.is_used()) return nb::none();
      nb::object result = write(*a, *b, host_.empty(*a, *layout), *mode);
      if (!records) return result;
      const nb::tuple results = nb::make_tuple(result, options_);
      return unless_python_exits([&] { return record_(results, x, y); });
    }
    if (records || !given || !are_alike(*a, *given) ||
        !std::ranges::equal(given->axes.shape, layout->shape)) {
      return nb::none();
    }
    try {
      write(*a, *b, *given, *mode);
    } catch (const OverlapError&) {
      return nb::none();
    }
    host_.increment_version(*given);
    return given->object;
  }

  nb::object backward_directly(nb::handle grad, nb::handle x, nb::handle y, bool want_x,
                               bool want_y) const {
    if (host_.is_grad_enabled() || host_.is_intercepted() || host_.is_profiling())
      return nb::none();
    const std::optional<Tensor> all[] = {host_.if_plain(grad), host_.if_plain(x),
                                         host_.if_plain(y)};
    for (const std::optional<Tensor>& tensor : all) {
      if (!tensor || !are_alike(*tensor, *all[0])) return nb::none();
    }
    return gradients(*all[0], *all[1], *all[2], want_x, want_y);
  }

 private:
  nb::object write(const Tensor& x, const Tensor& y, const Tensor& out, Mode mode) const {
    if (out.size() == 0) return out.object;
    host_.run(out, [&](const dispatch::Device& device) {
      if (const auto run = as_run(x, y, out);
          run && dispatch::try_short_run(op_, out.dtype, *run, mode))
        return;
      dispatch::forward(op_, view_of(x, out), view_of(y, out), view_of(out, out), mode, device);
    });
    return out.object;
  }

  nb::object gradients(const Tensor& grad, const Tensor& x, const Tensor& y, bool want_x,
                       bool want_y) const {
    const auto allocate = [&](const Tensor& input, bool wanted) -> std::optional<Tensor> {
      if (!wanted) return std::nullopt;
      Tensor gradient = host_.empty_like(input);
      if (grad.size() == 0) gradient.object.attr("zero_")();  // a sum of no terms
      return gradient;
    };
    const std::optional<Tensor> grad_x = allocate(x, want_x);
    const std::optional<Tensor> grad_y = allocate(y, want_y);
    const auto view = [&](const std::optional<Tensor>& gradient) {
      return gradient ? std::optional(view_of(*gradient, grad)) : std::nullopt;
    };
    if (grad.size() != 0) {
      host_.run(grad, [&](const dispatch::Device& device) {
        dispatch::backward(op_, view_of(grad, grad), view_of(x, grad), view_of(y, grad),
                           view(grad_x), view(grad_y), device);
      });
    }
    return nb::make_tuple(grad_x ? grad_x->object : nb::none(),
                          grad_y ? grad_y->object : nb::none());
  }

  const Host& host_;
  const dispatch::Operation& op_;
  nb::callable record_;
  nb::tuple options_;
};

}  // namespace

void bind_pairwise(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Pairwise>(module, "Pairwise")
      .def(nb::init<const Host&, const dispatch::Operation&, nb::callable, nb::tuple>(),
           nb::keep_alive<1, 2>())
      .def("forward", &Pairwise::forward)
      .def("backward", &Pairwise::backward)
      .def("call_directly", &Pairwise::call_directly, any, any, any, any)
      .def("call_unseen", &Pairwise::call_unseen, any, any, any, any)
      .def("backward_directly", &Pairwise::backward_directly);
}

}  // namespace logaddexp::python::torch
