# Part of the main build, or a project of its own against an installed copy:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=<prefix>
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.16)
  project(logaddexp_examples LANGUAGES CXX)
  find_package(logaddexp REQUIRED)
endif()

add_executable(aclnn_example aclnn_example.cpp)
target_link_libraries(aclnn_example PRIVATE logaddexp::acl)

add_executable(cpp_example cpp_example.cpp)
target_link_libraries(cpp_example PRIVATE logaddexp::logaddexp)
target_compile_features(cpp_example PRIVATE cxx_std_20)
