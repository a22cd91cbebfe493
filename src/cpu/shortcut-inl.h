// The loop that tries math/shortcut-inl.h before the first stage. Included once, for AVX-512.

namespace logaddexp::cpu::HWY_NAMESPACE {

// Four vectors in one pass are faster than two in several.
using ShortcutPack = Pack<float, 4>;

// The i-th vector of a pack's elements, as floats or as the bits of a narrower T.
template <class T>
HWY_INLINE auto narrowed_vector(const ShortcutPack& pack, size_t i) {
  if constexpr (sizeof(T) == 2) {
    Pack<float, 2> two;
    two.vectors[0] = pack.vectors[2 * i];
    two.vectors[1] = pack.vectors[2 * i + 1];
    return narrow_bits<T>(two);
  } else {
    return pack.vectors[i];
  }
}

// Writes only the results that are certain, so the inputs of the others are still there if `out` is
// one of them. Returns a bit for each of the others.
template <class T>
HWY_INLINE uint64_t write_certain(const arithmetic::Bracket<ShortcutPack>& ends, T* out) {
  using Element = std::conditional_t<sizeof(T) == 2, uint16_t, float>;
  constexpr hn::ScalableTag<Element> kTag;
  constexpr size_t kLanes = hn::MaxLanes(kTag);
  uint64_t certain = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < ShortcutPack::kLanes / kLanes; ++i) {
    const auto results = narrowed_vector<T>(ends.first, i);
    const auto same = hn::Eq(results, narrowed_vector<T>(ends.second, i));
    hn::BlendedStore(results, same, kTag, reinterpret_cast<Element*>(out) + i * kLanes);
    certain |= uint64_t{same.raw} << i * kLanes;
  }
  return ~certain;
}

// A branch on each doubt would be mispredicted. So they are listed this many at a time, whether
// they exist or not, which is enough for nearly every pack of standard-normal pairs.
template <class T>
constexpr size_t kListedAtOnce = sizeof(T) == 2 ? 3 : 5;

template <class T>
HWY_INLINE void list_doubts(uint64_t bits, T* pack, T** list) {
  do {
#pragma GCC unroll 8
    for (size_t i = 0; i < kListedAtOnce<T>; ++i) {
      *list++ = pack + _tzcnt_u64(bits);
      bits &= bits - 1;
    }
  } while (HWY_UNLIKELY(bits != 0));
}

// A queue that is no fuller than this has room for any pack's list.
template <class T>
constexpr size_t kFullQueue = Queue<T>::kCapacity - ShortcutPack::kLanes - kListedAtOnce<T>;

// Where more than one pair in this many is in doubt, the first stage alone is faster.
template <class T>
constexpr int64_t kBreakEven = sizeof(T) == 2 ? 20 : 12;

// GCC keeps a pack's vectors interleaved only when asked to schedule them, which saves 15%.
#if HWY_COMPILER_GCC_ACTUAL
#define LOGADDEXP_SCHEDULED __attribute__((optimize("schedule-insns", "sched-pressure")))
#else
#define LOGADDEXP_SCHEDULED
#endif

// Stops early if the queue fills up. Returns how many elements it took.
template <class T, Base kBase>
HWY_NOINLINE HWY_FLATTEN LOGADDEXP_SCHEDULED int64_t shortcut_block(const Run<T> block,
                                                                    Queue<T>& queue) {
  using V = ShortcutPack;
  const size_t first = queue.size;
  size_t size = first;
  int64_t done = 0;
  for (; done < block.size && size <= kFullQueue<T>; done += V::kLanes) {
    const T* const x = block.x + done * block.x_step;
    const T* const y = block.y + done * block.y_step;
    T* const out = block.out + done;
    prefetch_ahead<V>(x);
    prefetch_ahead<V>(y);
    prefetch_ahead<V>(out);
    const uint64_t doubts =
        write_certain(arithmetic::shortcut<T, kBase>(load<V>(x), load<V>(y)), out);
    list_doubts(doubts, out, queue.out + size);
    size += std::popcount(doubts);
  }
  for (size_t i = first; i < size; ++i) enqueue(queue, i, block, queue.out[i] - block.out);
  queue.size = size;
  constexpr int64_t kChance = 8;  // so that a few doubts in a short block prove nothing
  if (static_cast<int64_t>(size - first) > done / kBreakEven<T> + kChance) {
    queue.blocks_to_skip = kBlocksBeforeRetry;
  }
  return done;
}

#undef LOGADDEXP_SCHEDULED

template <class T, Base kBase>
HWY_NOINLINE void settle_shortcut(Doubts<T>& doubts) {
  run_packs<T, kBase, Mode::accurate>(as_run(doubts.of_shortcut), doubts.of_first_stage);
  settle_queue<T, kBase>(doubts.of_first_stage);
  deliver(doubts.of_shortcut);
}

// The size is a multiple of ShortcutPack::kLanes.
template <class T, Base kBase>
HWY_INLINE void run_shortcut(const Run<T> run, Doubts<T>& doubts) {
  constexpr int64_t kBlock = 2048;  // still in the L1 cache when its doubts are queued
  Queue<T>& queue = doubts.of_shortcut;
  for (int64_t start = 0; start < run.size;) {
    const Run<T> block = part_of(run, start, kBlock);
    if (queue.blocks_to_skip == 0) {
      if (queue.size > kFullQueue<T>) settle_shortcut<T, kBase>(doubts);
      start += shortcut_block<T, kBase>(block, queue);
    } else {
      --queue.blocks_to_skip;
      run_packs<T, kBase, Mode::accurate>(block, doubts.of_first_stage);
      start += block.size;
    }
  }
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
