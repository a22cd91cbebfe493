// The kernels of the operators for sums, scans and products. Each also serves direct calls: given
// `if_plain`, it returns None unless the call may skip the dispatcher.

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "../bindings.h"
#include "host.h"

namespace logaddexp::python::torch {
namespace {

View whole_view(const Tensor& tensor) {
  return {tensor.data, tensor.dtype, tensor.axes.shape, tensor.axes.strides};
}

Layout<int64_t> contiguous(const Dims& shape) {
  Layout<int64_t> layout{{shape.begin(), shape.end()}, std::vector<int64_t>(shape.size())};
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= std::max<int64_t>(shape[axis], 1)) {
    layout.strides[axis] = stride;
  }
  return layout;
}

// So a batch in front changes no option.
int64_t from_the_end(int64_t dim) {
  if (dim >= 0)
    throw ArgumentError("these operators count dims from the end, so they are negative");
  return dim;
}

// Dispatch refuses axes that are not the shape's.
Dims reduced(const Dims& shape, const Dims& axes, bool keeps) {
  Dims result;
  const auto rank = static_cast<int64_t>(shape.size());
  for (int64_t axis = 0; axis < rank; ++axis) {
    const bool is_reduced = std::ranges::count(axes, axis - rank) != 0;
    if (keeps || !is_reduced) result.push_back(is_reduced ? 1 : shape[axis]);
  }
  return result;
}

class Rows {
 public:
  explicit Rows(const Host& host) : host_(host) {}

  // Returns the result and, if there are weights, its sign.
  nb::object sum(nb::handle x, nb::handle weights, nb::handle dims, bool keepdim, int dtype,
                 bool fast, bool if_plain) const {
    const auto [values, b] = describe(if_plain, x, weights);
    if (!values) return nb::none();
    const Operands operands(*values, b, dims);
    const core::Terms terms = operands.terms();
    const Layout<int64_t> layout = contiguous(reduced(core::shape_of(terms), terms.axes, keepdim));
    const Tensor out = host_.empty(*values, layout, static_cast<DType>(dtype));
    const auto sign = b ? std::optional(host_.empty(*values, layout, out.dtype)) : std::nullopt;
    host_.run(larger(*values, b), [&](const dispatch::Device& device) {
      dispatch::sum(terms, whole_view(out), view_if(sign), {fast ? Mode::fast : Mode::accurate},
                    device);
    });
    return sign ? nb::make_tuple(out.object, sign->object) : out.object;
  }

  // For each row, a last axis with the five doubles of dispatch::partial_sum. Only for the CPU.
  nb::object partial_sum(nb::handle x, nb::handle dims) const {
    const Tensor values = host_.describe(x);
    if (values.device.is_cuda) throw ArgumentError("partial sums have no kernel for a GPU");
    const Operands operands(values, std::nullopt, dims);
    const Dims shape = reduced(operands.values.shape, operands.axes, true);
    Dims whole = shape;
    whole.push_back(5);
    const Tensor out = host_.empty(values, contiguous(whole), DType::float64);
    const View shifts(out.data, out.dtype, shape, std::span(out.axes.strides).first(shape.size()));
    host_.run(values, [&](const dispatch::Device& device) {
      dispatch::partial_sum(operands.terms(), shifts, std::get<dispatch::Cpu>(device));
    });
    return out.object;
  }

  nb::object sum_backward(nb::handle grad, nb::handle x, nb::handle weights, nb::handle dims,
                          bool want_x, bool want_weights, bool if_plain) const {
    const auto [cotangent, values, b] = describe(if_plain, grad, x, weights);
    if (!cotangent) return nb::none();
    const Operands operands(*values, b, dims);
    const auto grad_x = want_x ? std::optional(host_.empty_like(*values)) : std::nullopt;
    const auto grad_b = want_weights ? std::optional(host_.empty_like(b.value())) : std::nullopt;
    const ConstView cotangents = whole_view(*cotangent);
    host_.run(larger(*values, b), [&](const dispatch::Device& device) {
      dispatch::sum_backward(cotangents, operands.terms(), view_if(grad_x), view_if(grad_b),
                             device);
    });
    if (!b) return grad_x.value().object;
    return both(grad_x, grad_b);
  }

  nb::object scan(nb::handle x, int64_t dim, bool reverse, int dtype, bool if_plain) const {
    const auto values = describe(if_plain, x)[0];
    if (!values) return nb::none();
    const ConstView view = whole_view(*values);
    const Tensor out = host_.empty(*values, contiguous(view.shape), static_cast<DType>(dtype));
    host_.run(out, [&](const dispatch::Device& device) {
      dispatch::scan({view, from_the_end(dim), reverse}, whole_view(out), {}, device);
    });
    return out.object;
  }

  // The product of the scan's Jacobian, or of its transpose, with a vector.
  nb::object scan_derivative(nb::handle vector, nb::handle x, int64_t dim, bool reverse,
                             bool is_backward, bool if_plain) const {
    const auto [factor, values] = describe(if_plain, vector, x);
    if (!factor) return nb::none();
    const ConstView view = whole_view(*values);
    const Tensor out = host_.empty(*values, contiguous(view.shape));
    const ConstView factors = whole_view(*factor);
    host_.run(out, [&](const dispatch::Device& device) {
      (is_backward ? dispatch::scan_backward : dispatch::scan_tangent)(
          factors, {view, from_the_end(dim), reverse}, whole_view(out), device);
    });
    return out.object;
  }

  nb::object product(nb::handle a, nb::handle b, int dtype, bool if_plain) const {
    const auto [left, right] = describe(if_plain, a, b);
    if (!left) return nb::none();
    const ConstView views[] = {whole_view(*left), whole_view(*right)};
    const Tensor out =
        host_.empty(*left, contiguous(core::product_shape(views[0].shape, views[1].shape)),
                    static_cast<DType>(dtype));
    host_.run(larger(larger(out, left), right), [&](const dispatch::Device& device) {
      dispatch::product(views[0], views[1], whole_view(out), Mode::accurate, device);
    });
    return out.object;
  }

  nb::object product_backward(nb::handle grad, nb::handle a, nb::handle b, bool want_a, bool want_b,
                              bool if_plain) const {
    const auto [cotangent, left, right] = describe(if_plain, grad, a, b);
    if (!cotangent) return nb::none();
    const auto grad_a = want_a ? std::optional(host_.empty_like(*left)) : std::nullopt;
    const auto grad_b = want_b ? std::optional(host_.empty_like(*right)) : std::nullopt;
    const ConstView views[] = {whole_view(*cotangent), whole_view(*left), whole_view(*right)};
    host_.run(larger(larger(*cotangent, left), right), [&](const dispatch::Device& device) {
      dispatch::product_backward(views[0], views[1], views[2], view_if(grad_a), view_if(grad_b),
                                 device);
    });
    return both(grad_a, grad_b);
  }

 private:
  static nb::tuple both(const std::optional<Tensor>& a, const std::optional<Tensor>& b) {
    return nb::make_tuple(a ? a->object : nb::none(), b ? b->object : nb::none());
  }

  struct Operands {
    Operands(const Tensor& x, const std::optional<Tensor>& b, nb::handle dims)
        : values(whole_view(x)), weights(view_if(b)), axes(dims_of(dims)) {
      std::ranges::for_each(axes, from_the_end);
    }

    core::Terms terms() const { return {values, weights ? &*weights : nullptr, nullptr, axes}; }

    ConstView values;
    std::optional<ConstView> weights;
    Dims axes;
  };

  static std::optional<View> view_if(const std::optional<Tensor>& tensor) {
    return tensor ? std::optional(whole_view(*tensor)) : std::nullopt;
  }

  static const Tensor& larger(const Tensor& x, const std::optional<Tensor>& b) {
    return b && b->size() > x.size() ? *b : x;
  }

  // Nothing for a None. Nothing at all if a direct call is not possible.
  template <class... Handles>
  std::array<std::optional<Tensor>, sizeof...(Handles)> describe(bool if_plain,
                                                                 Handles... objects) const {
    std::array<std::optional<Tensor>, sizeof...(Handles)> tensors;
    if (if_plain && (host_.is_intercepted() || host_.is_profiling())) return {};
    size_t i = 0;
    for (const nb::handle object : {objects...}) {
      std::optional<Tensor>& tensor = tensors[i++];
      if (object.is_none()) continue;
      tensor = if_plain ? host_.if_plain(object) : host_.describe(object);
      if (!tensor) return {};
      if (tensor->device != tensors[0]->device)
        throw DeviceError("the tensors must be on one device");
    }
    return tensors;
  }

  const Host& host_;
};

}  // namespace

void bind_rows(nb::module_& module) {
  const auto any = nb::arg().none();
  const nb::arg other;
  nb::class_<Rows>(module, "Rows")
      .def(nb::init<const Host&>(), nb::keep_alive<1, 2>())
      .def("sum", &Rows::sum, other, any, other, other, other, other, other)
      .def("sum_backward", &Rows::sum_backward, other, other, any, other, other, other, other)
      .def("partial_sum", &Rows::partial_sum)
      .def("product", &Rows::product)
      .def("product_backward", &Rows::product_backward)
      .def("scan", &Rows::scan)
      .def("scan_derivative", &Rows::scan_derivative);
}

}  // namespace logaddexp::python::torch
