# The simulator, with the operator's own kernel and op_host sources compiled against it.
add_library(logaddexp_sim_headers INTERFACE)
target_include_directories(logaddexp_sim_headers INTERFACE include)
target_link_libraries(logaddexp_sim_headers INTERFACE logaddexp_core)

# As in CANN, these are C++17, and the kernel is compiled once for each type.
include(../../ascend/sources.cmake)
add_library(logaddexp_op_host OBJECT ${LOGADDEXP_OP_HOST_SOURCES})
set(operator_parts logaddexp_op_host)
foreach(type float half bfloat16_t)
  add_library(logaddexp_op_kernel_${type} OBJECT ../../ascend/op_kernel/log_add_exp_inner.cpp)
  target_compile_definitions(logaddexp_op_kernel_${type}
                             PRIVATE DTYPE_X=${type} log_add_exp_inner=log_add_exp_inner_${type})
  target_compile_options(logaddexp_op_kernel_${type} PRIVATE -Wdouble-promotion)
  list(APPEND operator_parts logaddexp_op_kernel_${type})
endforeach()
set_target_properties(${operator_parts} PROPERTIES CXX_STANDARD 17)

add_library(
  logaddexp_sim STATIC
  allocator.cpp
  arithmetic.cpp
  cost_model.cpp
  global_memory.cpp
  launch.cpp
  moves.cpp
  npu.cpp
  operator.cpp
  pipes.cpp
  unified_buffer.cpp)
target_link_libraries(logaddexp_sim PUBLIC logaddexp_sim_headers PRIVATE logaddexp_cann)
foreach(part IN LISTS operator_parts)
  target_link_libraries(${part} PRIVATE logaddexp_sim_headers)
  target_sources(logaddexp_sim PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
