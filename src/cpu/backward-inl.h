// The loop over a BackwardRun. Included once per target.

namespace logaddexp::cpu::HWY_NAMESPACE {

template <class T, class V>
HWY_INLINE void write_gradients(const BackwardRun<T>& run, int64_t i, V grad,
                                arithmetic::Partials<V> weights) {
  using arithmetic::ready_to_narrow;
  using arithmetic::weighted;
  if (run.grad_x != nullptr) store(ready_to_narrow<T>(weighted(grad, weights.x)), run.grad_x + i);
  if (run.grad_y != nullptr) store(ready_to_narrow<T>(weighted(grad, weights.y)), run.grad_y + i);
  if (run.terms_y != nullptr) store(weighted(grad, weights.y), run.terms_y + i);
}

// From element `start` on, as many whole V as fit. Returns where it stopped.
template <class V, Base kBase, class T>
HWY_INLINE int64_t backward_packs(const BackwardRun<T>& run, int64_t start) {
  constexpr int64_t kPack = kLanesOf<V>;
  while (run.size - start >= kPack) {
    const auto packs = std::min(kBlockPacks, static_cast<size_t>((run.size - start) / kPack));
    arithmetic::Weights<kBase, V> formulas[kBlockPacks];
    int64_t at = start;
    for (size_t i = 0; i < packs; ++i, at += kPack) {
      prefetch_ahead<V>(run.x + at * run.x_step);
      prefetch_ahead<V>(run.y + at * run.y_step);
      formulas[i].start(load<V>(run.x + at * run.x_step), load<V>(run.y + at * run.y_step));
    }
    arithmetic::take_steps(formulas, packs);
    for (size_t i = 0; i < packs; ++i, start += kPack) {
      const T* const grad = run.grad + start * run.grad_step;
      prefetch_ahead<V>(grad);
      if (run.grad_x != nullptr) prefetch_ahead<V>(run.grad_x + start);
      if (run.grad_y != nullptr) prefetch_ahead<V>(run.grad_y + start);
      write_gradients(run, start, load<V>(grad), formulas[i].finish());
    }
  }
  return start;
}

template <class T, Base kBase>
HWY_FLATTEN void backward(BackwardRun<T> run) {
  using Real = math::Widened<T>;
  using V = Lanes<Real>;
  T repeated[3][kLanesOf<V>];
  if (run.x_step == 0) run.x = filled(repeated[0], *run.x);
  if (run.y_step == 0) run.y = filled(repeated[1], *run.y);
  if (run.grad_step == 0) run.grad = filled(repeated[2], *run.grad);
  backward_packs<Real, kBase>(run, backward_packs<V, kBase>(run, 0));
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
