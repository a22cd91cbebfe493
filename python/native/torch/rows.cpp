// The kernel of any operator on rows, which also serves direct calls.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "host.h"

namespace logaddexp::python::torch {
namespace {

ConstView whole_view(const Tensor& tensor) {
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

class RowKernel {
 public:
  // `names` are those of the operator's arguments. Each is an operand's, an option's, or "want_"
  // and an output's. The operator returns the first `results` of the outputs.
  RowKernel(const Host& host, const dispatch::RowOperation& op,
            const std::vector<std::string>& names, size_t results, bool is_fast)
      : host_(host), signature_(op.signature), results_(results), is_fast_(is_fast) {
    const auto place_of = [&](const std::string& name) -> std::optional<size_t> {
      const auto found = std::ranges::find(names, name);
      return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
    };
    for (size_t i = 0; i < signature_.size; ++i) {
      const core::Parameter& parameter = signature_.parameters[i];
      places_[i] = place_of((parameter.is_output() ? "want_" : "") + std::string(parameter.name));
      if (!parameter.is_output()) inputs_ = i + 1;
    }
    axes_ = place_of("axes");
    dtype_ = place_of("dtype");
    fast_ = place_of("fast");
    reverse_ = place_of("reverse");
    temperature_ = place_of("temperature");
    ignore_index_ = place_of("ignore_index");
  }

  nb::object call(const nb::args& arguments) const { return run(arguments, true, false); }

  // None, unless the call may skip the dispatcher.
  nb::object call_directly(const nb::tuple& arguments, bool keeps_axes) const {
    if (host_.is_intercepted() || host_.is_profiling()) return nb::none();
    return run(arguments, keeps_axes, true);
  }

 private:
  using Place = std::optional<size_t>;  // among the operator's arguments

  nb::object run(const nb::tuple& arguments, bool keeps_axes, bool if_plain) const {
    std::optional<Tensor> tensors[core::kMaxParameters];
    std::vector<core::Argument> views(signature_.size);
    for (size_t i = 0; i < inputs_; ++i) {
      if (!places_[i] || arguments[*places_[i]].is_none()) continue;
      const nb::handle object = arguments[*places_[i]];
      const core::Kind kind = signature_.parameters[i].kind;
      tensors[i] =
          if_plain ? host_.if_plain(object, Use::read, kind) : host_.describe(object, kind);
      if (!tensors[i]) return nb::none();
      if (tensors[i]->device != tensors[0].value().device)
        throw DeviceError("the tensors must be on one device");
      views[i] = whole_view(*tensors[i]);
    }
    const Dims axes = axes_in(arguments);
    const core::Call call{signature_, views.data(), axes, options_in(arguments)};
    const Tensor& values = tensors[0].value();
    for (size_t i = inputs_; i < inputs_ + results_; ++i) {
      if (places_[i] && !nb::cast<bool>(arguments[*places_[i]])) continue;
      const core::Parameter& output = signature_.parameters[i];
      const bool is_summary = output.is_list() && output.record != 0;
      const DType dtype = output.kind == core::Kind::index ? DType::int64
                          : is_summary                     ? DType::float64
                          : dtype_                         ? host_.dtype_of(arguments[*dtype_])
                                                           : values.dtype;
      tensors[i] = output.role == core::Role::gradient
                       ? host_.empty_like(tensors[output.of].value())
                       : host_.empty(values, contiguous(call.shape_of(i, keeps_axes)), dtype);
      views[i] = whole_view(*tensors[i]);
    }
    const auto size = [](const std::optional<Tensor>& tensor) {
      return tensor ? tensor->size() : -1;
    };
    host_.run(std::ranges::max_element(tensors, {}, size)->value(),
              [&](const dispatch::Device& device) { dispatch::run(call, device); });
    const auto result = [&](size_t i) { return tensors[i] ? tensors[i]->object : nb::none(); };
    if (results_ == 1) return result(inputs_);
    nb::list results;
    for (size_t i = inputs_; i < inputs_ + results_; ++i) results.append(result(i));
    return nb::tuple(results);
  }

  // They count from the end, so that a batch in front changes no option.
  Dims axes_in(const nb::tuple& arguments) const {
    if (!axes_) return {};
    const nb::handle given = arguments[*axes_];
    Dims axes = PyLong_Check(given.ptr()) ? Dims(nb::cast<int64_t>(given)) : dims_of(given);
    if (std::ranges::all_of(axes, [](int64_t axis) { return axis < 0; })) return axes;
    throw ArgumentError("these operators count dims from the end, so they are negative");
  }

  core::Options options_in(const nb::tuple& arguments) const {
    core::Options options;
    if (fast_ ? nb::cast<bool>(arguments[*fast_]) : is_fast_) options.mode = Mode::fast;
    if (reverse_ && nb::cast<bool>(arguments[*reverse_])) options.direction = Direction::reverse;
    if (temperature_) options.temperature = nb::cast<double>(arguments[*temperature_]);
    if (ignore_index_) options.ignore_index = nb::cast<int64_t>(arguments[*ignore_index_]);
    return options;
  }

  const Host& host_;
  const core::Signature& signature_;
  size_t inputs_ = 0;
  size_t results_;
  bool is_fast_;                        // unless an argument says
  Place places_[core::kMaxParameters];  // of each input, and of each output's "want_"
  Place axes_, dtype_, fast_, reverse_, temperature_, ignore_index_;
};

}  // namespace

void bind_rows(nb::module_& module) {
  nb::class_<RowKernel>(module, "RowKernel")
      .def(nb::init<const Host&, const dispatch::RowOperation&, const std::vector<std::string>&,
                    size_t, bool>(),
           nb::keep_alive<1, 2>())
      .def("call", &RowKernel::call)
      .def("call_directly", &RowKernel::call_directly);
}

}  // namespace logaddexp::python::torch
