// The log-probability of one token for each row, as in cross entropy, with the rows side by side.
// That suits short or strided rows, where summarise.cpp would spend its time between the kernels.
// The bits are the same either way.
#pragma once

#include <functional>

#include "cpu/rows/list_row.h"
#include "cpu/rows/workspace.h"
#include "ops/tokens/op.h"

namespace logaddexp::cpu::rows {

// Takes a row that is in doubt or unusual from the start.
using RowTask = std::function<void(Workspace&, const ListRow&)>;

// These return false, having done nothing, for a call that does not suit them.
bool run_in_panels(ops::SelectiveLogSoftmax, const core::Lists&, const Context&, const RowTask&);
bool run_in_panels(ops::SelectiveLogSoftmaxBackward, const core::Lists&, const Context&,
                   const RowTask&);

}  // namespace logaddexp::cpu::rows
