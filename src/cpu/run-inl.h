// The vector loops over a Run. Included once per vector target.

namespace logaddexp::cpu::HWY_NAMESPACE {

// Takes the first `packs` packs of `run` through a formula. Its results go to `first`, or the ends
// of its brackets to `first` and `second`. A repeated input is a pack of equal values here.
template <class Formula, class V, class T>
HWY_INLINE void evaluate_block(const Run<T>& run, size_t packs, T* first, T* second) {
  Formula formulas[kBlockPacks];
  const T* x = run.x;
  const T* y = run.y;
  for (size_t i = 0; i < packs; ++i, x += V::kLanes * run.x_step, y += V::kLanes * run.y_step) {
    prefetch_ahead<V>(x);
    prefetch_ahead<V>(y);
    formulas[i].start(load<V>(x), load<V>(y));
  }
  arithmetic::take_steps(formulas, packs);
  for (size_t i = 0; i < packs; ++i) {
    prefetch_ahead<V>(run.out + i * V::kLanes);
    auto result = formulas[i].finish();
    if constexpr (requires { result.second; }) {
      store(result.first, first + i * V::kLanes);
      store(result.second, second + i * V::kLanes);
    } else {
      store(result, first + i * V::kLanes);
    }
  }
}

// The second stage, and where that is not enough the third, for every waiting pair.
template <class T, Base kBase>
HWY_NOINLINE HWY_FLATTEN void settle_queue(Doubts<T>& doubts) {
  using V = Lanes<double>;
  constexpr size_t kBlock = kBlockPacks * V::kLanes;
  static_assert(Doubts<T>::kCapacity % V::kLanes == 0);
  std::fill_n(doubts.x + doubts.size, -doubts.size % V::kLanes, T{});
  std::fill_n(doubts.y + doubts.size, -doubts.size % V::kLanes, T{});
  for (size_t start = 0; start < doubts.size; start += kBlock) {
    const size_t size = std::min(kBlock, doubts.size - start);
    HWY_ALIGN T first[kBlock];
    HWY_ALIGN T last[kBlock];
    const Run<T> run{doubts.x + start, 1, doubts.y + start, 1, first, 0};
    evaluate_block<arithmetic::Refine<T, kBase, V>, V>(run, hwy::DivCeil(size, V::kLanes), first,
                                                       last);
    for (size_t i = 0; i < size; ++i) {
      *doubts.out[start + i] = math::decide(kBase, run.x[i], run.y[i], first[i], last[i]);
    }
  }
  doubts.size = 0;
}

template <class T, Base kBase>
void settle(Doubts<T>& doubts) {
  if constexpr (arithmetic::kCorrectlyRounded<T, Mode::accurate>) {
    if (doubts.size != 0) settle_queue<T, kBase>(doubts);
  }
}

// Queues the elements of `run` from `start` on, one vector of them, whose two roundings differ.
template <class T, Base kBase>
HWY_INLINE void queue_doubts(const Run<T>& run, int64_t start, uint64_t differing,
                             Doubts<T>& doubts) {
  if (doubts.size + hwy::PopCount(differing) > doubts.kCapacity) settle<T, kBase>(doubts);
  size_t size = doubts.size;
  for (; differing != 0; differing &= differing - 1, ++size) {
    const int64_t i = start + std::countr_zero(differing);
    doubts.x[size] = run.x[i * run.x_step];
    doubts.y[size] = run.y[i * run.y_step];
    doubts.out[size] = run.out + i;
  }
  doubts.size = size;
}

// Writes the block's results, and queues those whose two roundings differ. A doubtful pair is saved
// before its output is written, since that may be one of the inputs.
template <class T, Base kBase>
HWY_INLINE void write_screened(const Run<T>& block, const T* first, const T* second,
                               Doubts<T>& doubts) {
  using Bits = typename math::Format<T>::Bits;
  constexpr hn::ScalableTag<Bits> kTag;
  for (int64_t i = 0; i < block.size; i += hn::MaxLanes(kTag)) {
    const auto result = hn::Load(kTag, reinterpret_cast<const Bits*>(first + i));
    const auto same = hn::Eq(result, hn::Load(kTag, reinterpret_cast<const Bits*>(second + i)));
    if (HWY_UNLIKELY(!hn::AllTrue(kTag, same))) {
      uint64_t differing = 0;
      hn::StoreMaskBits(kTag, hn::Not(same), reinterpret_cast<uint8_t*>(&differing));
      queue_doubts<T, kBase>(block, i, differing, doubts);
    }
    hn::StoreU(result, kTag, reinterpret_cast<Bits*>(block.out + i));
  }
}

// A whole number of packs.
template <class T, Base kBase, Mode kMode>
HWY_NOINLINE HWY_FLATTEN void run_packs(const Run<T> run, Doubts<T>& doubts) {
  using V = Lanes<arithmetic::FirstLane<T, kMode>>;
  using Formula = arithmetic::FirstFormula<T, kBase, kMode, V>;
  constexpr int64_t kBlock = kBlockPacks * V::kLanes;
  for (int64_t i = 0; i < run.size; i += kBlock) {
    const Run<T> block{
        run.x + i * run.x_step,        run.x_step, run.y + i * run.y_step, run.y_step, run.out + i,
        std::min(kBlock, run.size - i)};
    const size_t packs = static_cast<size_t>(block.size) / V::kLanes;
    if constexpr (arithmetic::kCorrectlyRounded<T, kMode>) {
      HWY_ALIGN T first[kBlock];
      HWY_ALIGN T second[kBlock];
      evaluate_block<Formula, V>(block, packs, first, second);
      write_screened<T, kBase>(block, first, second, doubts);
    } else {
      evaluate_block<Formula, V>(block, packs, block.out, static_cast<T*>(nullptr));
    }
  }
}

// What does not fill a pack is computed in padded copies, so nothing beyond a tensor is touched.
template <class T, Base kBase, Mode kMode>
void run(const Run<T>& whole, Doubts<T>& doubts) {
  constexpr int64_t kStep = Lanes<arithmetic::FirstLane<T, kMode>>::kLanes;
  HWY_ALIGN T x[kStep];
  HWY_ALIGN T y[kStep];
  std::fill_n(x, kStep, whole.x[0]);
  std::fill_n(y, kStep, whole.y[0]);
  const int64_t rest = whole.size % kStep;
  const int64_t done = whole.size - rest;
  run_packs<T, kBase, kMode>({whole.x_step == 0 ? x : whole.x, whole.x_step,
                              whole.y_step == 0 ? y : whole.y, whole.y_step, whole.out, done},
                             doubts);
  if (rest == 0) return;

  HWY_ALIGN T out[kStep];
  if (whole.x_step != 0) std::copy_n(whole.x + done, rest, x);
  if (whole.y_step != 0) std::copy_n(whole.y + done, rest, y);
  if (doubts.size + kStep > doubts.kCapacity) settle<T, kBase>(doubts);
  const size_t first_doubt = doubts.size;
  run_packs<T, kBase, kMode>({x, 1, y, 1, out, kStep}, doubts);
  std::copy_n(out, rest, whole.out + done);
  // The new doubts point into the copy, in order.
  while (doubts.size > first_doubt && doubts.out[doubts.size - 1] >= out + rest) --doubts.size;
  for (size_t i = first_doubt; i < doubts.size; ++i) {
    doubts.out[i] = whole.out + done + (doubts.out[i] - out);
  }
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
