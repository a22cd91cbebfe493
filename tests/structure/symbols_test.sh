#!/usr/bin/env bash
# A library still exports every symbol that has been released.
# usage: symbols_test.sh <library> <list>
#
# A list is what `nm -D --defined-only` prints for the release, less the standard library's
# instantiations. Add to it at each release, and never remove a line.
set -euo pipefail
library=$1 list=$2

exported=$(nm -D --defined-only "$library" | awk '{ print $NF }' | sort)
released=$(sort "$list")
missing=$(comm -13 <(echo "$exported") <(echo "$released"))
if [[ -n $missing ]]; then
  echo "$library no longer exports:" >&2
  c++filt <<<"$missing" >&2
  exit 1
fi
