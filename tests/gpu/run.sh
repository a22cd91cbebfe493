#!/usr/bin/env bash
# usage: tests/gpu/run.sh [--out FOLDER] [stage...]
#
# Everything that needs a GPU, with no network and within ten minutes. Each stage can be named alone,
# and writes <stage>.log and a line of summary.txt to the folder, by default build/gpu/results.
# Needs nvcc, CMake, Highway, and a python3 with PyTorch, NumPy, nanobind, pytest and mpmath.
# The stage `jax` is left out unless that has JAX too.
#
# `run.sh --fetch`, on a Debian machine with a network, puts Highway into build/carried.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/setup.sh
carried=$PWD/build/carried work=$PWD/build/gpu

# The limits add up to 580 seconds.
stages=(build api tests calls pairs benchmark jax memcheck racecheck)
declare -A seconds=(
  [build]=150 [api]=20 [tests]=100 [calls]=20 [pairs]=70 [benchmark]=100 [jax]=40
  [memcheck]=40 [racecheck]=40
)

build() {
  if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
  configure "$work" -DLOGADDEXP_BUILD_PYTHON=ON -DPython_EXECUTABLE="$(command -v python3)" \
    -DCMAKE_PREFIX_PATH="$carried/usr" -DCMAKE_REQUIRE_FIND_PACKAGE_hwy=ON \
    -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-$(nvidia-smi -i 0 --query-gpu=compute_cap --format=csv,noheader | tr -d .)-real}" ||
    fail "CMake failed. If Highway is missing, run this script with --fetch elsewhere, and bring build/carried"
  grep -qF cuda/device.cu "$work/compile_commands.json" || fail "CMake left the CUDA back end out"
  compile "$work" _native logaddexp
  nvcc -std=c++20 -Iinclude tests/gpu/api.cu -o "$work/api" -L"$work" -llogaddexp -Xlinker -rpath="$work"
}

# Without PyTorch's cache each tensor is an allocation of its own, so a stray access shows.
sanitize() {
  PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --tool "$1" --error-exitcode 1 \
    --kernel-name kns=logaddexp python3 -m pytest -v tests/gpu/test_cuda.py \
    -k 'layouts or table or (sums_and_scans and shape0) or products or (tokens and shape0)'
}

run_stage() {
  case $1 in
    build) build ;;
    api) "$work/api" ;;
    tests) python3 -m pytest -v tests/gpu/test_cuda.py -k 'not exhaustive' ;;
    calls) python3 bench/gpu.py --calls ;;
    pairs) python3 -m pytest -v tests/gpu/test_cuda.py -k exhaustive ;;
    benchmark) python3 bench/gpu.py ;;
    jax) python3 -m pytest -v tests/gpu/test_jax.py && python3 bench/gpu.py --jax ;;
    memcheck | racecheck) sanitize "$1" ;;
  esac
}

out=$work/results
case ${1:-} in
  --fetch)
    need_packages libhwy-dev
    rm -rf "$carried"
    mkdir -p "$carried"
    dpkg -L {libhwy-dev,libhwy1}:"$(dpkg --print-architecture)" | grep -E '^/usr/(include|lib)/.*\.' |
      xargs cp --parents --target-directory="$carried"
    say "take build/carried to the machine with the GPU"
    exit
    ;;
  --in-stage) # how `timeout` reaches a function
    run_stage "$2"
    exit
    ;;
  --out)
    out=$(cd "$OLDPWD" && realpath -m "${2:?--out needs a folder}")
    shift 2
    ;;
esac
(($# == 0)) || stages=("$@")
for stage in "${stages[@]}"; do
  [[ -v seconds[$stage] ]] || fail "unknown stage $stage; the choices are ${!seconds[*]}"
done
[[ ${stages[0]} == build || -x $work/api ]] || stages=(build "${stages[@]}")

mkdir -p "$out"
export PYTHONPATH=$work/python:$PWD/tests/python PYTHONUNBUFFERED=1
status=0
for stage in "${stages[@]}"; do
  if [[ $stage == jax ]] && ! python3 -c 'import jax' 2>/dev/null; then
    echo "jax: skipped, since JAX is not installed" | tee -a "$out/summary.txt"
    continue
  fi
  SECONDS=0 verdict=passed
  timeout "${seconds[$stage]}" bash tests/gpu/run.sh --in-stage "$stage" &>"$out/$stage.log" || {
    (($? == 124)) && verdict="ran out of time" || verdict=failed
    status=1
    tail -n 5 "$out/$stage.log" >&2
  }
  echo "$stage: $verdict after $SECONDS s" | tee -a "$out/summary.txt"
  [[ $stage != build || $status == 0 ]] || break
done
exit $status
