#!/usr/bin/env bash
# Runs the C++ snippets of docs/api.md in order, as the body of one program.
# usage: snippets_test.sh <source folder> <C++ compiler> <liblogaddexp.so>
set -euo pipefail
source_dir=$1 compiler=$2 library=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

{
  printf '#include <%s>\n' logaddexp/logaddexp.h array cassert vector
  echo 'int main() {'
  awk '/^```/ { is_code = /^```cpp/; next } is_code' "$source_dir/docs/api.md"
  echo '}'
} >"$work/snippets.cpp"
grep -q assert\( "$work/snippets.cpp"
"$compiler" -std=c++20 -I "$source_dir/include" "$work/snippets.cpp" "$library" \
  -Wl,-rpath,"${library%/*}" -o "$work/snippets"
"$work/snippets"
