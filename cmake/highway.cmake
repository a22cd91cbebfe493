# Provides hwy::hwy: the installed Highway if there is one, otherwise a pinned download.
find_package(hwy 1.0.3 CONFIG QUIET)
if(hwy_FOUND)
  message(STATUS "Highway ${hwy_VERSION}: ${hwy_DIR}")
  return()
endif()

message(STATUS "Highway is not installed; downloading 1.4.0")
include(FetchContent)
FetchContent_Declare(
  highway
  GIT_REPOSITORY https://github.com/google/highway.git
  GIT_TAG 2607d3b5b0113992fe84d3848859eae13b3b52c1 # 1.4.0
  SOURCE_SUBDIR added-below)
FetchContent_MakeAvailable(highway)
foreach(part CONTRIB EXAMPLES INSTALL TESTS)
  set(HWY_ENABLE_${part} OFF CACHE BOOL "")
endforeach()
set(HWY_FORCE_STATIC_LIBS ON CACHE BOOL "")
add_subdirectory(${highway_SOURCE_DIR} ${highway_BINARY_DIR} EXCLUDE_FROM_ALL)
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()
