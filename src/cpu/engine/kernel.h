// What each operation provides on each instruction set. Kernels hold no state, and neither allocate
// nor start threads. They expect the default floating-point environment.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "core/float_environment.h"
#include "cpu/simd/isa.h"
#include "logaddexp/types.h"
#include "math/format.h"

namespace logaddexp::cpu {

// Consecutive elements if the step is 1, and one repeated value if it is 0.
template <class T>
struct Input {
  const T* first;
  int64_t step;

  const T* at(int64_t i) const { return first + i * step; }
  Input from(int64_t i) const { return {at(i), step}; }
};

// `out` is an input or apart from both.
template <class T>
struct Run {
  Input<T> x;
  Input<T> y;
  T* out;
  int64_t size;
};

// Likewise for the derivatives. Each output may be null.
template <class T>
struct BackwardRun {
  struct Gradient {
    bool is_wanted() const { return rounded != nullptr || terms != nullptr; }

    T* rounded;
    math::Widened<T>* terms;  // not yet rounded to T, to be summed
  };

  Input<T> x;
  Input<T> y;
  Input<T> grad;
  Gradient grad_x;
  Gradient grad_y;
  int64_t size;
};

// Pairs that wait, across runs, until there are enough to fill a stage's vectors.
template <class T>
struct Queue {
  static constexpr size_t kCapacity = sizeof(T) == 8 ? 128 : 256;
  size_t size = 0;
  int blocks_to_skip = 0;  // how many of its blocks the stage before hands over untried
  alignas(64) T x[kCapacity];
  alignas(64) T y[kCapacity];
  T* out[kCapacity];
};

// The hard cases that each stage leaves to the next, and the ends of runs.
template <class T>
struct Backlog {
  Queue<T> for_first_stage;
  Queue<T> for_second_stage;
};

template <class T>
struct Kernel {
  // A run by itself, in any floating-point environment.
  void complete(const Run<T>& only) const {
    const core::DefaultFloatEnvironment environment;
    Backlog<T> backlog;
    run(only, backlog);
    flush(backlog);
  }

  Isa isa;
  void (*run)(const Run<T>&, Backlog<T>&);  // the output is complete only after flush()
  void (*flush)(Backlog<T>&);
  T (*pair)(T, T);
  void (*backward)(BackwardRun<T>);
};

struct Kernels {
  template <class T>
  using ByMode = std::array<Kernel<T>, 2>;

  template <class T>
  const Kernel<T>& get(Mode mode) const {
    return std::get<ByMode<T>>(by_type)[mode == Mode::fast];
  }

  std::tuple<ByMode<float16>, ByMode<bfloat16>, ByMode<float>, ByMode<double>> by_type;
};

// For an available instruction set. The build compiles cpu/kernels.cpp for each operation.
template <class Op>
const Kernels& kernels_of(Isa isa);

}  // namespace logaddexp::cpu
