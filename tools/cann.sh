# shellcheck shell=bash
# The steps that need CANN. None installs anything or uses the network.
# Source it from the root of the checkout, after tools/setup.sh.

cann_folders=("${HOME:-}"/Ascend/{cann,ascend-toolkit} /usr/local/Ascend/{cann,ascend-toolkit})
vendor_folder=$PWD/build/opp/vendors/log_add_exp_custom

# CANN's scripts read unset variables and let commands fail.
source_leniently() {
  local script=$1
  shift # or the script would see it as an argument
  set +euo pipefail
  # shellcheck disable=SC1090
  source "$script"
  set -euo pipefail
}

# Sets up CANN's environment, or fails with the reason in $why_no_cann. ASCEND_HOME_PATH, if set, is
# the only place tried.
find_cann() {
  local folder folders=("${cann_folders[@]}")
  [[ -z ${ASCEND_HOME_PATH:-} ]] || folders=("$ASCEND_HOME_PATH")
  for folder in "${folders[@]}"; do
    [[ -f $folder/set_env.sh ]] || continue
    source_leniently "$folder/set_env.sh"
    break
  done
  if [[ -z ${ASCEND_HOME_PATH:-} ]]; then
    why_no_cann="CANN was not found: ASCEND_HOME_PATH is not set, and there is no set_env.sh in"
    why_no_cann+=" any of ${folders[*]}"
    return 1
  fi
  if [[ ! -f $ASCEND_HOME_PATH/lib64/cmake/asc-config.cmake ]]; then
    why_no_cann="$ASCEND_HOME_PATH is not a CANN 9 toolkit: it has no lib64/cmake/asc-config.cmake"
    return 1
  fi
}

need_cann() { find_cann || fail "$why_no_cann"; }

# The driver's own tool is the judge: a container can have device files and no usable driver.
need_npu() {
  need_cann
  command -v npu-smi >/dev/null || fail "no NPU was found: the driver's npu-smi is not on the PATH"
  npu-smi info >&2 || fail "no NPU was found: npu-smi info failed"
}

# Always from scratch: CANN generates code and copies the kernel only once in a build tree.
build_package() {
  local tool
  for tool in cmake make python3 "${CXX:-c++}"; do
    command -v "$tool" >/dev/null || fail "the Ascend package needs $tool, which is not on the PATH"
  done
  say "building the Ascend package in build/package/ with $ASCEND_HOME_PATH"
  rm -rf build/package build/custom_opp_*.run
  cmake -S src/ascend -B build/package -G "Unix Makefiles" >&2
  compile build/package binary
  compile build/package package
  cp build/package/custom_opp_*.run build/
  say "built" build/custom_opp_*.run
}

build_package_if_possible() {
  if find_cann; then
    build_package
  else
    say "left out the Ascend package. $why_no_cann"
  fi
}

# For this process only: the toolkit's own folders stay as they are.
install_package() {
  say "installing the package into build/opp/"
  mkdir -p build/opp
  bash build/custom_opp_*.run --install-path="$PWD/build/opp" >&2
  [[ -f $vendor_folder/bin/set_env.bash ]] || fail "the installer left nothing in $vendor_folder"
  source_leniently "$vendor_folder/bin/set_env.bash"
}

# build_for_npu <program> <sources and compiler options>
# Builds and installs the package, then a client of it. CANN's built-in operator has the same
# symbols, so the package comes first.
build_for_npu() {
  build_package
  install_package
  say "building $1"
  mkdir -p "$(dirname "$1")"
  "${CXX:-c++}" -std=c++17 -O2 -ffp-contract=off -o "$@" \
    -I"$vendor_folder/op_api/include" -I"$ASCEND_HOME_PATH/include"{,/aclnn} \
    -L"$vendor_folder/op_api/lib" -L"$ASCEND_HOME_PATH/lib64" -lcust_opapi -lnnopbase -lacl_rt
}
