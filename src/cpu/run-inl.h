// The vector loops over a Run. Included once per vector target.

namespace logaddexp::cpu::HWY_NAMESPACE {

// The elements in a pack of the first formula.
template <class T, Mode kMode>
constexpr int64_t kPackSize = Lanes<arithmetic::FirstLane<T, kMode>>::kLanes;

template <class T>
HWY_INLINE Run<T> part_of(const Run<T>& run, int64_t start, int64_t most) {
  return {run.x + start * run.x_step,
          run.x_step,
          run.y + start * run.y_step,
          run.y_step,
          run.out + start,
          std::min(most, run.size - start)};
}

// Writes the pack of results at out[start]. Where the ends narrow to different values, the result
// is in_doubt(i, first, second), which is called while the inputs are still intact.
template <class V, class T, class InDoubt>
HWY_INLINE void write_brackets(const arithmetic::Bracket<V>& ends, T* out, size_t start,
                               const InDoubt& in_doubt) {
  using Bits = typename math::Format<T>::Bits;
  const NarrowTag<T, V> tag;
  auto results = narrow_bits<T>(ends.first);
  const auto others = narrow_bits<T>(ends.second);
  const auto same = hn::Eq(results, others);
  if (HWY_UNLIKELY(!hn::AllTrue(tag, same))) {
    HWY_ALIGN T first[V::kLanes];
    HWY_ALIGN T second[V::kLanes];
    hn::Store(results, tag, reinterpret_cast<Bits*>(first));
    hn::Store(others, tag, reinterpret_cast<Bits*>(second));
    uint64_t differing = 0;
    hn::StoreMaskBits(tag, hn::Not(same), reinterpret_cast<uint8_t*>(&differing));
    for (; differing != 0; differing &= differing - 1) {
      const int k = std::countr_zero(differing);
      first[k] = in_doubt(static_cast<int64_t>(start) + k, first[k], second[k]);
    }
    results = hn::Load(tag, reinterpret_cast<const Bits*>(first));
  }
  hn::StoreU(results, tag, reinterpret_cast<Bits*>(out + start));
}

// Takes a block of whole packs through a formula. A repeated input is a pack of equal values here.
template <class Formula, class V, class T, class InDoubt = std::nullptr_t>
HWY_INLINE void evaluate_block(const Run<T>& block, const InDoubt& in_doubt = nullptr) {
  const size_t packs = static_cast<size_t>(block.size) / V::kLanes;
  Formula formulas[kBlockPacks];
  const T* x = block.x;
  const T* y = block.y;
  for (size_t i = 0; i < packs; ++i, x += V::kLanes * block.x_step, y += V::kLanes * block.y_step) {
    prefetch_ahead<V>(x);
    prefetch_ahead<V>(y);
    formulas[i].start(load<V>(x), load<V>(y));
  }
  arithmetic::take_steps(formulas, packs);
  for (size_t i = 0; i < packs; ++i) {
    prefetch_ahead<V>(block.out + i * V::kLanes);
    if constexpr (std::is_null_pointer_v<InDoubt>) {
      store(formulas[i].finish(), block.out + i * V::kLanes);
    } else {
      write_brackets(formulas[i].finish(), block.out, i * V::kLanes, in_doubt);
    }
  }
}

// The second stage, and where that is not enough the third. The size is a multiple of kPackSize.
template <class T, Base kBase>
HWY_NOINLINE HWY_FLATTEN void run_later_stages(const Run<T> run) {
  using V = Lanes<double>;
  constexpr int64_t kBlock = kBlockPacks * V::kLanes;
  for (int64_t start = 0; start < run.size; start += kBlock) {
    const Run<T> block = part_of(run, start, kBlock);
    evaluate_block<arithmetic::SecondStage<T, kBase, V>, V>(block, [&](int64_t i, T first, T last) {
      return math::bisect(kBase, block.x[i * block.x_step], block.y[i * block.y_step], first, last);
    });
  }
}

template <class T, Base kBase>
HWY_NOINLINE void settle_queue(Doubts<T>& doubts) {
  constexpr size_t kPack = kPackSize<T, Mode::accurate>;
  static_assert(Doubts<T>::kCapacity % kPack == 0);
  const size_t padding = -doubts.size % kPack;
  std::fill_n(doubts.x + doubts.size, padding, T{});
  std::fill_n(doubts.y + doubts.size, padding, T{});
  run_later_stages<T, kBase>(
      {doubts.x, 1, doubts.y, 1, doubts.x, static_cast<int64_t>(doubts.size + padding)});
  for (size_t i = 0; i < doubts.size; ++i) *doubts.out[i] = doubts.x[i];
  doubts.size = 0;
}

template <class T, Base kBase>
void settle(Doubts<T>& doubts) {
  if constexpr (arithmetic::kCorrectlyRounded<T, Mode::accurate>) {
    if (doubts.size != 0) settle_queue<T, kBase>(doubts);
  }
}

// The first stage, which queues the pairs that it leaves in doubt.
template <class T, Base kBase>
HWY_INLINE void screen_block(const Run<T>& block, Doubts<T>& doubts) {
  using V = Lanes<arithmetic::FirstLane<T, Mode::accurate>>;
  constexpr size_t kBlock = kBlockPacks * V::kLanes;
  static_assert(kBlock < Doubts<T>::kCapacity);
  if (doubts.size + block.size > doubts.kCapacity) settle_queue<T, kBase>(doubts);
  size_t size = doubts.size;
  evaluate_block<arithmetic::FirstStage<T, kBase, V>, V>(block, [&](int64_t i, T first, T) {
    doubts.x[size] = block.x[i * block.x_step];
    doubts.y[size] = block.y[i * block.y_step];
    doubts.out[size++] = block.out + i;
    return first;
  });
  // Where this many are in doubt, screening and queueing cost more than they save. Every 32nd block
  // tries again, in case the data has changed.
  if (size - doubts.size > kBlock / 2) doubts.blocks_unscreened = 31;
  doubts.size = size;
}

// The size is a multiple of kPackSize.
template <class T, Base kBase, Mode kMode>
HWY_NOINLINE HWY_FLATTEN void run_packs(const Run<T> run, Doubts<T>& doubts) {
  using V = Lanes<arithmetic::FirstLane<T, kMode>>;
  constexpr int64_t kBlock = kBlockPacks * V::kLanes;
  for (int64_t start = 0; start < run.size; start += kBlock) {
    const Run<T> block = part_of(run, start, kBlock);
    if constexpr (!arithmetic::kCorrectlyRounded<T, kMode>) {
      evaluate_block<arithmetic::FirstFormula<T, kBase, kMode, V>, V>(block);
    } else if (doubts.blocks_unscreened == 0) {
      screen_block<T, kBase>(block, doubts);
    } else {
      --doubts.blocks_unscreened;
      run_later_stages<T, kBase>(block);
    }
  }
}

// What does not fill a pack is computed in padded copies, so nothing beyond a tensor is touched.
template <class T, Base kBase, Mode kMode>
void run(const Run<T>& whole, Doubts<T>& doubts) {
  constexpr int64_t kPack = kPackSize<T, kMode>;
  HWY_ALIGN T x[kPack];
  HWY_ALIGN T y[kPack];
  std::fill_n(x, kPack, whole.x[0]);
  std::fill_n(y, kPack, whole.y[0]);
  const int64_t rest = whole.size % kPack;
  const int64_t done = whole.size - rest;
  run_packs<T, kBase, kMode>({whole.x_step == 0 ? x : whole.x, whole.x_step,
                              whole.y_step == 0 ? y : whole.y, whole.y_step, whole.out, done},
                             doubts);
  if (rest == 0) return;

  HWY_ALIGN T out[kPack];
  if (whole.x_step != 0) std::copy_n(whole.x + done, rest, x);
  if (whole.y_step != 0) std::copy_n(whole.y + done, rest, y);
  if (doubts.size + kPack > doubts.kCapacity) settle<T, kBase>(doubts);
  const size_t first_doubt = doubts.size;
  run_packs<T, kBase, kMode>({x, 1, y, 1, out, kPack}, doubts);
  std::copy_n(out, rest, whole.out + done);
  // The new doubts point into the copy, in order.
  while (doubts.size > first_doubt && doubts.out[doubts.size - 1] >= out + rest) --doubts.size;
  for (size_t i = first_doubt; i < doubts.size; ++i) {
    doubts.out[i] = whole.out + done + (doubts.out[i] - out);
  }
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
