// Joins the kernels to the engines.
#include "cpu/backend.h"

#include "core/dtype.h"
#include "core/pairwise.h"
#include "cpu/engine/map.h"
#include "cpu/engine/reduce.h"
#include "cpu/simd/sum.h"
#include "math/format.h"

namespace logaddexp::cpu {
namespace {

template <class T>
class Values {
 public:
  explicit Values(const Kernel<T>& kernel) : kernel_(kernel) {}

  void compute(const Tile& tile) {
    const Runs<T> x = tile.runs_of<T>(core::kX);
    const Runs<T> y = tile.runs_of<T>(core::kY);
    const Runs<T> out = tile.runs_of<T>(core::kOut);
    const int64_t size = tile.row_size();
    for (int64_t row = 0; row < tile.row_count(); ++row) {
      kernel_.run({x.input(row), y.input(row), out[row], size}, backlog_);
    }
  }

  void flush() { kernel_.flush(backlog_); }

 private:
  const Kernel<T>& kernel_;
  Backlog<T> backlog_;
};

// A Worker, and a Reducer that sums one gradient in double.
template <class T>
class Gradients {
 public:
  using Term = math::Widened<T>;
  using State = double;
  using Result = T;

  Gradients(const Kernel<T>& kernel, const core::Plan& pass)
      : kernel_(kernel), sums_(Sums<Term>::on(kernel.isa)), summed_(pass.reduced) {}

  void compute(const Tile& tile, Term* terms = nullptr) const {
    const Runs<T> x = tile.runs_of<T>(core::kX);
    const Runs<T> y = tile.runs_of<T>(core::kY);
    const Runs<T> grad = tile.runs_of<T>(core::kGrad);
    const int64_t size = tile.row_size();
    const auto gradient = [&](size_t operand, int64_t row) -> typename BackwardRun<T>::Gradient {
      if (operand == summed_) return {nullptr, terms + row * size};
      return {tile.runs_of<T>(operand)[row], nullptr};
    };
    for (int64_t row = 0; row < tile.row_count(); ++row) {
      kernel_.backward({x.input(row), y.input(row), grad.input(row), gradient(core::kGradX, row),
                        gradient(core::kGradY, row), size});
    }
  }

  static void flush() {}

  void add_all(double& sum, const Term* terms, int64_t count) const {
    sum += sums_.of(terms, count);
  }
  void add_each(double* sums, const Term* terms, int64_t count) const {
    sums_.add(sums, terms, count);
  }
  static void merge(double& sum, double other) { sum += other; }
  static T result(double sum) { return math::round_from_double<T>(sum); }

 private:
  const Kernel<T>& kernel_;
  const Sums<Term>& sums_;
  std::optional<size_t> summed_;
};

}  // namespace

void forward(const Kernels& kernels, const core::Plan& plan, Mode mode, const Context& context) {
  core::visit(plan.dtype[core::kOut],
              [&]<class T>(T) { map<Values<T>>(plan, context, kernels.get<T>(mode)); });
}

void backward(const Kernels& kernels, const core::Plan& pass, const Context& context) {
  core::visit(pass.dtype[pass.reduced.value_or(core::kGrad)], [&]<class T>(T) {
    const Gradients<T> gradients(kernels.get<T>(Mode::accurate), pass);
    pass.reduced ? reduce(pass, context, gradients) : map<Gradients<T>>(pass, context, gradients);
  });
}

}  // namespace logaddexp::cpu
