#!/usr/bin/env bash
# Each -inl.h file compiles by itself.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh

need_build_tools
find src -name '*-inl.h' -print0 | xargs -0 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" -I{} \
  "${CXX:-c++}" -std=c++20 -fsyntax-only -Isrc -Iinclude -x c++ --include={} /dev/null
