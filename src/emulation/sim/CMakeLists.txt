# The simulator, with the operator's own kernel and op_host sources compiled against it.
add_library(logaddexp_sim_headers INTERFACE)
target_include_directories(logaddexp_sim_headers INTERFACE include)
target_link_libraries(logaddexp_sim_headers INTERFACE logaddexp_core)

# As in CANN, these are C++17, and each operator's kernel is compiled once for each element type.
# kernels.inc lists the entries.
include(../../ascend/sources.cmake)
add_library(logaddexp_op_host OBJECT ${LOGADDEXP_OP_HOST_SOURCES})
set(operator_parts logaddexp_op_host)
foreach(operator IN LISTS LOGADDEXP_OPERATOR_TYPES)
  logaddexp_kernel_name(${operator} name)
  foreach(type float half bfloat16_t)
    set(entry ${name}_${type})
    add_library(logaddexp_${entry} OBJECT ../../ascend/op_kernel/${name}.cpp)
    target_compile_definitions(logaddexp_${entry} PRIVATE DTYPE_X=${type} ${name}=${entry})
    target_compile_options(logaddexp_${entry} PRIVATE -Wdouble-promotion -O1)
    list(APPEND operator_parts logaddexp_${entry})
  endforeach()
  string(APPEND kernels "LOGADDEXP_KERNEL(${operator}, ${name})\n")
endforeach()
file(GENERATE OUTPUT kernels.inc CONTENT "${kernels}")
set_target_properties(${operator_parts} PROPERTIES CXX_STANDARD 17)

add_library(
  logaddexp_sim STATIC
  allocator.cpp
  arithmetic.cpp
  cost_model.cpp
  global_memory.cpp
  launch.cpp
  masks.cpp
  moves.cpp
  npu.cpp
  operator.cpp
  pipes.cpp
  unified_buffer.cpp)
target_include_directories(logaddexp_sim PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(logaddexp_sim PUBLIC logaddexp_sim_headers PRIVATE logaddexp_cann)
foreach(part IN LISTS operator_parts)
  target_link_libraries(${part} PRIVATE logaddexp_sim_headers)
  target_sources(logaddexp_sim PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
