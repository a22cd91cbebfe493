// Shares the sequences among threads.
#include "cpu/chain/engine.h"

#include <algorithm>
#include <atomic>
#include <memory>
#include <vector>

#include "core/float_environment.h"
#include "cpu/chain/solver.h"

namespace logaddexp::cpu::chain {
namespace {

class Worker {
 public:
  Worker(const Chain& chain, Isa isa) : chain_(chain), mover_(isa), solver_(make_solver(chain, isa)) {}

  void solve(int64_t number, Totals& totals, std::vector<Totals::Term>* waiting) {
    const Sequence sequence(chain_, number, mover_, totals, waiting);
    sequence.clear();
    // A cotangent of 0 gives gradients of 0, whatever the scores are.
    if (sequence.cotangent == 0) return sequence.write_no_path();
    if (!solver_->solve(sequence)) solve_exactly(sequence);
  }

 private:
  const Chain& chain_;
  Mover mover_;
  std::unique_ptr<Solver> solver_;
};

int threads_for(const Chain& chain, const Context& context) {
  const auto states = static_cast<double>(chain.states);
  const double work = static_cast<double>(chain.steps_in_all) * (16 + states * (4 + states / 8));
  const int threads = context.threads_for(static_cast<int64_t>(std::min(work, 0x1p62)), kLeastShare);
  return static_cast<int>(std::clamp<int64_t>(chain.sequences, 1, threads));
}

// So many sequences that their waiting terms take about 16 MiB, but at least one for each thread.
int64_t sequences_at_once(const Chain& chain, int threads) {
  const int64_t matrices = chain.varies ? std::max<int64_t>(chain.steps - 1, 1) : 1;
  const int64_t fit = (int64_t{1} << 20) / chain.states / (chain.states + 2) / matrices;
  return std::min(std::max<int64_t>(fit / threads, 1) * threads, chain.sequences);
}

}  // namespace

void run(const Chain& chain, const Context& context) {
  const core::DefaultFloatEnvironment environment;
  const int threads = threads_for(chain, context);
  const auto totals = std::make_unique<Totals>(chain);
  const bool must_wait = threads > 1 && totals->has_any();
  const int64_t round = must_wait ? sequences_at_once(chain, threads) : chain.sequences;
  std::vector<std::vector<Totals::Term>> waiting(must_wait ? round : 0);
  std::vector<std::unique_ptr<Worker>> workers(threads);
  for (int64_t first = 0; first < chain.sequences; first += round) {
    const int64_t count = std::min(round, chain.sequences - first);
    std::atomic<int64_t> next = 0;
    share_out(context.pool, threads, threads, [&](int64_t thread, int64_t /*end*/) {
      const core::DefaultFloatEnvironment own_environment;
      for (int64_t i = next++; i < count; i = next++) {
        if (!workers[thread]) workers[thread] = std::make_unique<Worker>(chain, context.isa);
        workers[thread]->solve(first + i, *totals, must_wait ? &waiting[i] : nullptr);
      }
    });
    for (std::vector<Totals::Term>& terms : waiting) {
      for (const Totals::Term& term : terms) *term.total += term.value;
      terms.clear();
    }
  }
  totals->write();
}

}  // namespace logaddexp::cpu::chain
