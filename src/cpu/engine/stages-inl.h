// Takes a Run through an operation's stages. Each stage sees only what the one before left in
// doubt, and sees it in full vectors.
#if defined(LOGADDEXP_CPU_ENGINE_STAGES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef LOGADDEXP_CPU_ENGINE_STAGES_INL_H
#undef LOGADDEXP_CPU_ENGINE_STAGES_INL_H
#else
#define LOGADDEXP_CPU_ENGINE_STAGES_INL_H
#endif

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "cpu/engine/block-inl.h"
#include "cpu/engine/rounding-inl.h"
#include "ops/pairwise-inl.h"
#include "ops/rows/precise-inl.h"

LOGADDEXP_BEGIN_TARGET();
namespace logaddexp::cpu::LOGADDEXP_TARGET {

#if !LOGADDEXP_VECTORS

template <class Op, class T, Mode kMode>
void run(const Run<T>& run, Backlog<T>& /*backlog*/) {
  for (int64_t i = 0; i < run.size; ++i) {
    run.out[i] = ops::LOGADDEXP_TARGET::pair<Op, T, kMode>(*run.x.at(i), *run.y.at(i));
  }
}

template <class Op, class T, Mode>
void flush(Backlog<T>& /*backlog*/) {}

#else

// A stage has its Operation's Formula in lanes V and, but for a shortcut, a queue() of waiting
// pairs. If it brackets, it takes kBlock pairs at a time, lists hard cases kAtOnce at a time, and
// is not worth trying where it leaves over most_hard_cases(). The last one has void as its Next,
// and settles them one by one.
template <class Op, class T>
struct SecondStage {
  using Operation = Op;
  using V = Lanes<double>;
  using Formula =
      ops::LOGADDEXP_TARGET::Demotable<T, ops::LOGADDEXP_TARGET::SecondStage<Op, T, V> >;
  static constexpr bool kIsBracketed = true;
  using Next = void;
  static Queue<T>& queue(Backlog<T>& backlog) { return backlog.for_second_stage; }
  static T settle(T x, T y) { return ops::LOGADDEXP_TARGET::last_stages<Op>(x, y); }

  static constexpr int64_t kBlock = 512;
  static constexpr size_t kAtOnce = 0;
};

template <class Op, class T, Mode kMode>
struct FirstStage {
  using Operation = Op;
  using V = Lanes<ops::LOGADDEXP_TARGET::FirstLane<T, kMode> >;
  using Formula = ops::LOGADDEXP_TARGET::FirstFormula<Op, T, kMode, V>;
  static constexpr bool kIsBracketed = ops::LOGADDEXP_TARGET::kCorrectlyRounded<T, kMode>;
  using Next = std::conditional_t<kIsBracketed, SecondStage<Op, T>, void>;
  static Queue<T>& queue(Backlog<T>& backlog) { return backlog.for_first_stage; }

  static constexpr int64_t kBlock = 512;  // a shorter one pays too much for its call
  static constexpr size_t kAtOnce = 0;
  static constexpr int64_t most_hard_cases(int64_t size) { return size / 4; }
};

template <class Op, class T>
using ShortcutLane = typename ops::LOGADDEXP_TARGET::Formulas<Op>::template ShortcutLane<T>;

template <class Op, class T>
struct Shortcut {
  using Operation = Op;
  using Lane = ShortcutLane<Op, T>;
  using V = Pack<Lane, 64 / Pack<Lane, 1>::kLanes>;  // one pass over 64 beats several over fewer
  using Formula = ops::LOGADDEXP_TARGET::Demotable<
      T, typename ops::LOGADDEXP_TARGET::Formulas<Op>::template Shortcut<T, V> >;
  static constexpr bool kIsBracketed = true;
  using Next = FirstStage<Op, T, Mode::accurate>;

  static constexpr int64_t kBlock = 2048;  // still in the L1 cache when its hard cases are queued
  // Enough for nearly every pack of standard-normal pairs.
  static constexpr size_t kAtOnce = sizeof(Lane) == 8 ? 2 : sizeof(T) == 2 ? 3 : 5;
  static constexpr int64_t most_hard_cases(int64_t size) {
    return size / (sizeof(T) == 2 ? 20 : 12);
  }
};

// A stage that did not pay skips this many of its blocks, in case the data changes after them.
constexpr int kBlocksBeforeRetry = 31;

template <class T>
HWY_INLINE Run<T> part_of(const Run<T>& run, int64_t start, int64_t size) {
  return {run.x.from(start), run.y.from(start), run.out + start, size};
}

// Returns how many hard cases it has listed. These are not inlined, so that the formulas of two
// stages are never on the stack together.
template <class Stage, class T>
HWY_INLINE int64_t try_block(const Run<T>& block, uint16_t* hard_cases) {
  WriteCertain<T, Stage::kAtOnce> sink{block.out, hard_cases};
  evaluate_packs<typename Stage::Formula, typename Stage::V>(block.x, block.y, block.size, sink);
  return sink.end - hard_cases;
}

// GCC keeps a pack's vectors interleaved in one long pass only when asked to schedule them, which
// saves 15%. And it would list the hard cases with the vector units, which are the bottleneck.
template <class Stage, class T>
#if HWY_COMPILER_GCC_ACTUAL
__attribute__((optimize("schedule-insns", "sched-pressure", "no-tree-slp-vectorize")))
#endif
HWY_NOINLINE HWY_FLATTEN int64_t
try_in_one_pass(const Run<T>& block, uint16_t* hard_cases) {
  return try_block<Stage>(block, hard_cases);
}

template <class Stage, class T>
HWY_NOINLINE HWY_FLATTEN int64_t try_in_steps(const Run<T>& block, uint16_t* hard_cases) {
  return try_block<Stage>(block, hard_cases);
}

template <class Stage, class T>
void run_packs(const Run<T>& run, Backlog<T>& backlog);

// Computes the pairs that wait for this stage or a later one.
template <class Stage, class T>
HWY_NOINLINE void drain(Backlog<T>& backlog) {
  constexpr size_t kLanes = Stage::V::kLanes;
  static_assert(Queue<T>::kCapacity % kLanes == 0);
  Queue<T>& queue = Stage::queue(backlog);
  const size_t size = std::exchange(queue.size, 0);
  if (size != 0) {
    const size_t padding = -size % kLanes;
    std::fill_n(queue.x + size, padding, T{});
    std::fill_n(queue.y + size, padding, T{});
    run_packs<Stage, T>({{queue.x, 1}, {queue.y, 1}, queue.x, static_cast<int64_t>(size + padding)},
                        backlog);
  }
  // Some of the next queue's results may belong in this one.
  if constexpr (!std::is_void_v<typename Stage::Next>) {
    if (Stage::Next::queue(backlog).size != 0) drain<typename Stage::Next>(backlog);
  }
  for (size_t i = 0; i < size; ++i) *queue.out[i] = queue.x[i];
}

// The positions of all of a run's pairs.
struct Everywhere {
  size_t size() const { return static_cast<size_t>(count); }
  size_t operator[](size_t i) const { return i; }

  int64_t count;
};

// Queues the run's pairs at these positions.
template <class Stage, class T, class Positions>
HWY_INLINE void defer(const Run<T> run, const Positions& positions, Backlog<T>& backlog) {
  Queue<T>& queue = Stage::queue(backlog);
  for (size_t done = 0; done < positions.size();) {
    if (queue.size == queue.kCapacity) drain<Stage>(backlog);
    const size_t first = queue.size;
    const size_t count = std::min<size_t>(positions.size() - done, queue.kCapacity - first);
    for (size_t k = 0; k < count; ++k) {
      const int64_t i = positions[done + k];
      queue.x[first + k] = *run.x.at(i);
      queue.y[first + k] = *run.y.at(i);
      queue.out[first + k] = run.out + i;
    }
    queue.size = first + count;
    done += count;
  }
}

// A constant tensor can be one hard pair throughout.
template <class Stage, class T>
HWY_NOINLINE void settle_each(const Run<T>& run, std::span<const uint16_t> positions) {
  std::optional<decltype(std::pair(math::to_bits(T{}), math::to_bits(T{})))> last;
  T result{};
  for (const uint16_t i : positions) {
    const T x = *run.x.at(i);
    const T y = *run.y.at(i);
    const std::pair operands(math::to_bits(x), math::to_bits(y));
    if (std::exchange(last, operands) != operands) result = Stage::settle(x, y);
    run.out[i] = result;
  }
}

// The pairs of float64 that sum to 1 are a row of two for the precise stage. Returns what it
// leaves.
template <class Op>
HWY_NOINLINE HWY_FLATTEN std::span<const uint16_t> try_precisely(const Run<double>& run,
                                                                 std::span<uint16_t> positions) {
  using V = Lanes<double, 1>;
  using Precise = ops::row::LOGADDEXP_TARGET::Precise;
  constexpr ops::row::Setting kSetting =
      setting_of(ops::row::Stage::precise, Op::kBase, !Op::kIsSum, DType::float64, {2, 1, 0, 0});
  const auto repeats = [&](uint16_t i) {
    return *run.x.at(i) == *run.x.at(positions[0]) && *run.y.at(i) == *run.y.at(positions[0]);
  };
  if (positions.size() > 64 && std::ranges::all_of(positions, repeats))
    return positions;  // the last stage takes that pair once
  size_t left = 0;
  for (size_t first = 0; first < positions.size(); first += V::kLanes) {
    const size_t count = std::min(V::kLanes, positions.size() - first);
    double xs[V::kLanes] = {};
    double ys[V::kLanes] = {};
    for (size_t i = 0; i < count; ++i) {
      xs[i] = *run.x.at(positions[first + i]);
      ys[i] = *run.y.at(positions[first + i]);
    }
    V sign;
    const auto ends = Precise::bracket(
        Precise::add(Precise::term(load<V>(xs), V(0), V(0), kSetting.radix),
                     Op::kIsSum ? Precise::term(load<V>(ys), V(0), V(0), kSetting.radix)
                                : Precise::weighted_term(load<V>(ys), V(-1), V(0), kSetting.radix)),
        kSetting, sign);
    store(ends.first, xs);
    store(ends.second, ys);
    for (size_t i = 0; i < count; ++i) {
      const uint16_t position = positions[first + i];
      if (math::to_bits(xs[i]) == math::to_bits(ys[i])) {
        run.out[position] = xs[i];
      } else {
        positions[left++] = position;
      }
    }
  }
  return positions.first(left);
}

template <class Stage, class T>
HWY_INLINE std::span<uint16_t> find_hard_cases(const Run<T>& block, uint16_t* room) {
  if constexpr (Stage::Formula::kSteps == 0) {
    return {room, room + try_in_one_pass<Stage>(block, room)};
  } else {
    return {room, room + try_in_steps<Stage>(block, room)};
  }
}

// Writes the results of a block's first packs for as long as they need no arithmetic, and returns
// the rest. Masks come in stretches, and other data pays for one pack.
template <class Stage, class T>
HWY_INLINE Run<T> pass_dominated(const Run<T>& block) {
  using V = Lanes<math::Widened<T> >;
  using Pair = ops::LOGADDEXP_TARGET::Dominated<typename Stage::Operation, T, V>;
  int64_t size = 0;
  for (; size + kLanesOf<V> <= block.size; size += kLanesOf<V>) {
    const Pair pair(load<V>(block.x.at(size)), load<V>(block.y.at(size)));
    if (!all_equal(pair.result, pair.reach)) break;
  }
  size -= size % kLanesOf<typename Stage::V>;
  for (int64_t i = 0; i < size; i += kLanesOf<V>) {
    store(Pair(load<V>(block.x.at(i)), load<V>(block.y.at(i))).result, block.out + i);
  }
  return part_of(block, size, block.size - size);
}

template <class Stage, class T>
HWY_INLINE void run_block(Run<T> block, Backlog<T>& backlog) {
  using Next = typename Stage::Next;
  uint16_t room[Stage::kBlock + Stage::kAtOnce];
  if constexpr (std::is_void_v<Next> && sizeof(T) == 8) {
    settle_each<Stage>(block, try_precisely<typename Stage::Operation>(
                                  block, find_hard_cases<Stage>(block, room)));
  } else if constexpr (std::is_void_v<Next>) {
    settle_each<Stage>(block, find_hard_cases<Stage>(block, room));
  } else {
    static_assert(Stage::V::kLanes % Next::V::kLanes == 0);
    if constexpr (Stage::Operation::kIsSum) block = pass_dominated<Stage>(block);
    int& blocks_to_skip = Next::queue(backlog).blocks_to_skip;
    if (blocks_to_skip != 0) {
      --blocks_to_skip;
      return run_packs<Next>(block, backlog);
    }
    const std::span<const uint16_t> hard_cases = find_hard_cases<Stage>(block, room);
    defer<Next>(block, hard_cases, backlog);
    // The addend is so that a few in a short block prove nothing.
    if (std::ssize(hard_cases) > Stage::most_hard_cases(block.size) + 8) {
      blocks_to_skip = kBlocksBeforeRetry;
    }
  }
}

template <class Stage, class T>
HWY_NOINLINE HWY_FLATTEN void store_packs(const Run<T>& run) {
  Store<T> sink{run.out};
  evaluate_packs<typename Stage::Formula, typename Stage::V>(run.x, run.y, run.size, sink);
}

// The size is a multiple of the stage's lanes.
template <class Stage, class T>
void run_packs(const Run<T>& run, Backlog<T>& backlog) {
  if constexpr (Stage::kIsBracketed) {
    for (int64_t start = 0; start < run.size; start += Stage::kBlock) {
      run_block<Stage>(part_of(run, start, std::min(Stage::kBlock, run.size - start)), backlog);
    }
  } else {
    store_packs<Stage>(run);
  }
}

// Runs as many whole packs as there are, and returns the rest.
template <class Stage, class T>
HWY_INLINE Run<T> take_packs(const Run<T>& run, Backlog<T>& backlog) {
  const int64_t whole = run.size - run.size % kLanesOf<typename Stage::V>;
  if (whole != 0) run_packs<Stage>(part_of(run, 0, whole), backlog);
  return part_of(run, whole, run.size - whole);
}

// Less than a pack is queued, so nothing beyond a tensor is touched.
template <class Op, class T, Mode kMode>
void run(const Run<T>& whole, Backlog<T>& backlog) {
  using First = FirstStage<Op, T, kMode>;
  Repeats<T> repeats[2];
  Run<T> rest{repeats[0].loadable(whole.x), repeats[1].loadable(whole.y), whole.out, whole.size};
  if constexpr (LOGADDEXP_REGISTER_TABLES && First::kIsBracketed &&
                !std::is_void_v<ShortcutLane<Op, T> >) {
    rest = take_packs<Shortcut<Op, T> >(rest, backlog);
  }
  rest = take_packs<First>(rest, backlog);
  defer<First>(rest, Everywhere{rest.size}, backlog);
}

template <class Op, class T, Mode kMode>
void flush(Backlog<T>& backlog) {
  drain<FirstStage<Op, T, kMode> >(backlog);
}

#endif  // LOGADDEXP_VECTORS

}  // namespace logaddexp::cpu::LOGADDEXP_TARGET
LOGADDEXP_END_TARGET();

#endif
