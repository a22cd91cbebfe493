// Adds up the terms of a batch of rows, in one stage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cpu/rows/workspace.h"

namespace logaddexp::cpu::rows {

inline constexpr int64_t kFewestLanes = 8;  // that are worth putting side by side
inline constexpr int64_t kShortRow = 48;    // below which a row does not fill vectors by itself

// A sum's batches, and how its threads are spent.
struct Schedule {
  Schedule(const core::Rows& rows, const Context& context);

  Batches batches;
  int threads;           // over the batches
  int threads_in_batch;  // if those are too few
};

// The sums of each part of some long rows.
class PartSums {
 public:
  PartSums(int64_t parts, int64_t lanes)
      : lanes_(lanes), members_(parts * Sums::kMembers * lanes) {}

  Sums operator[](int64_t part) { return {&members_[part * Sums::kMembers * lanes_], lanes_}; }

 private:
  int64_t lanes_;
  std::vector<double> members_;
};

// How a batch is cut into parts and blocks.
class Cuts {
 public:
  Cuts(const Batch& batch, const Kernels& kernels, bool run_across);

  // Of the panels. They have one row if the width is 1.
  Extents extents() const { return extents_; }

  // They depend on the length alone, so the order of a sum does not depend on the threads.
  int64_t parts() const { return parts_; }
  int64_t start_of(int64_t part) const {
    return std::min(part * part_length_, batch_.rows.along.size);
  }

  // Doubtful rows this close are summed again together, with those between them.
  int64_t reach() const { return extents_.width > 1 ? 4 : 1; }

  ops::row::Effort effort() const;

 protected:
  const Batch& batch_;
  const Kernels& kernels_;
  Extents extents_;
  int64_t part_length_;
  int64_t parts_;
};

class Summation : public Cuts {
 public:
  // `fast` adds long runs of consecutive values in their own precision.
  Summation(const Batch& batch, const Kernels& kernels, bool run_across, Stage stage,
            Mode mode = Mode::accurate)
      : Cuts(batch, kernels, run_across), stage_(stage), mode_(mode) {}

  static bool suits_own_precision(const core::Rows& rows);

  // Of the terms from `first` up to `end`.
  void add_range(Workspace& workspace, int64_t first, int64_t end, Sums sums,
                 const Setting& setting) const;

  // Makes each sum that one term.
  void start_from(double value, Sums sums, int64_t lanes, const Setting& setting) const;

  // Leaves the whole in workspace.sums(0).
  void add_all(Workspace& workspace, int threads, double initial, const Setting& setting) const;

 private:
  Stage stage_;
  Mode mode_;
};

}  // namespace logaddexp::cpu::rows
