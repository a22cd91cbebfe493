// How many threads a call may use. The first of these that has a count decides: the program,
// LOGADDEXP_NUM_THREADS, and then the host, which is a framework or else host_thread_limit().
#pragma once

#include <cstdint>

namespace logaddexp::cpu {

// Elements that take about as long as waking a thread.
inline constexpr int64_t kLeastShare = 32 * 1024;

// The value of LOGADDEXP_NUM_THREADS as a count; 0 if it is null or empty.
int parse_thread_count(const char* text);

// The program's. 0 restores the default, and so withdraws a suggestion too.
void set_thread_limit(int count);

// For a manager of all the process's pools. It takes the place of OMP_NUM_THREADS.
void suggest_thread_limit(int count);

// The least of OMP_NUM_THREADS, the CPU quota and the size of the calling thread's affinity mask.
int host_thread_limit();

using HostLimit = int (*)();

int thread_limit(HostLimit host = host_thread_limit);

// The limit, lowered so that each thread gets at least `least_share` of the work.
int threads_for(int64_t work, int64_t least_share, HostLimit host);

}  // namespace logaddexp::cpu
