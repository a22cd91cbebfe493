#!/usr/bin/env bash
# The linters, with Clang's analyser following calls to its full depth.
set -euo pipefail
exec bash "$(dirname "${BASH_SOURCE[0]}")/../../tools/lint.sh" deep
