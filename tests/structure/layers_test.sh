#!/usr/bin/env bash
# Includes point only downward, and the code that serves every operation names none.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# What each folder may include besides its own files and logaddexp/types.h. Each is a path or the
# start of one.
below_back_ends='src/ops/pairwise-inl.h src/ops/all src/ops/rows/ src/math/ src/core/
                 src/ops/logsumexp/ src/ops/logcumsumexp/ src/ops/logmatmulexp/ src/ops/tokens/ src/ops/chain/'
front_end='src/dispatch/ src/math/ src/core/ include/logaddexp/'
acl='src/cann/ src/core/ src/emulation/for_each_offset.h include/logaddexp-acl/'
declare -A allowed=(
  [include/logaddexp]=''
  [include/logaddexp-acl]=''
  [src/core]=''
  [src/math]='src/core/'
  [src/ops]='src/math/ src/core/'
  [src/cpu]=$below_back_ends
  [src/cuda]="$below_back_ends src/ops/paired.h"
  [src/dispatch]="src/cpu/ src/cuda/ $below_back_ends"
  [src/api]=$front_end
  [python/native]=$front_end
  # CANN's headers are stood in for by the two emulation/*/include folders.
  [src/ascend]='src/core/ src/emulation/sim/include/'
  [src/cann]='src/core/ include/logaddexp-acl/'
  [src/emulation/for_each_offset.h]=''
  [src/emulation/acl]="$acl src/math/format.h"
  [src/emulation/sim]="$acl src/math/format.h src/emulation/acl/npu.h"
  [src/aclnn]='src/cann/ src/core/ src/emulation/acl/ include/logaddexp-acl/
               include/logaddexp/logaddexp.h'
)

status=0
complain() {
  echo "$*" >&2
  status=1
}

sources() { find "$@" -type f -regex '.*\.\(h\|cpp\|cu\|cuh\)'; }

# check_include <file> <its layer> <name>. A name that no folder has is a system header.
check_include() {
  local folder path prefix
  for folder in "${1%/*}" src include include/logaddexp-acl src/emulation/*/include; do
    path=$folder/$3
    [[ -f $path ]] || continue
    [[ $path != *..* ]] || path=$(realpath --relative-to=. "$path")
    for prefix in "$2/" include/logaddexp/types.h ${allowed[$2]}; do
      [[ $path != "$prefix"* ]] || return 0
    done
    complain "$1 may not include $path"
    return
  done
}

for file in $(sources include src python/native); do
  layer=$file
  while [[ $layer == */* && ! -v allowed[$layer] ]]; do layer=${layer%/*}; done
  if [[ ! -v allowed[$layer] ]]; then
    complain "$file is in no layer"
    continue
  fi
  while read -r name; do
    check_include "$file" "$layer" "$name"
  done < <(sed -nE 's/^\s*#\s*include\s*["<]([^">]+)[">].*/\1/p' "$file")
done

# The library has its first operation's name, so that counts only as a function or a Python name.
names=$(sed -nE 's/^  X\((\w+), (\w+)\).*/\1\n\2/p' src/ops/all.h | grep -vx logaddexp | paste -sd'|')
pattern="\b($names)(_backward)?\b|\blogaddexp(_backward| *\()|[^ ]\"logaddexp\"|ops::(sum|difference)\b"
if sources src/{core,math,cpu,cuda,dispatch} python/native | xargs grep -nE "$pattern" >&2; then
  complain "those lines name an operation"
fi
exit $status
