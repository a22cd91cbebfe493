// The solvers for chains. Highway includes this file again for each instruction set.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/chain/kernels.cpp"
#include "cpu/simd/highway.h"
// Only after that.
#include "cpu/chain/total-inl.h"
#include "cpu/chain/viterbi-inl.h"

HWY_BEFORE_NAMESPACE();
namespace logaddexp::cpu::chain::HWY_NAMESPACE {
namespace {

std::unique_ptr<Solver> new_solver(const Chain& chain) {
  if (chain.has(Chain::kPath)) return std::make_unique<ViterbiSolver>(chain);
  return std::make_unique<TotalSolver>(chain);
}

}  // namespace
}  // namespace logaddexp::cpu::chain::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace logaddexp::cpu::chain {

std::unique_ptr<Solver> make_solver(const Chain& chain, Isa isa) {
  static constexpr std::unique_ptr<Solver> (*kByIsa[])(const Chain&) = LOGADDEXP_BY_ISA(new_solver);
  return kByIsa[static_cast<size_t>(isa)](chain);
}

}  // namespace logaddexp::cpu::chain
#endif
