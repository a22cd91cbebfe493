// Times the call on one pair or on a few values, beside what a program would write for itself.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <span>
#include <vector>

#include "logaddexp/logaddexp.h"

namespace {

constexpr size_t kCount = 1 << 16;

template <class T>
T by_hand(T x, T y) {
  if (x == -INFINITY) return y;
  if (y == -INFINITY) return x;
  return std::max(x, y) + std::log1p(std::exp(-std::abs(x - y)));
}

// In a chain each call waits for the one before, as in a running sum.
template <class T, class Function>
[[gnu::noinline]] double nanoseconds(const std::vector<T>& x, const std::vector<T>& y,
                                     bool is_chain, Function function) {
  std::vector<T> out(kCount);
  const auto start = std::chrono::steady_clock::now();
  if (is_chain) {
    T last = 0;
    for (size_t i = 0; i < kCount; ++i) out[i] = last = function(last - 1, y[i]);
  } else {
    for (size_t i = 0; i < kCount; ++i) out[i] = function(x[i], y[i]);
  }
  asm volatile("" ::"r"(out.data()) : "memory");
  const auto time = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::nano>(time).count() / kCount;
}

template <class T>
void print_row(const char* work, const std::vector<T>& x, const std::vector<T>& y, bool is_chain) {
  double ours = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int round = 0; round < 100; ++round) {
    ours = std::min(
        ours, nanoseconds(x, y, is_chain, [](T a, T b) { return logaddexp::logaddexp(a, b); }));
    theirs = std::min(theirs, nanoseconds(x, y, is_chain, [](T a, T b) { return by_hand(a, b); }));
  }
  std::printf("| %s | float%zu | %.2f | %.2f | %.2fx |\n", work, 8 * sizeof(T), ours, theirs,
              theirs / ours);
}

template <class T>
T sum_by_hand(std::span<const T> values) {
  const T largest = std::ranges::max(values);
  T sum = 0;
  for (const T value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

template <class T>
void print_sum(const std::vector<T>& values, size_t size) {
  const auto time = [&](const auto& sum) {
    const T* next = values.data();
    return nanoseconds(values, values, false, [&](T, T) {
      next = next + 2 * size > values.data() + kCount ? values.data() : next + size;
      return sum(std::span(next, size));
    });
  };
  double ours = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int round = 0; round < 20; ++round) {
    ours = std::min(ours, time([](std::span<const T> some) { return logaddexp::logsumexp(some); }));
    theirs = std::min(theirs, time([](std::span<const T> some) { return sum_by_hand(some); }));
  }
  std::printf("| logsumexp of %zu | float%zu | %.2f | %.2f | %.2fx |\n", size, 8 * sizeof(T), ours,
              theirs, theirs / ours);
}

template <class T>
void print_rows() {
  std::mt19937 random;
  const auto normal = [&] {
    std::vector<T> values(kCount);
    std::ranges::generate(values, [&] { return std::normal_distribution<T>()(random); });
    return values;
  };
  const std::vector<T> masked(kCount, -INFINITY);
  print_row("finite", normal(), normal(), false);
  print_row("finite, in a chain", normal(), normal(), true);
  print_row("x is -inf", masked, normal(), false);
  print_row("y is -inf", normal(), masked, false);
  for (const size_t size : {4, 16, 100}) print_sum(normal(), size);
}

}  // namespace

int main() {
  std::printf("| One call in C++ | Type | Ours | By hand | Speed-up |\n|---|---|---|---|---|\n");
  print_rows<float>();
  print_rows<double>();
}
