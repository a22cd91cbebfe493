// Kernels to compare ours with, for the simulator only.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/pairwise.h"
#include "kernel_operator.h"

namespace logaddexp::bench {

// Loads, computes and stores one core's share of the output, a tile at a time.
template <class T>
class SimpleKernel {
 public:
  using Tensor = AscendC::LocalTensor<T>;

  SimpleKernel(const core::Plan& plan, uint32_t tile, int buffers) : plan_(plan), tile_(tile) {
    for (auto& queue : inputs_) pipe.InitBuffer(queue, buffers, tile * sizeof(T));
    pipe.InitBuffer(results_, buffers, tile * sizeof(T));
  }

  template <class Compute>
  void run(const Compute& compute) {
    const int64_t tiles = (plan_.loops.size + tile_ - 1) / tile_;
    const auto start_of = [&](int64_t core) {
      return std::min(tiles * core / AscendC::GetBlockNum() * tile_, plan_.loops.size);
    };
    const int64_t end = start_of(AscendC::GetBlockIdx() + 1);
    for (int64_t first = start_of(AscendC::GetBlockIdx()); first < end; first += tile_) {
      const int64_t count = std::min(tile_, end - first);
      Tensor x = load(core::kX, plan_.data[core::kX], first, count);
      Tensor y = load(core::kY, plan_.data[core::kY], first, count);
      Tensor results = results_.template AllocTensor<T>();
      compute(results, x, y, count);
      inputs_[core::kX].FreeTensor(x);
      inputs_[core::kY].FreeTensor(y);
      results_.EnQue(results);
      results = results_.template DeQue<T>();
      AscendC::DataCopyPad(global(plan_.data[core::kOut])[first], results, one_row(count));
      results_.FreeTensor(results);
    }
  }

  AscendC::TPipe pipe;

 private:
  static AscendC::GlobalTensor<T> global(const void* data) {
    return {static_cast<T*>(const_cast<void*>(data))};
  }

  static AscendC::DataCopyExtParams one_row(int64_t count) { return {1, count * sizeof(T)}; }

  template <AscendC::HardEvent kEvent>
  void synchronise() {
    const int32_t id = pipe.FetchEventID(kEvent);
    AscendC::SetFlag<kEvent>(id);
    AscendC::WaitFlag<kEvent>(id);
  }

  // A broadcast input is fetched by the scalar unit, with an index computed for each element.
  Tensor load(size_t input, const void* data, int64_t first, int64_t count) {
    const core::Loops& loops = plan_.loops;
    const bool is_broadcast = std::any_of(&loops.axes[0], &loops.axes[loops.rank],
                                          [&](auto& axis) { return axis.stride[input] == 0; });
    const Tensor tensor = inputs_[input].template AllocTensor<T>();
    if (is_broadcast) {
      synchronise<AscendC::HardEvent::V_S>();
      for (int64_t i = 0; i < count; ++i) {
        int64_t offset = 0;
        int64_t rest = first + i;
        for (size_t axis = 0; axis < loops.rank; rest /= loops.axes[axis++].extent) {
          offset += rest % loops.axes[axis].extent * loops.axes[axis].stride[input];
        }
        tensor.SetValue(i, global(data).GetValue(offset));
      }
      synchronise<AscendC::HardEvent::S_V>();
    } else {
      AscendC::DataCopyPad(tensor, global(data)[first], one_row(count), {});
    }
    inputs_[input].EnQue(tensor);
    return inputs_[input].template DeQue<T>();
  }

  const core::Plan& plan_;
  int64_t tile_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> inputs_[2];
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> results_;
};

// The textbook kernel: max(x, y) + ln(1 + exp(-|x - y|)) in eight steps, on equal buffers.
template <class T>
void eight_steps(const core::Plan& plan) {
  using namespace AscendC;
  constexpr uint32_t kTile = 4096;
  SimpleKernel<T> kernel(plan, kTile, 2);
  TBuf<TPosition::VECCALC> buffers[4];
  for (auto& buffer : buffers) kernel.pipe.InitBuffer(buffer, kTile * sizeof(float));
  const auto term = buffers[0].Get<float>();
  const auto larger = buffers[1].Get<float>();
  const auto steps = [&](const FloatTensor& out, const FloatTensor& x, const FloatTensor& y,
                         int64_t count) {
    const auto then = [](const auto& step) {
      PipeBarrier<PIPE_V>();
      step();
    };
    then([&] { Sub(term, x, y, count); });
    Max(larger, x, y, count);
    then([&] { Abs(term, term, count); });
    then([&] { Muls(term, term, -1.0F, count); });
    then([&] { Exp(term, term, count); });
    then([&] { Adds(term, term, 1.0F, count); });
    then([&] { Ln(term, term, count); });
    then([&] { Add(out, larger, term, count); });
    PipeBarrier<PIPE_V>();
  };
  kernel.run([&](const auto& out, const auto& x, const auto& y, int64_t count) {
    if constexpr (std::is_same_v<T, float>) {
      steps(out, x, y, count);
    } else {
      Cast(buffers[2].Get<float>(), x, RoundMode::CAST_NONE, count);
      Cast(buffers[3].Get<float>(), y, RoundMode::CAST_NONE, count);
      steps(term, buffers[2].Get<float>(), buffers[3].Get<float>(), count);
      Cast(out, term, RoundMode::CAST_RINT, count);
    }
  });
}

// A plain Add, whose time on a device is published.
inline void add(const core::Plan& plan, uint32_t tile, int buffers) {
  SimpleKernel<float>(plan, tile, buffers).run([](auto& out, auto& x, auto& y, int64_t count) {
    AscendC::Add(out, x, y, count);
  });
}

}  // namespace logaddexp::bench
