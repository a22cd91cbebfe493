find_package(GTest REQUIRED)
find_library(MPFR_LIBRARY mpfr REQUIRED)
find_path(MPFR_INCLUDE_DIR mpfr.h REQUIRED)
if(NOT DEFINED operator_test_folders) # which need no Eigen; see ut/CMakeLists.txt
  find_path(EIGEN_INCLUDE_DIR Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
endif()

# all_formulas.h includes every operation's formulas, so that no test has to list them.
list(TRANSFORM operations REPLACE ".+" "#include \"ops/\\0/formulas-inl.h\"\n" OUTPUT_VARIABLE formulas)
string(JOIN "" formulas ${formulas})
file(GENERATE OUTPUT generated/all_formulas.h CONTENT "${formulas}")

add_library(logaddexp_reference STATIC support/chain.cpp support/reference.cpp support/rows.cpp
                                       support/softmax.cpp support/samples.cpp)
target_include_directories(logaddexp_reference PUBLIC . ${CMAKE_CURRENT_BINARY_DIR}/generated
                                               PRIVATE ${MPFR_INCLUDE_DIR})
target_link_libraries(logaddexp_reference PRIVATE ${MPFR_LIBRARY})

add_subdirectory(ptx)
add_subdirectory(ut)
add_subdirectory(st)

add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/structure/layers_test.sh)
add_test(NAME containers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/structure/containers_test.sh
                                 ${CMAKE_CXX_COMPILER} ${EIGEN_INCLUDE_DIR})
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(CUDA IN_LIST languages)
  add_test(NAME reconfigure COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/reconfigure_test.sh
                                    ${PROJECT_SOURCE_DIR} ${CMAKE_CUDA_COMPILER})
endif()

add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${PROJECT_SOURCE_DIR}
                              ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})

add_test(NAME subproject COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/subproject_test.sh
                                 ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER})

add_executable(allocation_test allocation_test.cpp)
target_link_libraries(allocation_test PRIVATE logaddexp logaddexp_acl GTest::gtest_main)
foreach(device cpu ascend-sim)
  add_test(NAME allocation-${device} COMMAND allocation_test)
  set_tests_properties(allocation-${device} PROPERTIES ENVIRONMENT LOGADDEXP_DEVICE=${device})
endforeach()

# The shared library holds the real CUDA runtime, so this takes the API's objects.
add_executable(cuda_api_test cuda_api_test.cpp)
target_link_libraries(cuda_api_test PRIVATE logaddexp_ptx logaddexp_api logaddexp_dispatch
                                            GTest::gtest_main)
target_compile_options(cuda_api_test PRIVATE -Og)
add_test(NAME cuda-api COMMAND cuda_api_test)

add_executable(huge_output EXCLUDE_FROM_ALL long/huge_output.cpp)
target_link_libraries(huge_output PRIVATE logaddexp_acl logaddexp_reference)

add_executable(ascend_pairs EXCLUDE_FROM_ALL long/ascend_pairs.cpp)
target_link_libraries(ascend_pairs PRIVATE logaddexp_dispatch logaddexp_sim logaddexp_reference)

add_executable(digest EXCLUDE_FROM_ALL long/digest.cpp)
target_link_libraries(digest PRIVATE logaddexp logaddexp_core)

add_test(NAME scripts COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/scripts_test.sh)

add_executable(accuracy accuracy/main.cpp accuracy/rows.cpp)
target_link_libraries(accuracy PRIVATE logaddexp_dispatch logaddexp_sim logaddexp_reference)
foreach(op ${operations})
  add_test(NAME accuracy-${op} COMMAND accuracy --op ${op} --count 2e6)
  add_test(NAME accuracy-${op}-float64 COMMAND accuracy --op ${op} --type float64 --count 8e5)
endforeach()
foreach(type float32 float64)
  add_test(NAME accuracy-rows-${type} COMMAND accuracy --op logsumexp --type ${type} --count 1e5)
endforeach()
