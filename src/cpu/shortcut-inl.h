// The loop that tries math/shortcut-inl.h before the first stage. Included once, for AVX-512.

namespace logaddexp::cpu::HWY_NAMESPACE {

// Four vectors in one pass are faster than two in several.
using ShortcutPack = Pack<float, 4>;

// Writes only the results that are certain, so the inputs of the others are still there if `out` is
// one of them. Returns a bit for each of the others.
HWY_INLINE uint64_t write_certain(const arithmetic::Bracket<ShortcutPack>& ends, float* out) {
  constexpr size_t kLanes = ShortcutPack::kVectorLanes;
  uint64_t certain = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < ShortcutPack::kLanes / kLanes; ++i) {
    const auto same = hn::Eq(ends.first.vectors[i], ends.second.vectors[i]);
    hn::BlendedStore(ends.first.vectors[i], same, ShortcutPack::Tag(), out + i * kLanes);
    certain |= uint64_t{same.raw} << i * kLanes;
  }
  return ~certain;
}

// A pack has about two doubts, and a branch on each would be mispredicted. So they are listed this
// many at a time, whether they exist or not.
constexpr size_t kListedAtOnce = 6;

HWY_INLINE void list_doubts(uint64_t bits, float* pack, float** list) {
  do {
#pragma GCC unroll 8
    for (size_t i = 0; i < kListedAtOnce; ++i, bits &= bits - 1) *list++ = pack + _tzcnt_u64(bits);
  } while (HWY_UNLIKELY(bits != 0));
}

// A queue that is no fuller than this has room for any pack's list.
constexpr size_t kFullQueue = Queue<float>::kCapacity - ShortcutPack::kLanes - kListedAtOnce;

// GCC keeps a pack's vectors interleaved only when asked to schedule them, which saves 15%.
#if HWY_COMPILER_GCC_ACTUAL
#define LOGADDEXP_SCHEDULED __attribute__((optimize("schedule-insns", "sched-pressure")))
#else
#define LOGADDEXP_SCHEDULED
#endif

// Stops early if the queue fills up. Returns how many elements it took.
template <Base kBase>
HWY_NOINLINE HWY_FLATTEN LOGADDEXP_SCHEDULED int64_t shortcut_block(const Run<float> block,
                                                                    Queue<float>& queue) {
  using V = ShortcutPack;
  const size_t first = queue.size;
  size_t size = first;
  int64_t done = 0;
  for (; done < block.size && size <= kFullQueue; done += V::kLanes) {
    const float* const x = block.x + done * block.x_step;
    const float* const y = block.y + done * block.y_step;
    float* const out = block.out + done;
    prefetch_ahead<V>(x);
    prefetch_ahead<V>(y);
    prefetch_ahead<V>(out);
    const uint64_t doubts = write_certain(
        arithmetic::evaluate<arithmetic::Shortcut<kBase, V>>(load<V>(x), load<V>(y)), out);
    list_doubts(doubts, out, queue.out + size);
    size += std::popcount(doubts);
  }
  for (size_t i = first; i < size; ++i) enqueue(queue, i, block, queue.out[i] - block.out);
  queue.size = size;
  // Where over a tenth are in doubt, the first stage alone is faster.
  if (static_cast<int64_t>(size - first) > done / 10 + 8) queue.blocks_to_skip = 31;
  return done;
}

#undef LOGADDEXP_SCHEDULED

template <Base kBase>
HWY_NOINLINE void settle_shortcut(Doubts<float>& doubts) {
  run_packs<float, kBase, Mode::accurate>(as_run(doubts.of_shortcut), doubts.of_first_stage);
  settle_queue<float, kBase>(doubts.of_first_stage);
  deliver(doubts.of_shortcut);
}

// The size is a multiple of ShortcutPack::kLanes.
template <Base kBase>
HWY_INLINE void run_shortcut(const Run<float> run, Doubts<float>& doubts) {
  constexpr int64_t kBlock = 2048;  // still in the L1 cache when its doubts are queued
  Queue<float>& queue = doubts.of_shortcut;
  for (int64_t start = 0; start < run.size;) {
    const Run<float> block = part_of(run, start, kBlock);
    if (queue.blocks_to_skip == 0) {
      if (queue.size > kFullQueue) settle_shortcut<kBase>(doubts);
      start += shortcut_block<kBase>(block, queue);
    } else {
      --queue.blocks_to_skip;
      run_packs<float, kBase, Mode::accurate>(block, doubts.of_first_stage);
      start += block.size;
    }
  }
}

}  // namespace logaddexp::cpu::HWY_NAMESPACE
