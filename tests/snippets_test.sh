#!/usr/bin/env bash
# Runs the manual's C++ snippets in order, as the body of one program.
# usage: snippets_test.sh <source folder> <C++ compiler> <liblogaddexp.so>
set -euo pipefail
source_dir=$1 compiler=$2 library=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

{
  printf '#include <%s>\n' logaddexp/logaddexp.h array cassert vector
  echo 'int main() {'
  # What the snippet on chains takes for granted.
  echo 'constexpr int64_t batch = 2, steps = 3, states = 2;'
  echo 'const std::vector<float> emissions(batch * steps * states), transitions(states * states);'
  echo 'const std::vector<int64_t> lengths(batch, steps);'
  for page in api tokens chains; do
    echo '{'
    awk '/^```/ { is_code = /^```cpp/; next } is_code' "$source_dir/docs/$page.md"
    echo '}'
  done
  echo '}'
} >"$work/snippets.cpp"
grep -q assert\( "$work/snippets.cpp"
"$compiler" -std=c++20 -I "$source_dir/include" "$work/snippets.cpp" "$library" \
  -Wl,-rpath,"${library%/*}" -o "$work/snippets"
"$work/snippets"
