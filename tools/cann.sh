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

# CANN's built-in operators, which copy and cast inputs, are not in the toolkit.
has_builtins() { [[ -f $ASCEND_HOME_PATH/lib64/libopapi_math.so ]]; }
builtins_needed="the CANN package Ascend-cann-910b-ops, which is not installed"

# The driver's own tool is the judge: a container can have device files and no usable driver.
find_npu() {
  why_no_npu="the driver's npu-smi is not on the PATH"
  command -v npu-smi >/dev/null || return 1
  why_no_npu="npu-smi info failed"
  npu-smi info &>/dev/null
}

need_npu() {
  need_cann
  find_npu || fail "no NPU was found: $why_no_npu"
}

# Sets LOGADDEXP_DEVICE to the argument if there is one. If neither names a device, it is the NPU
# or, without one, the CPU.
choose_device() {
  local reason=""
  export LOGADDEXP_DEVICE=${1:-${LOGADDEXP_DEVICE:-}}
  case $LOGADDEXP_DEVICE in
    cpu | ascend-sim | npu) ;;
    "")
      if find_npu; then
        LOGADDEXP_DEVICE=npu reason=", since npu-smi found one"
      else
        LOGADDEXP_DEVICE=cpu reason=", since no NPU was found: $why_no_npu"
      fi
      ;;
    *) fail "unknown device \"$LOGADDEXP_DEVICE\"; the choices are cpu, ascend-sim and npu" ;;
  esac
  say "device: $LOGADDEXP_DEVICE$reason"
}

# For a report, so it carries on past what it cannot find out.
print_versions() (
  set +e
  say versions
  date -u
  echo "checkout: $(git describe --always --dirty 2>&1)"
  uname -srm
  grep PRETTY_NAME /etc/os-release
  grep -Hs '^Version' "$ASCEND_HOME_PATH"/{compiler,opp,share/info/*}/version.info \
    /usr/local/Ascend/driver/version.info
  for tool in "${CXX:-c++}" cmake python3; do "$tool" --version | head -n 1; done
  npu-smi info
  true
)

# Always from scratch: CANN generates code and copies the kernel only once in a build tree.
build_package() {
  local tool
  for tool in cmake make python3 "${CXX:-c++}" asc_opc; do
    command -v "$tool" >/dev/null || fail "the Ascend package needs $tool, which is not on the PATH"
  done
  say "building the Ascend package in build/package/ with $ASCEND_HOME_PATH"
  rm -rf build/package build/custom_opp_*.run
  cmake -S src/ascend -B build/package -G "Unix Makefiles" >&2
  compile build/package binary
  compile build/package package
  cp build/package/custom_opp_*.run build/
  say "built" build/custom_opp_*.run
  has_builtins || say "inputs that are strided, or not of the output's type, will need $builtins_needed"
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
