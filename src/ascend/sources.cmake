# What both the simulator and the CANN package compile.
set(LOGADDEXP_OP_HOST_SOURCES
    ${CMAKE_CURRENT_LIST_DIR}/op_host/arch32/log_add_exp_tiling.cpp
    ${CMAKE_CURRENT_LIST_DIR}/op_host/arch32/tile_plan.cpp
    ${CMAKE_CURRENT_LIST_DIR}/op_host/log_add_exp_def.cpp
    ${CMAKE_CURRENT_LIST_DIR}/op_host/log_add_exp_infer.cpp)
