cmake_minimum_required(VERSION 3.22)
project(
  logaddexp
  VERSION 0.3.0
  DESCRIPTION "Fast, correctly rounded log(e^x + e^y) on tensors"
  LANGUAGES CXX)

option(LOGADDEXP_BUILD_TESTS "Build the tests, which need GoogleTest, MPFR and Eigen" OFF)
option(LOGADDEXP_BUILD_PYTHON "Build the Python package, which needs nanobind and NumPy" OFF)
option(LOGADDEXP_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_TARGET_MESSAGES OFF)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The error bounds count every rounding, so the compiler may neither fuse nor reorder.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-Wall;-Wextra;-Wshadow>")

include(GNUInstallDirs)
include(cmake/highway.cmake)
include(cmake/operations.cmake)
find_package(Threads REQUIRED)

add_subdirectory(src)
include(cmake/install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
endif()
if(LOGADDEXP_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(LOGADDEXP_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LOGADDEXP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
