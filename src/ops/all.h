// The operations. Each has a folder, whose op.h says what it is and whose formulas-inl.h says how
// it is computed.
#pragma once

#include <iterator>

#include "ops/chain/op.h"
#include "ops/logaddexp/op.h"
#include "ops/logaddexp2/op.h"
#include "ops/logcumsumexp/op.h"
#include "ops/logmatmulexp/op.h"
#include "ops/logsubexp/op.h"
#include "ops/logsumexp/op.h"
#include "ops/softmax/op.h"
#include "ops/tokens/op.h"

// Expands X(public name, descriptor) for each operation on pairs. The build reads this list too.
// pairwise-inl.h explains the formulas, and a descriptor has:
//   kName             for front ends
//   kBase             of its powers and its logarithm
//   kIsSum            whether it is the logarithm of a sum, so that a sequence folds in any order
//   kHasPole          whether its derivatives are infinite at equal operands
//   in_long_double()  the plain formula, for NumPy's widest type
#define LOGADDEXP_FOR_EACH_OPERATION(X) \
  X(logaddexp, LogAddExp)               \
  X(logaddexp2, LogAddExp2)             \
  X(logsubexp, LogSubExp)

// Likewise for those on rows, whose descriptors have a kDriver and kParameters: see core/call.h.
#define LOGADDEXP_FOR_EACH_ROW_OPERATION(Y)                      \
  Y(logsumexp, LogSumExp)                                        \
  Y(partial_sum, PartialSum)                                     \
  Y(logsumexp_backward, LogSumExpBackward)                       \
  Y(weighted_logsumexp_backward, WeightedLogSumExpBackward)      \
  Y(logcumsumexp, LogCumSumExp)                                  \
  Y(logcumsumexp_tangent, LogCumSumExpTangent)                   \
  Y(logcumsumexp_backward, LogCumSumExpBackward)                 \
  Y(logmatmulexp, LogMatMulExp)                                  \
  Y(logmatmulexp_backward, LogMatMulExpBackward)                 \
  Y(softmax, Softmax)                                            \
  Y(softmax_backward, SoftmaxBackward)                           \
  Y(log_softmax, LogSoftmax)                                     \
  Y(log_softmax_backward, LogSoftmaxBackward)                    \
  Y(selective_log_softmax, SelectiveLogSoftmax)                  \
  Y(selective_log_softmax_backward, SelectiveLogSoftmaxBackward) \
  Y(softmax_kl, SoftmaxKl)                                       \
  Y(softmax_kl_backward, SoftmaxKlBackward)                      \
  Y(chain_logsumexp, ChainLogSumExp)                             \
  Y(chain_logsumexp_backward, ChainLogSumExpBackward)            \
  Y(chain_marginals, ChainMarginals)                             \
  Y(chain_viterbi, ChainViterbi)

namespace logaddexp::ops {

template <class Op>
inline constexpr core::Signature kSignature{Op::kDriver, Op::kParameters,
                                            std::size(Op::kParameters)};

// Calls function(Op{}) for the descriptor that has this signature.
template <class Function>
auto visit(const core::Signature& signature, const Function& function) {
#define LOGADDEXP_TRY(name, Op) \
  if (signature.parameters == Op::kParameters) return function(Op{});
  LOGADDEXP_FOR_EACH_ROW_OPERATION(LOGADDEXP_TRY)
#undef LOGADDEXP_TRY
  throw ArgumentError("there is no such operation");
}

}  // namespace logaddexp::ops
