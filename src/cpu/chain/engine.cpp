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
  Worker(const Chain& chain, Isa isa)
      : chain_(chain), mover_(isa), solver_(make_solver(chain, isa)) {}

  // `waiting` is null, or has a list for each of them.
  void solve(int64_t first, int64_t count, Totals& totals, std::vector<Totals::Term>* waiting) {
    group_.clear();
    for (int64_t i = 0; i < count; ++i) {
      const Sequence& sequence = group_.emplace_back(chain_, first + i, mover_, totals,
                                                     waiting != nullptr ? waiting + i : nullptr);
      sequence.clear();
      if (sequence.cotangent != 0) continue;
      sequence.write_no_path();  // its gradients are 0, whatever the scores are
      group_.pop_back();
    }
    if (!group_.empty()) solver_->solve(group_);
  }

 private:
  const Chain& chain_;
  Mover mover_;
  std::unique_ptr<Solver> solver_;
  std::vector<Sequence> group_;
};

int64_t group_size(const Chain& chain, int64_t sequences, int threads) {
  const Dims& strides = chain.tensors[Chain::kTransitions].strides.batch;
  if (std::ranges::any_of(strides, [](int64_t stride) { return stride != 0; })) return 1;
  return std::clamp<int64_t>(sequences / threads, 1, kLargestGroup);
}

int threads_for(const Chain& chain, const Context& context) {
  const auto states = static_cast<double>(chain.states);
  const double work = static_cast<double>(chain.steps_in_all) * (16 + states * (4 + states / 8));
  const int threads =
      context.threads_for(static_cast<int64_t>(std::min(work, 0x1p62)), kLeastShare);
  return static_cast<int>(std::clamp<int64_t>(chain.sequences, 1, threads));
}

// So many sequences, but at least one, that their waiting terms take that much memory at most.
int64_t fitting(const Chain& chain, const Totals& totals, int64_t mebibytes) {
  const int64_t matrices = !totals.has(Chain::kCounts) ? 0 : chain.varies ? chain.steps - 1 : 1;
  const int64_t terms = (mebibytes << 20) / int64_t{sizeof(Totals::Term)};
  return std::max<int64_t>(terms / chain.states / (matrices * chain.states + 2), 1);
}

}  // namespace

void run(const Chain& chain, const Context& context) {
  const core::DefaultFloatEnvironment environment;
  const auto totals = std::make_unique<Totals>(chain);
  const int64_t most = totals->has_any() ? fitting(chain, *totals, 256) : INT64_MAX;
  const int threads = static_cast<int>(std::min<int64_t>(threads_for(chain, context), most));
  const bool must_wait = threads > 1 && totals->has_any();
  const int64_t group =
      group_size(chain, must_wait ? std::min(most, chain.sequences) : chain.sequences, threads);
  int64_t round = chain.sequences;
  if (must_wait) {
    const int64_t least = threads * group;
    round = std::min(round, std::max<int64_t>(fitting(chain, *totals, 16) / least, 1) * least);
  }
  std::vector<std::vector<Totals::Term>> waiting(must_wait ? round : 0);
  std::vector<std::unique_ptr<Worker>> workers(threads);
  for (int64_t first = 0; first < chain.sequences; first += round) {
    const int64_t count = std::min(round, chain.sequences - first);
    std::atomic<int64_t> next = 0;
    share_out(context.pool, threads, threads, [&](int64_t thread, int64_t /*end*/) {
      const core::DefaultFloatEnvironment own_environment;
      for (int64_t i = next.fetch_add(group); i < count; i = next.fetch_add(group)) {
        if (!workers[thread]) workers[thread] = std::make_unique<Worker>(chain, context.isa);
        workers[thread]->solve(first + i, std::min(group, count - i), *totals,
                               must_wait ? &waiting[i] : nullptr);
      }
    });
    for (std::vector<Totals::Term>& terms : waiting) {
      for (const Totals::Term& term : terms) *term.total += term.value;
      terms.clear();
    }
  }
  Mover mover(context.isa);
  totals->write(mover);
}

}  // namespace logaddexp::cpu::chain
