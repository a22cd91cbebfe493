#!/usr/bin/env bash
# Which device the scripts choose, and what they say when they cannot do as asked. They run in a copy
# without sources, so that one which carries on regardless can build nothing.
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

# says <part of the output> <command>. The command may fail.
says() {
  local output
  output=$("${@:2}" 2>&1) || true
  [[ $output != *"$1"* ]] || return 0
  printf 'expected "%s" to say "%s", but got:\n%s\n' "${*:2}" "$1" "$output" >&2
  exit 1
}

says "device: cpu, since no NPU was found: npu-smi info failed" \
  bash -c 'source tools/setup.sh; source tools/cann.sh; choose_device'

# From here on there is an NPU, and a toolkit with no kernel compiler.
ln -sf "$(type -P true)" driver/npu-smi
export ASCEND_HOME_PATH=$work/toolkit
refuses "needs asc_opc" build.sh
refuses "Ascend-cann-910b-ops" tests/st/run.sh
for script in tests/st/run.sh tests/st/run_performance.sh; do
  says "device: npu, since npu-smi found one" bash "$script"
done

# A failure before the first case is in the report too.
mkdir toolkit/compiler
echo Version=9.0.0 >toolkit/compiler/version.info
touch toolkit/lib64/libopapi_math.so
says "all of this is in $work/build/npu/report.txt" bash tests/st/run.sh
for part in Version=9.0.0 "needs asc_opc" "exit status 1"; do says "$part" cat build/npu/report.txt; done

# The package comes first, and stays when the libraries cannot be built.
cat >driver/cmake <<'SCRIPT'
#!/bin/sh
case "$*" in
  *build/package*) mkdir -p build/package && touch build/package/custom_opp_os_arch.run ;;
  *) exit 1 ;;
esac
SCRIPT
chmod +x driver/cmake
ln -s "$(type -P true)" driver/asc_opc
echo 'need_packages() { fail "no network"; }' >>tools/setup.sh
says "the CPU libraries could not be built" bash build.sh
bash build.sh &>/dev/null
test -f build/custom_opp_os_arch.run
