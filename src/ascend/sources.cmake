# What both the simulator and the CANN package compile.
set(LOGADDEXP_OP_HOST_SOURCES
    ${CMAKE_CURRENT_LIST_DIR}/op_host/arch32/log_add_exp_tiling.cpp
    ${CMAKE_CURRENT_LIST_DIR}/op_host/arch32/tile_plan.cpp
    ${CMAKE_CURRENT_LIST_DIR}/op_host/log_add_exp_def.cpp
    ${CMAKE_CURRENT_LIST_DIR}/op_host/log_add_exp_infer.cpp)

# The operators' types. CANN names each kernel's file and entry after its type, in snake case.
set(LOGADDEXP_OPERATOR_TYPES LogAddExpInner LogAddExpBaseTwo LogAddExpFast LogAddExpBaseTwoFast)

function(logaddexp_kernel_name type result)
  if(type MATCHES "[0-9]")
    message(FATAL_ERROR "${type} has a digit, so CANN's build and its executor would name its files apart")
  endif()
  string(REGEX REPLACE "([a-z])([A-Z])" "\\1_\\2" name ${type})
  string(TOLOWER ${name} name)
  set(${result} ${name} PARENT_SCOPE)
endfunction()
