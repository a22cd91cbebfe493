// The loops that take whole packs through the formulas and stages. Included once per vector target.

namespace logaddexp::cpu::HWY_NAMESPACE {

// The elements in a pack of the first formula.
template <class T, Mode kMode>
constexpr int64_t kPackSize = Lanes<arithmetic::FirstLane<T, kMode>>::kLanes;

// A stage that did not pay skips this many of its blocks, in case the data changes after them.
constexpr int kBlocksBeforeRetry = 31;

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

// Puts a block's i-th pair at the given place.
template <class T>
HWY_INLINE void enqueue(Queue<T>& queue, size_t place, const Run<T>& block, int64_t i) {
  queue.x[place] = block.x[i * block.x_step];
  queue.y[place] = block.y[i * block.y_step];
  queue.out[place] = block.out + i;
}

// The queued pairs in whole packs, with their results in place of x.
template <class T>
HWY_INLINE Run<T> as_run(Queue<T>& queue) {
  constexpr size_t kPack = kPackSize<T, Mode::accurate>;
  static_assert(Queue<T>::kCapacity % kPack == 0);
  const size_t padding = -queue.size % kPack;
  std::fill_n(queue.x + queue.size, padding, T{});
  std::fill_n(queue.y + queue.size, padding, T{});
  return {queue.x, 1, queue.y, 1, queue.x, static_cast<int64_t>(queue.size + padding)};
}

template <class T>
HWY_INLINE void deliver(Queue<T>& queue) {
  const size_t size = std::exchange(queue.size, 0);
  for (size_t i = 0; i < size; ++i) *queue.out[i] = queue.x[i];
}

template <class T, Base kBase>
HWY_NOINLINE void settle_queue(Queue<T>& queue) {
  run_later_stages<T, kBase>(as_run(queue));
  deliver(queue);
}

// The first stage, which queues the pairs that it leaves in doubt. It returns how many elements it
// took before the second stage was needed, so their blocks are never on the stack together.
template <class T, Base kBase>
HWY_NOINLINE HWY_FLATTEN int64_t screen(const Run<T> run, Queue<T>& queue) {
  using V = Lanes<arithmetic::FirstLane<T, Mode::accurate>>;
  constexpr int64_t kBlock = kBlockPacks * V::kLanes;
  static_assert(kBlock < Queue<T>::kCapacity);
  for (int64_t start = 0; start < run.size; start += kBlock) {
    const Run<T> block = part_of(run, start, kBlock);
    const bool is_full = queue.size + block.size > queue.kCapacity;
    if (HWY_UNLIKELY(is_full || queue.blocks_to_skip != 0)) return start;
    size_t size = queue.size;
    evaluate_block<arithmetic::FirstStage<T, kBase, V>, V>(block, [&](int64_t i, T first, T) {
      enqueue(queue, size++, block, i);
      return first;
    });
    // Where this many are in doubt, screening and queueing cost more than they save.
    if (size - queue.size > kBlock / 2) queue.blocks_to_skip = kBlocksBeforeRetry;
    queue.size = size;
  }
  return run.size;
}

// The size is a multiple of kPackSize.
template <class T, Base kBase, Mode kMode>
HWY_NOINLINE HWY_FLATTEN void run_packs(const Run<T> run, Queue<T>& queue) {
  using V = Lanes<arithmetic::FirstLane<T, kMode>>;
  constexpr int64_t kBlock = kBlockPacks * V::kLanes;
  for (int64_t start = 0; start < run.size;) {
    const Run<T> block = part_of(run, start, kBlock);
    if constexpr (!arithmetic::kCorrectlyRounded<T, kMode>) {
      evaluate_block<arithmetic::FirstFormula<T, kBase, kMode, V>, V>(block);
      start += kBlock;
    } else if (queue.blocks_to_skip == 0) {
      if (queue.size + block.size > queue.kCapacity) settle_queue<T, kBase>(queue);
      start += screen<T, kBase>(part_of(run, start, run.size), queue);
    } else {
      --queue.blocks_to_skip;
      run_later_stages<T, kBase>(block);
      start += kBlock;
    }
  }
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
