// A container's share of the CPUs.
#pragma once

#include <string>

namespace logaddexp::cpu {

// The tightest quota on a process's control groups, of either version, rounded up to whole CPUs.
// INT_MAX if there is none. `memberships` is a file like /proc/self/cgroup.
int cpu_quota(const std::string& memberships, const std::string& mount);

}  // namespace logaddexp::cpu
