#!/usr/bin/env bash
# What the scripts say when they cannot do as asked. They run in a copy without sources, so that one
# which carries on regardless can build nothing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp --parents build.sh tools/{setup,cann}.sh tests/st/*.sh "$work"
cd "$work"
unset LOGADDEXP_DEVICE

# refuses <part of the message> <script and arguments>
refuses() {
  local output
  if output=$(bash "${@:2}" 2>&1) || [[ $output != *"error: "*"$1"* || -e build ]]; then
    printf 'expected "%s" to stop with "%s", but got:\n%s\n' "${*:2}" "$1" "$output" >&2
    exit 1
  fi
}

mkdir -p empty toolkit/lib64/cmake driver
touch toolkit/lib64/cmake/asc-config.cmake
ln -s "$(type -P false)" driver/npu-smi
export ASCEND_HOME_PATH=$work/empty PATH=$work/driver:$PATH

refuses "is not a CANN 9 toolkit" build.sh --package
refuses usage tests/st/run.sh cpu npu
for script in tests/st/run.sh tests/st/run_performance.sh; do
  refuses "the choices are cpu, ascend-sim and npu" "$script" gpu
  LOGADDEXP_DEVICE=gpu refuses '"gpu"' "$script"
  LOGADDEXP_DEVICE=gpu refuses "is not a CANN 9 toolkit" "$script" npu
  ASCEND_HOME_PATH=$work/toolkit refuses "no NPU was found" "$script" npu
done
