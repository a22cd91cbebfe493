file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(log_add_exp_ut ${sources})
# The tests reach every instruction set through a copy of the back ends of their own.
target_link_libraries(
  log_add_exp_ut PRIVATE logaddexp logaddexp_acl logaddexp_dispatch logaddexp_sim
                         logaddexp_reference GTest::gmock GTest::gtest_main)
target_include_directories(log_add_exp_ut SYSTEM PRIVATE ${EIGEN_INCLUDE_DIR})
target_compile_definitions(log_add_exp_ut PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
# Optimising the tests fully takes longer than it saves.
target_compile_options(log_add_exp_ut PRIVATE -Og)
foreach(shard RANGE 3)
  add_test(NAME unit-${shard} COMMAND log_add_exp_ut --gtest_brief=1)
  set_tests_properties(unit-${shard} PROPERTIES ENVIRONMENT
                                                "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()
