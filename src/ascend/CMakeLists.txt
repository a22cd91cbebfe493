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
set(aclnn_sources ${root}/src/aclnn/ascend.cpp ${root}/src/aclnn/builtins.cpp
                  ${root}/src/aclnn/operands.cpp)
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

# CANN also generates an aclnn call for each operator type. Those would bypass our checks, and it
# ships every header that it finds here.
file(GLOB generated_calls ${generated}/aclnn_*)
file(REMOVE ${generated_calls})

# In their own folder, the public headers would find our acl headers before CANN's.
set(public ${PROJECT_BINARY_DIR}/public)
foreach(header aclnn_log_add_exp.h aclnnop/aclnn_logaddexp.h aclnnop/aclnn_logaddexp2.h)
  configure_file(${root}/include/logaddexp-acl/${header} ${public}/${header} COPYONLY)
  get_filename_component(folder op_api/include/${header} DIRECTORY)
  npu_op_package_add(${PROJECT_NAME} FILES ${public}/${header} PACKAGE_PATH ${folder})
endforeach()

include_directories(${root}/src ${root}/include)
npu_op_library(cust_optiling TILING ${host_sources})
npu_op_library(cust_op_proto GRAPH ${host_sources} ${generated}/op_proto.cc)
npu_op_library(cust_opapi ACLNN ${aclnn_sources} ${cann_sources} ${core_sources})
target_link_libraries(cust_opapi PRIVATE ${CMAKE_DL_LIBS})
# CANN keeps opdev/ under include/aclnn.
target_include_directories(cust_opapi PRIVATE ${public} ${ASCEND_CANN_PACKAGE_PATH}/include/aclnn)
npu_op_package_add(${PROJECT_NAME} LIBRARY cust_optiling cust_op_proto cust_opapi)

foreach(type IN LISTS LOGADDEXP_OPERATOR_TYPES)
  logaddexp_kernel_name(${type} name)
  npu_op_kernel_sources(ascendc_kernels OP_TYPE ${type} KERNEL_DIR ./ KERNEL_FILE ${name}.cpp)
endforeach()
# Without this, a kernel fails to compile if a jump in it needs more than 16 bits.
npu_op_kernel_options(ascendc_kernels ALL OPTIONS -mllvm -cce-aicore-jump-expand=true)
npu_op_kernel_library(ascendc_kernels SRC_BASE ${PROJECT_SOURCE_DIR}/op_kernel
                      TILING_LIBRARY cust_optiling)
npu_op_package_add(${PROJECT_NAME} LIBRARY ascendc_kernels)
