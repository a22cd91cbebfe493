// A thread's panels, and the moves between them and the tensors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>

#include "core/float_environment.h"
#include "cpu/rows/batch.h"
#include "cpu/rows/kernels.h"
#include "cpu/runtime/context.h"

namespace logaddexp::cpu::rows {

// Some terms of a batch, from `first` on. If the width is 1, so is the number of lanes.
struct Panel {
  const Batch& batch;
  int64_t first;
  Extents extents;
};

// An element for each row.
inline Panel results_of(const Batch& batch) { return {batch, 0, {1, batch.lanes}}; }

class Workspace final {
 public:
  static constexpr int64_t kCapacity = kLongestRun + kMostLanes;

  explicit Workspace(const Context& on) : context(on), kernels(kernels_of(on.isa)) {}

  // One block is kept for the next call. Freeing so large a one makes malloc merge all its small
  // ones, which slows both a small call and the program around it.
  static void* operator new(size_t size, std::align_val_t alignment);
  static void operator delete(void* block, std::align_val_t alignment);

  // Lanes beyond the batch's get 0.
  void load(size_t operand, const Panel& panel, double* to);

  // Into panels[0], and any weights into panels[1]. What is dropped gets the value -inf. Addends
  // are added, and panels[1] may get what that loses.
  void load_terms(const Panel& panel, bool keeps_lows = false);

  // Puts `nothing` where the rows' `where` is false.
  static void mask(const Panel& panel, double* elements, double nothing);

  // Rounds to nearest, or adds to a total.
  void store(size_t operand, const Panel& panel, const double* from);

  // Stores the results whose ends round alike. The others are marked as above.
  template <class Mark>
  void settle(const Panel& panel, const double* first, const double* second, const Mark& mark) {
    const core::Rows& rows = panel.batch.rows;
    const auto narrow = kernels.narrow[static_cast<size_t>(rows.dtype[rows.result])];
    char* const others = staging_ + sizeof staging_ / 2;
    narrow(first, staging_, panel.extents.size());
    narrow(second, others, panel.extents.size());
    const int64_t size = panel.extents.size();
    if (std::memcmp(staging_, others, size * rows.bytes[rows.result]) != 0) {
      math::with_type(rows.dtype[rows.result], [&]<class T>(T) {
        T* const results = reinterpret_cast<T*>(staging_);
        for (int64_t i = 0; i < size; ++i) {
          if (math::to_bits(results[i]) == math::to_bits(reinterpret_cast<T*>(others)[i])) continue;
          if (i % panel.extents.width >= panel.batch.lanes) continue;
          results[i] = math::round_from_double<T>(NAN);
          mark(i);
        }
      });
    }
    scatter(rows.result, panel);
  }

  // It lasts until the next call.
  double* scratch(int64_t size);

  Sums sums(size_t which) { return {sums_[which], kMostLanes}; }

  const Context& context;
  const Kernels& kernels;
  int batches_to_reorder = 0;  // for which this stage goes first
  Stage first_stage = Stage::rough;
  alignas(64) double panels[4][kCapacity];

 private:
  void scatter(size_t operand, const Panel& panel) const;

  alignas(64) double sums_[2][Sums::kMembers * kMostLanes];
  alignas(64) char staging_[2 * kLongestRun * sizeof(double)];
  alignas(64) double small_scratch_[kLongestRun];  // so that a small call allocates nothing
  std::unique_ptr<double[]> scratch_;
  int64_t scratch_size_ = 0;
};

// Calls task(workspace, i) for each i below `count`. A workspace is too large for a small stack.
template <class Task>
void run_tasks(const Context& context, int threads, int64_t count, const Task& task) {
  if (count == 0) return;
  share_out(context.pool, threads, count, [&](int64_t first, int64_t end) {
    const core::DefaultFloatEnvironment environment;
    const auto workspace = std::make_unique<Workspace>(context);
    for (int64_t i = first; i < end; ++i) task(*workspace, i);
  });
}

// The same from within a task, whose workspace serves if there is one thread.
template <class Task>
void run_tasks(Workspace& own, int threads, int64_t count, const Task& task) {
  if (threads > 1 && count > 1) return run_tasks(own.context, threads, count, task);
  for (int64_t i = 0; i < count; ++i) task(own, i);
}

}  // namespace logaddexp::cpu::rows
