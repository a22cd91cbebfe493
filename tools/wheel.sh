#!/usr/bin/env bash
# Builds build/wheel/dist/*.whl: for manylinux_2_28, and Python 3.12 or later. It has the CUDA back
# end if nvcc is found. The compiler and an old C library come from conda-forge, through micromamba.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/setup.sh

command -v micromamba >/dev/null || fail "the wheel's toolchain needs micromamba on the PATH"
work=$PWD/build/wheel machine=$(uname -m)
tools=$work/tools platform=linux-${machine/x86_64/64}
[[ -d $tools ]] || micromamba create -qy -p "$tools" -c conda-forge \
  "gxx_$platform=13" "sysroot_$platform=2.28" libhwy=1.4.0 python=3.12 pip patchelf
export PATH=$tools/bin:$PATH
python -m pip install -q -r tools/requirements/wheel.txt

# Of all that is linked in.
gather_notices() {
  local packages highway toolkit notice
  packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  highway=$(python -c 'import json, sys; print(json.load(sys.stdin)["extracted_package_dir"])' \
    <"$tools"/conda-meta/libhwy-*.json)
  cp "$highway/info/licenses/LICENSE" "$1/highway.txt"
  cp "$packages"/nanobind-*/licenses/LICENSE "$1/nanobind.txt"
  sed '/\*\//q' "$packages/nanobind/ext/robin_map/include/tsl/robin_map.h" >"$1/robin-map.txt"
  cp "$packages"/numpy-*/licenses/LICENSE.txt "$1/numpy.txt"
  cp "$tools/share/licenses/gcc/RUNTIME.LIBRARY.EXCEPTION" "$1/gcc-runtime.txt"
  command -v nvcc >/dev/null || return 0
  toolkit=$(dirname "$(realpath "$(command -v nvcc)")")/..
  notice=$(find "$toolkit" -name EULA.txt -o -ipath '*cuda_runtime*/license.txt' | head -n 1)
  cp "${notice:?the licence of the CUDA runtime was not found}" "$1/cuda-runtime.txt"
}

rm -rf "$work"/{notices,plain,dist}
mkdir "$work/notices"
gather_notices "$work/notices"

export CXX=$tools/bin/$machine-conda-linux-gnu-g++
export CUDAHOSTCXX=$CXX LDFLAGS='-static-libstdc++ -static-libgcc'
python -m pip wheel -q . --no-deps --no-build-isolation --wheel-dir "$work/plain" \
  -Cbuild-dir="$work/objects" -Cwheel.py-api=cp312 -Ccmake.define.LOGADDEXP_NOTICES="$work/notices" \
  -Ccmake.define.hwy_DIR="$tools/lib/cmake/hwy"

# The compiler adds a search path that leads into its own prefix.
wheel unpack --dest "$work/plain" "$work"/plain/*.whl
patchelf --remove-rpath "$work"/plain/*/logaddexp/_native*.so
wheel pack --dest-dir "$work/plain" "$work"/plain/*/
auditwheel repair --plat "manylinux_2_28_$machine" --only-plat --wheel-dir "$work/dist" "$work"/plain/*.whl
abi3audit --strict "$work"/dist/*.whl
ls "$work"/dist/*.whl
