option(LOGADDEXP_CUDA "Build the CUDA back end if nvcc is found" ON)

if(LOGADDEXP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(LOGADDEXP_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 80-real 90) # the last with PTX, for later GPUs
  endif()
  enable_language(CUDA)
endif()

# C++20 in CUDA sources takes nvcc 12 and CMake 3.25.
if(NOT CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12 OR CMAKE_VERSION VERSION_LESS 3.25)
  message(NOTICE "The CUDA back end is left out: it is turned off, or lacks nvcc 12 or CMake 3.25")
  add_library(logaddexp_cuda STATIC absent.cpp)
  target_link_libraries(logaddexp_cuda PUBLIC logaddexp_core)
  return()
endif()

find_package(CUDAToolkit REQUIRED)
add_library(logaddexp_cuda STATIC backward.cu forward.cu)
# The static runtime looks for the driver only when called, so the library loads without one.
target_link_libraries(logaddexp_cuda PUBLIC logaddexp_core CUDA::cudart_static)
# As on the CPU, nothing may be fused or flushed.
target_compile_options(logaddexp_cuda PRIVATE -std=c++20 --fmad=false --ftz=false --prec-div=true)
set_target_properties(logaddexp_cuda PROPERTIES CUDA_RUNTIME_LIBRARY None
                                                CUDA_VISIBILITY_PRESET hidden)
