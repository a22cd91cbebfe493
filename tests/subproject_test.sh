#!/usr/bin/env bash
# A parent project can add the checkout, and an nvcc that is too old or unwanted does not stop it.
# usage: subproject_test.sh <source folder> <C++ compiler>
set -euo pipefail
source_dir=$1 compiler=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.22)
project(parent CXX)
add_subdirectory("$source_dir" logaddexp)
get_target_property(sources logaddexp_cuda SOURCES)
if(NOT sources STREQUAL absent.cpp OR TARGET aclnn_timing)
  message(FATAL_ERROR "the parent would build the CUDA kernels or the benchmarks")
endif()
CMAKE

# configure_with_nvcc <release> [CMake options]. This nvcc can compile nothing.
configure_with_nvcc() {
  printf '#!/bin/sh\necho "Cuda compilation tools, release %s"\n' "$1" >nvcc
  chmod +x nvcc
  cmake -S . -B build -DCMAKE_CXX_COMPILER="$compiler" -DCMAKE_CUDA_COMPILER="$work/nvcc" "${@:2}"
}

configure_with_nvcc 11.5
configure_with_nvcc 13.0 -DLOGADDEXP_CUDA=OFF
