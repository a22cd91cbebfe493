cmake_minimum_required(VERSION 3.22)

# Configured by itself, this folder builds ./log_add_exp_ut with only the Ascend operator's tests.
if(CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
  project(log_add_exp_ut LANGUAGES CXX)
  set(LOGADDEXP_BUILD_TESTS ON)
  set(LOGADDEXP_CUDA OFF CACHE BOOL "")
  set(operator_test_folders "aclnn|ascend|core|emulation")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_subdirectory(../.. logaddexp EXCLUDE_FROM_ALL) # which comes back to the rest of this file
  set_target_properties(log_add_exp_ut PROPERTIES EXCLUDE_FROM_ALL FALSE)
  # Unoptimised, the simulator would take minutes.
  target_compile_options(logaddexp_sim PRIVATE -O2)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.cpp)
if(DEFINED operator_test_folders)
  list(FILTER sources INCLUDE REGEX "^(${operator_test_folders})/")
endif()
add_executable(log_add_exp_ut ${sources})
# The tests reach every instruction set through a copy of the back ends of their own.
target_link_libraries(
  log_add_exp_ut PRIVATE logaddexp logaddexp_acl logaddexp_dispatch logaddexp_sim
                         logaddexp_reference GTest::gmock GTest::gtest_main)
if(NOT DEFINED operator_test_folders)
  target_link_libraries(log_add_exp_ut PRIVATE logaddexp_ptx)
endif()
target_include_directories(log_add_exp_ut SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR})
target_compile_definitions(log_add_exp_ut PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
# Optimising the tests fully takes longer than it saves.
target_compile_options(log_add_exp_ut PRIVATE -Og)
foreach(shard RANGE 3)
  add_test(NAME unit-${shard} COMMAND log_add_exp_ut --gtest_brief=1)
  set_tests_properties(unit-${shard} PROPERTIES ENVIRONMENT
                                                "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()

# With this seed, all of a batch of the Ascend kernel's corrections fall in the padding of rows.
add_test(NAME unit-padding COMMAND log_add_exp_ut
                                   --gtest_filter=Layouts.RandomSmall/logaddexp_bfloat16_ascend)
set_tests_properties(unit-padding PROPERTIES ENVIRONMENT FUZZ_SEED=234428114)
