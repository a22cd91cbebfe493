# Objects, so that the stand-in for the CUDA runtime is linked before the real one is looked at.
add_library(logaddexp_ptx OBJECT arithmetic.cpp build.cpp decode.cpp flow.cpp launch.cpp memory.cpp
                                 module.cpp runtime.cpp syntax.cpp warp.cpp)
target_include_directories(logaddexp_ptx PUBLIC ..)
target_link_libraries(logaddexp_ptx PUBLIC logaddexp_core)
# Only these need speed. Optimising the others takes longer than it saves.
set_source_files_properties(build.cpp decode.cpp flow.cpp launch.cpp module.cpp runtime.cpp
                            PROPERTIES COMPILE_OPTIONS -O1)

get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(CUDA IN_LIST languages)
  # It is beside nvcc in a whole toolkit, or else in NVIDIA's Python package.
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit)
  find_program(python python3 NO_CACHE)
  cmake_path(GET python PARENT_PATH scripts)
  file(GLOB packages ${scripts}/../lib/python*/site-packages/nvidia/cu*/bin)
  find_program(CUOBJDUMP cuobjdump HINTS ${toolkit} PATHS ${packages})
endif()

# nvcc lets a template on the host call a function for the device, and compiles that to exit(1).
add_test(NAME cuda-host-code COMMAND ${CMAKE_NM} $<TARGET_FILE:logaddexp_cuda>)
set_tests_properties(cuda-host-code PROPERTIES FAIL_REGULAR_EXPRESSION " U exit\n")

if(NOT CUDA IN_LIST languages)
  set(why_no_dump "this build has no CUDA back end")
elseif(NOT CUOBJDUMP)
  set(why_no_dump "cuobjdump was not found: install tools/requirements/cuda.txt")
else()
  set(why_no_dump "")
  add_custom_command(
    OUTPUT kernels.ptx resources.txt
    COMMAND ${CUOBJDUMP} -ptx $<TARGET_FILE:logaddexp_cuda> > kernels.ptx
    COMMAND ${CUOBJDUMP} -res-usage $<TARGET_FILE:logaddexp_cuda> > resources.txt
    DEPENDS logaddexp_cuda)
  add_custom_target(logaddexp_dump DEPENDS kernels.ptx resources.txt)
  add_dependencies(logaddexp_ptx logaddexp_dump)
endif()
set_source_files_properties(
  build.cpp
  PROPERTIES
    COMPILE_DEFINITIONS
    "LOGADDEXP_WHY_NO_DUMP=\"${why_no_dump}\";LOGADDEXP_DUMP_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}\"")
