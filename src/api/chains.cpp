#include "logaddexp/chains.h"

#include "dispatch/dispatch.h"

namespace logaddexp {
namespace {

template <class Op, class... Others>
void run(const Chain& chain, const Others&... others) {
  dispatch::run<Op>(
      {chain.emissions, chain.transitions, chain.start, chain.end, chain.lengths, others...}, {},
      {}, dispatch::Cpu{});
}

}  // namespace

void chain_logsumexp(const Chain& chain, const View& out) { run<ops::ChainLogSumExp>(chain, out); }

void chain_logsumexp_backward(const ConstView& grad, const Chain& chain,
                              const ChainGradients& gradients) {
  run<ops::ChainLogSumExpBackward>(chain, grad, gradients.emissions, gradients.transitions,
                                   gradients.start, gradients.end);
}

void chain_marginals(const Chain& chain, const View& out, const std::optional<View>& marginals,
                     const std::optional<View>& counts) {
  run<ops::ChainMarginals>(chain, out, marginals, counts);
}

void chain_viterbi(const Chain& chain, const View& out, const View& path) {
  run<ops::ChainViterbi>(chain, out, path);
}

}  // namespace logaddexp
