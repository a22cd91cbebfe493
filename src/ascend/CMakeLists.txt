# The CANN package. A project of its own, since it needs nothing that the CPU library does and CANN
# sets its flags. Build the target `binary` and then `package`, as `bash build.sh --package` does.
cmake_minimum_required(VERSION 3.16)
# CANN's flags depend on the C compiler's version, so C is enabled though nothing is written in it.
project(log_add_exp_custom LANGUAGES C CXX)

get_filename_component(root ${PROJECT_SOURCE_DIR}/../.. ABSOLUTE)
if(NOT CMAKE_GENERATOR STREQUAL "Unix Makefiles")
  message(FATAL_ERROR "CANN's kernel rules need the generator \"Unix Makefiles\"")
endif()
if("${root}${PROJECT_BINARY_DIR}" MATCHES " ")
  message(FATAL_ERROR "CANN cannot build in a path with spaces: ${root}, ${PROJECT_BINARY_DIR}")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

set(ASCEND_COMPUTE_UNIT ascend910b)
find_package(ASC REQUIRED HINTS $ENV{ASCEND_HOME_PATH}/lib64/cmake)
include(sources.cmake)
file(GLOB core_sources ${root}/src/core/*.cpp)
file(GLOB cann_sources ${root}/src/cann/*.cpp)
set(aclnn_sources ${root}/src/aclnn/ascend.cpp ${root}/src/aclnn/operands.cpp)
set(host_sources ${LOGADDEXP_OP_HOST_SOURCES} ${core_sources})
set(generated ${ASCEND_AUTOGEN_PATH})

# The package's name is also the vendor's.
npu_op_package(${PROJECT_NAME} TYPE RUN CONFIG INSTALL_PATH ${PROJECT_BINARY_DIR})

# This compiles and loads the host sources right now, as C++11 unless told otherwise.
npu_op_code_gen(
  SRC ${host_sources}
  PACKAGE ${PROJECT_NAME}
  OUT_DIR ${generated}
  COMPILE_OPTIONS -std=c++17 -I${root}/src -I${root}/include
  JOIN_OP_DEF True)

# In its own folder, the public header would find our acl headers beside it instead of CANN's.
set(public ${PROJECT_BINARY_DIR}/public)
configure_file(${root}/include/logaddexp-acl/aclnn_log_add_exp.h ${public}/aclnn_log_add_exp.h
               COPYONLY)

include_directories(${root}/src ${root}/include)
file(GLOB generated_wrappers ${generated}/aclnn_*.cpp)
npu_op_library(cust_optiling TILING ${host_sources})
npu_op_library(cust_op_proto GRAPH ${host_sources} ${generated}/op_proto.cc)
npu_op_library(cust_opapi ACLNN ${aclnn_sources} ${cann_sources} ${core_sources}
               ${generated_wrappers})
# l0op::Contiguous and l0op::Cast.
target_link_libraries(cust_opapi PRIVATE ${ASCEND_CANN_PACKAGE_PATH}/lib64/libopapi_math.so)
# CANN keeps opdev/ under include/aclnn.
target_include_directories(cust_opapi PRIVATE ${public} ${generated}
                                              ${ASCEND_CANN_PACKAGE_PATH}/include/aclnn)
npu_op_package_add(${PROJECT_NAME} LIBRARY cust_optiling cust_op_proto cust_opapi)
npu_op_package_add(${PROJECT_NAME} FILES ${public}/aclnn_log_add_exp.h TYPE ACLNN)

foreach(type IN LISTS LOGADDEXP_OPERATOR_TYPES)
  logaddexp_kernel_name(${type} name)
  npu_op_kernel_sources(ascendc_kernels OP_TYPE ${type} KERNEL_DIR ./ KERNEL_FILE ${name}.cpp)
endforeach()
npu_op_kernel_library(ascendc_kernels SRC_BASE ${PROJECT_SOURCE_DIR}/op_kernel
                      TILING_LIBRARY cust_optiling)
npu_op_package_add(${PROJECT_NAME} LIBRARY ascendc_kernels)
