#include "cpu/runtime/cpu_quota.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <fstream>

namespace logaddexp::cpu {
namespace {

// No quota is "max" in version 2, which reads as 0, and -1 in version 1.
int64_t quota_in(const std::string& group) {
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(group + "/cpu.max") >> quota >> period;
  std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
  std::ifstream(group + "/cpu.cfs_period_us") >> period;
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT_MAX;
}

}  // namespace

int cpu_quota(const std::string& memberships, const std::string& mount) {
  int64_t least = INT_MAX;
  std::ifstream lines(memberships);
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // Every ancestor counts. In a container, the group itself may be mounted as the root.
    const std::string root = is_version_2 ? mount : mount + "/cpu";
    for (path += '/'; path.starts_with('/');) {
      path.resize(path.rfind('/'));
      least = std::min(least, quota_in(root + path));
    }
  }
  return static_cast<int>(least);
}

}  // namespace logaddexp::cpu
