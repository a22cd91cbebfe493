# C++17, so that the compiler of an NPU machine can build the same source.
add_executable(aclnn_timing aclnn_timing.cpp)
target_link_libraries(aclnn_timing PRIVATE logaddexp_acl)
set_target_properties(aclnn_timing PROPERTIES CXX_STANDARD 17)

add_executable(ascend_model EXCLUDE_FROM_ALL ascend_model.cpp)
target_link_libraries(ascend_model PRIVATE logaddexp_sim)

add_executable(pair EXCLUDE_FROM_ALL pair.cpp)
target_link_libraries(pair PRIVATE logaddexp)

# It runs the kernels on the tests' runner.
if(LOGADDEXP_BUILD_TESTS)
  add_executable(cuda_estimate EXCLUDE_FROM_ALL cuda_estimate.cpp)
  target_link_libraries(cuda_estimate PRIVATE logaddexp_ptx logaddexp_api logaddexp_dispatch)
endif()
