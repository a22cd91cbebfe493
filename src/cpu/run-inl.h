// A Run of any size, in vectors. Included once per vector target.

namespace logaddexp::cpu::HWY_NAMESPACE {

template <class T, Base kBase>
void settle(Doubts<T>& doubts) {
  if constexpr (arithmetic::kCorrectlyRounded<T, Mode::accurate>) {
#if LOGADDEXP_SHORTCUT
    if (doubts.of_shortcut.size != 0) settle_shortcut<T, kBase>(doubts);
#endif
    if (doubts.of_first_stage.size != 0) settle_queue<T, kBase>(doubts.of_first_stage);
  }
}

// Less than a pack is computed in padded copies, so nothing beyond a tensor is touched.
template <class T, Base kBase, Mode kMode>
HWY_INLINE void run_padded(const Run<T>& rest, Queue<T>& queue) {
  constexpr int64_t kPack = kPackSize<T, kMode>;
  HWY_ALIGN T x[kPack];
  HWY_ALIGN T y[kPack];
  HWY_ALIGN T out[kPack];
  std::fill_n(x, kPack, rest.x[0]);
  std::fill_n(y, kPack, rest.y[0]);
  std::copy_n(rest.x, rest.size, x);
  std::copy_n(rest.y, rest.size, y);
  if constexpr (arithmetic::kCorrectlyRounded<T, kMode>) {
    if (queue.size + kPack > queue.kCapacity) settle_queue<T, kBase>(queue);
  }
  const size_t first_doubt = queue.size;
  run_packs<T, kBase, kMode>({x, 1, y, 1, out, kPack}, queue);
  std::copy_n(out, rest.size, rest.out);
  // The new doubts point into the copy, in order.
  while (queue.size > first_doubt && queue.out[queue.size - 1] >= out + rest.size) --queue.size;
  for (size_t i = first_doubt; i < queue.size; ++i) queue.out[i] = rest.out + (queue.out[i] - out);
}

// Removes as many whole packs as there are from the front of `run`, and returns them.
template <class T>
HWY_INLINE Run<T> take_packs(Run<T>& run, int64_t pack) {
  const Run<T> packs = part_of(run, 0, run.size - run.size % pack);
  run = part_of(run, packs.size, pack);
  return packs;
}

template <class T, Base kBase, Mode kMode>
void run(const Run<T>& whole, Doubts<T>& doubts) {
  HWY_ALIGN T repeated[2][Pack<math::Widened<T>, 4>::kLanes];  // as wide as any pack
  Run<T> rest = whole;
  if (rest.x_step == 0) rest.x = filled(repeated[0], *rest.x);
  if (rest.y_step == 0) rest.y = filled(repeated[1], *rest.y);
#if LOGADDEXP_SHORTCUT
  if constexpr (arithmetic::kCorrectlyRounded<T, kMode>) {
    run_shortcut<T, kBase>(take_packs(rest, ShortcutPack::kLanes), doubts);
  }
#endif
  run_packs<T, kBase, kMode>(take_packs(rest, kPackSize<T, kMode>), doubts.of_first_stage);
  if (rest.size != 0) run_padded<T, kBase, kMode>(rest, doubts.of_first_stage);
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
