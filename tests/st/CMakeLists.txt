# C++17, so that the compiler of an NPU machine can build the same source.
add_executable(test_aclnn_log_add_exp test_aclnn_log_add_exp.cpp)
target_link_libraries(test_aclnn_log_add_exp PRIVATE logaddexp_acl logaddexp_reference)
set_target_properties(test_aclnn_log_add_exp PROPERTIES CXX_STANDARD 17)
foreach(device cpu ascend-sim)
  add_test(NAME system_${device} COMMAND test_aclnn_log_add_exp)
  set_tests_properties(system_${device} PROPERTIES ENVIRONMENT LOGADDEXP_DEVICE=${device})
endforeach()

# acl.h is valid C. Every header is valid C++11, whichever of them comes first.
set(headers acl/acl.h aclnn/acl_meta.h aclnn_log_add_exp.h aclnnop/aclnn_logaddexp.h
    aclnnop/aclnn_logaddexp2.h opdev/op_errno.h)
set(compile ${CMAKE_CXX_COMPILER} -fsyntax-only -Wall -Wextra -Wpedantic -Werror
    -I${PROJECT_SOURCE_DIR}/include/logaddexp-acl)
add_test(NAME acl_header_as_c COMMAND ${compile} -x c -std=c99 --include=acl/acl.h /dev/null)
list(TRANSFORM headers PREPEND --include= OUTPUT_VARIABLE include_all)
foreach(first IN LISTS headers)
  get_filename_component(name ${first} NAME_WE)
  add_test(NAME acl_header_first_${name}
           COMMAND ${compile} -x c++ -std=c++11 --include=${first} ${include_all} /dev/null)
endforeach()
