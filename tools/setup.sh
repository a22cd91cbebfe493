# shellcheck shell=bash
# Set-up and build steps shared by build.sh, .ci/run and the scripts in tests/.
# Source it from the root of the checkout.

say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "this needs root, and sudo is not installed. Run as root: $*"
  fi
}

# Installs those of the given Debian packages that are missing. Elsewhere it only names them.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "no apt-get here; assuming that the equivalents of these are installed: $*"
    return
  fi
  local package wanted missing=()
  for package; do
    # A bare name would also match the copy for another architecture.
    [[ $package == *:* ]] && wanted=${package#*:} || wanted=$(dpkg --print-architecture)
    dpkg-query -W -f='${Status} ${Architecture}\n' "$package" 2>/dev/null |
      grep -qE "ok installed ($wanted|all)$" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing with apt-get: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# Installs tools/requirements/<name>.txt into $VENV or build/venv, and puts that first on the PATH.
need_python() {
  local venv=$PWD/${VENV:-build/venv} name
  if [[ ! -x $venv/bin/pip ]]; then
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    say "creating $venv"
    python3 -m venv "$venv"
  fi
  for name; do
    cmp -s "tools/requirements/$name.txt" "$venv/$name.txt" && continue
    say "installing tools/requirements/$name.txt into $venv"
    "$venv/bin/pip" install -q --no-compile -r "tools/requirements/$name.txt" >&2
    cp "tools/requirements/$name.txt" "$venv/$name.txt"
  done
  export PATH=$venv/bin:$PATH
}

need_build_tools() { need_packages g++ make cmake libhwy-dev; }

need_test_tools() {
  need_packages libgtest-dev libgmock-dev libmpfr-dev libeigen3-dev pkgconf
  # The tests run the kernels' PTX, which cuobjdump extracts. Not every toolkit has that.
  local nvcc
  nvcc=$(type -P "${CUDACXX:-nvcc}" || type -P "${CUDA_PATH:-/usr/local/cuda}/bin/nvcc") || return 0
  [[ -x ${nvcc%/*}/cuobjdump ]] || need_python cuda
}

# configure <folder> [CMake options]
configure() { cmake -S . -B "$@" --log-level=WARNING >/dev/null; }

# compile <folder> [targets]
compile() {
  say "building ${2:-everything} in $1/"
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${2:-all}" "${@:3}" >&2
}

# Adds the Python package to build/, and puts it on the PYTHONPATH.
configure_with_python() {
  need_build_tools
  need_python package
  python -c 'import os, sysconfig; exit(not os.path.exists(sysconfig.get_config_h_filename()))' ||
    need_packages python3-dev
  configure build -DLOGADDEXP_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PWD/build/venv/bin/python"
  export PYTHONPATH=$PWD/build/python
}

build_python() {
  configure_with_python
  compile build _native
}

# build_with_tests [targets]
build_with_tests() {
  need_build_tools
  need_test_tools
  configure build -DLOGADDEXP_BUILD_TESTS=ON
  compile build "$@"
}
