#!/usr/bin/env bash
# Installs a build, moves the prefix, and builds the examples against it outside the checkout,
# through find_package() and through pkg-config.
# usage: install_test.sh <source folder> <build folder> <C++ compiler>
set -euo pipefail
source_dir=$1 build_dir=$2 compiler=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --install "$build_dir" --prefix "$work/first" >/dev/null
mv first moved
cp -r "$source_dir/examples" examples
if [[ -e moved/include/acl || -e moved/include/aclnn ]]; then
  echo "the acl headers would shadow CANN's" >&2
  exit 1
fi

cmake -S examples -B by-cmake -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CXX_COMPILER="$compiler"
cmake --build by-cmake

PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name logaddexp.pc)")
export PKG_CONFIG_PATH
mkdir by-pkg-config
for pair in aclnn_example:logaddexp-acl cpp_example:logaddexp; do
  example=${pair%:*} package=${pair#*:}
  read -ra flags <<<"$(pkg-config --cflags --libs "$package")"
  "$compiler" -std=c++20 "examples/$example.cpp" -o "by-pkg-config/$example" "${flags[@]}" \
    -Wl,-rpath,"$(pkg-config --variable=libdir "$package")"
  "$build_dir/examples/$example" >expected.txt
  "by-cmake/$example" | diff expected.txt -
  "by-pkg-config/$example" | diff expected.txt -
done

# scalar.h is C.
cat >pair.c <<'C'
#include <logaddexp/scalar.h>
int main(void) { return lae_logaddexp2(3, 3) != 4 || lae_fast_logaddexp2f(3, 3) != 4; }
C
"$compiler" -x c -std=c89 -pedantic-errors pair.c -o pair "${flags[@]}" \
  -Wl,-rpath,"$(pkg-config --variable=libdir logaddexp)"
./pair
