// How many threads a call may use.
#pragma once

#include <cstdint>

namespace logaddexp::cpu {

// Elements that take about as long as waking a thread.
inline constexpr int64_t kLeastShare = 32 * 1024;

// The value of LOGADDEXP_NUM_THREADS as a count; 0 if it is null or empty.
int parse_thread_count(const char* text);

// 0 restores the default.
void set_thread_limit(int count);

// What was set, else LOGADDEXP_NUM_THREADS, else the size of the calling thread's affinity mask.
int thread_limit();

// The limit, lowered so that each thread gets at least `least_share` of the work.
int threads_for(int64_t work, int64_t least_share);

}  // namespace logaddexp::cpu
