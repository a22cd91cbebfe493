#!/usr/bin/env bash
# Runs every linter on every source file, the tests included. The argument is the depth of Clang's
# path-sensitive analyser: shallow, the default, or deep, which takes twice as long.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/setup.sh

need_build_tools
need_test_tools
need_packages git clang-format clang-tidy shellcheck
need_python bench lint test torch
configure build -DLOGADDEXP_BUILD_TESTS=ON
configure_with_python

files() { git ls-files --cached --others --exclude-standard "$@"; }

say clang-format
files '*.h' '*.cpp' '*.cu' '*.cuh' | xargs clang-format --dry-run --Werror
say shellcheck
files '*.sh' .ci/run | xargs shellcheck --external-sources
say ruff
ruff check
ruff format --check
say mypy
compile build _native_stub
mypy
say clang-tidy
files '*.cpp' | xargs -P "$(nproc)" -n 1 clang-tidy -p build --quiet \
  --extra-arg={-Xclang,-analyzer-config,-Xclang,mode="${1:-shallow}"} 2> >(grep -v 'generated\.$' >&2)
