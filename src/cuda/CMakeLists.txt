option(LOGADDEXP_CUDA "Build the CUDA back end if nvcc is found" ON)

if(LOGADDEXP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
# Asked before enable_language(), which an nvcc too old for our architectures would abort.
set(nvcc_release 0)
if(LOGADDEXP_CUDA AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
  if(banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set(nvcc_release ${CMAKE_MATCH_1})
  endif()
endif()

if(nvcc_release VERSION_LESS 12)
  message(NOTICE "The CUDA back end is left out: it is turned off, or nvcc 12 or later was not found")
  add_library(logaddexp_cuda STATIC absent.cpp)
  target_link_libraries(logaddexp_cuda PUBLIC logaddexp_core)
  return()
endif()

# CMake itself reads CUDAARCHS only the first time that it configures a folder.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES $ENV{CUDAARCHS})
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 75 80 90)
  if(nvcc_release VERSION_GREATER_EQUAL 12.8)
    list(APPEND CMAKE_CUDA_ARCHITECTURES 100 120) # Blackwell
  endif()
endif()
enable_language(CUDA)

# CMake learnt this flag in 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20 CACHE INTERNAL "")

# Never built. It gives the linter the flags for that file.
add_library(logaddexp_no_cuda OBJECT EXCLUDE_FROM_ALL absent.cpp)
target_link_libraries(logaddexp_no_cuda PRIVATE logaddexp_core)

find_package(CUDAToolkit REQUIRED)
# As on the CPU, nothing may be fused or flushed.
add_compile_options(--fmad=false --ftz=false --prec-div=true)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)

# All the machine code is made from one PTX, for the oldest GPU. That is the PTX which the tests run,
# and later GPUs compile it for themselves.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "^[0-9]")
  string(REGEX MATCHALL "[0-9]+" numbers "${CMAKE_CUDA_ARCHITECTURES}")
  list(SORT numbers COMPARE NATURAL)
  list(GET numbers 0 oldest)
  list(JOIN numbers ",sm_" machines)
  add_compile_options(--gpu-architecture=compute_${oldest} --gpu-code=compute_${oldest},sm_${machines})
  set(CMAKE_CUDA_ARCHITECTURES OFF)
endif()
add_compile_options(-Xfatbin=-compress-all)

add_library(
  logaddexp_cuda STATIC
  device.cu
  rows/exact_sums.cu
  rows/products.cu
  rows/run.cu
  rows/scan_derivatives.cu
  rows/scans.cu
  rows/softmax.cu
  rows/sum_gradients.cu
  rows/summaries.cu
  rows/summary_gradients.cu
  rows/sums.cu)
add_for_each_operation(logaddexp_cuda pairs/kernels.cu)
# The static runtime looks for the driver only when called, so the library loads without one.
target_link_libraries(logaddexp_cuda PUBLIC logaddexp_core CUDA::cudart_static)
