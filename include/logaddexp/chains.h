// Hidden Markov models, linear-chain CRFs and CTC, a batch of whole sequences in one call.
// docs/chains.md has the contracts.
//
// A path takes one state at each step. Its score is the sum of its start, its emissions, its
// transitions and its end. Every view has a type of its own, and no output shares memory with
// another operand. A result for each sequence has the shape of the batch.
#pragma once

#include <optional>

#include "logaddexp/types.h"

namespace logaddexp {

// No score needs to be normalised, and -inf rules a path out.
struct Chain {
  // [..., steps, states]. The leading axes are the batch.
  ConstView emissions;

  // [..., i, j] scores a move from i to j. It broadcasts to [..., steps - 1, states, states].
  ConstView transitions;

  // They broadcast to [..., states], and are 0 by default.
  std::optional<ConstView> start = std::nullopt;
  std::optional<ConstView> end = std::nullopt;

  // int64, from 1 to `steps`. It broadcasts to the batch. Later steps are not read.
  std::optional<ConstView> lengths = std::nullopt;
};

// Those that are wanted. Each has its operand's shape, so it is a sum where that was broadcast.
struct ChainGradients {
  std::optional<View> emissions = std::nullopt;
  std::optional<View> transitions = std::nullopt;
  std::optional<View> start = std::nullopt;
  std::optional<View> end = std::nullopt;
};

// The logarithm of the sum of e^score over all paths.
LOGADDEXP_API void chain_logsumexp(const Chain& chain, const View& out);
LOGADDEXP_API void chain_logsumexp_backward(const ConstView& grad, const Chain& chain,
                                            const ChainGradients& gradients);

// The same total; each state's probability at each step, in the shape of the emissions; and the
// expected number of each move, in the shape of the transitions.
LOGADDEXP_API void chain_marginals(const Chain& chain, const View& out,
                                   const std::optional<View>& marginals,
                                   const std::optional<View>& counts = std::nullopt);

// The best path and its score. `path` is int64 [..., steps]. It is -1 past a sequence's length, and
// throughout if no path is possible.
LOGADDEXP_API void chain_viterbi(const Chain& chain, const View& out, const View& path);

}  // namespace logaddexp
