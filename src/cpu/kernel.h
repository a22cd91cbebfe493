// What each instruction set provides. Kernels hold no state, and neither allocate nor start
// threads. They expect the default floating-point environment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>

#include "core/base.h"
#include "cpu/isa.h"
#include "logaddexp/types.h"
#include "math/format.h"

namespace logaddexp::cpu {

// Consecutive elements. An input whose step is 0 is one value, repeated; the other step is 1.
// `out` is an input or apart from both.
template <class T>
struct Run {
  const T* x;
  int64_t x_step;
  const T* y;
  int64_t y_step;
  T* out;
  int64_t size;
};

// Likewise for the derivatives. Each output may be null.
template <class T>
struct BackwardRun {
  const T* x;
  int64_t x_step;
  const T* y;
  int64_t y_step;
  const T* grad;
  int64_t grad_step;
  T* grad_x;
  T* grad_y;
  math::Widened<T>* terms_y;  // grad_y before it is rounded to T, to be summed
  int64_t size;
};

// Pairs whose rounding a stage left in doubt. They wait here, across runs, until there are enough
// to fill the next stage's vectors.
template <class T>
struct Queue {
  static constexpr size_t kCapacity = sizeof(T) == 8 ? 1 : 768;  // float64 has no stages
  size_t size = 0;
  int blocks_to_skip = 0;  // how many of the next blocks go straight to the next stage
  alignas(64) T x[kCapacity];
  alignas(64) T y[kCapacity];
  T* out[kCapacity];
};

template <class T>
struct Doubts {
  Queue<T> of_shortcut;  // used on AVX-512 alone
  Queue<T> of_first_stage;
};

// `rows` times `columns` elements, to be copied between two layouts. Strides count elements.
template <class T>
struct Copy {
  const T* from;
  int64_t from_row;
  int64_t from_column;
  T* to;
  int64_t to_row;
  int64_t to_column;
  int64_t rows;
  int64_t columns;
};

template <class T>
struct Kernel {
  void (*run)(const Run<T>&, Doubts<T>&);  // the output is complete only after settle()
  void (*settle)(Doubts<T>&);
  void (*copy)(Copy<T>);
  T (*pair)(T, T);
  void (*backward)(BackwardRun<T>);
  // Returns the largest value, and writes base^(value - largest) for each. That is 0 if either is
  // infinite, and NaN for NaN.
  double (*powers)(const T* values, int64_t size, double* out);
};

class Kernels {
 public:
  template <class T>
  struct ByBaseAndMode {
    Kernel<T> kernels[2][2];
  };

  constexpr Kernels(ByBaseAndMode<float16> a, ByBaseAndMode<bfloat16> b, ByBaseAndMode<float> c,
                    ByBaseAndMode<double> d)
      : by_type_(a, b, c, d) {}

  template <class T>
  const Kernel<T>& get(Base base, Mode mode) const {
    return std::get<ByBaseAndMode<T>>(by_type_).kernels[base == Base::two][mode == Mode::fast];
  }

 private:
  std::tuple<ByBaseAndMode<float16>, ByBaseAndMode<bfloat16>, ByBaseAndMode<float>,
             ByBaseAndMode<double>>
      by_type_;
};

// Null unless this build has the instruction set and this CPU runs it.
const Kernels* kernels_if_available(Isa isa);

}  // namespace logaddexp::cpu
