// What cuobjdump says about this build's kernels.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "ptx/module.h"

namespace logaddexp::ptx {

// Why the kernels cannot run here, if so. An unknown instruction is a reason only with a version of
// PTX that the runner was not written for. Otherwise it fails the test that meets it.
const std::optional<std::string>& obstacle();

// One for each translation unit.
std::deque<Module>& modules();

// Throws Unknown.
void decode_all_kernels();

// The output of `cuobjdump -res-usage`, or nothing without that tool.
std::string resource_usage();

}  // namespace logaddexp::ptx
