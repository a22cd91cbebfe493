# Elements are copied and compared as integers.
add_compile_options(-fno-strict-aliasing)

add_library(
  logaddexp_cpu STATIC
  backend.cpp
  chain/engine.cpp
  chain/exact.cpp
  chain/grid.cpp
  chain/kernels.cpp
  chain/masks.cpp
  chain/sequence.cpp
  chain/totals.cpp
  engine/tile.cpp
  engine/tiling.cpp
  rows/kernels.cpp
  rows/list_row.cpp
  rows/map_kernels.cpp
  rows/matrices.cpp
  rows/product.cpp
  rows/product_float64.cpp
  rows/product_gradients.cpp
  rows/reduce_then_map.cpp
  rows/run_sum.cpp
  rows/scan.cpp
  rows/scan_derivatives.cpp
  rows/sum.cpp
  rows/summarise.cpp
  rows/summary_kernels.cpp
  rows/summation.cpp
  rows/thin_product.cpp
  rows/token_kernels.cpp
  rows/token_panels.cpp
  rows/workspace.cpp
  runtime/cpu_quota.cpp
  runtime/thread_count.cpp
  runtime/thread_pool.cpp
  simd/copy.cpp
  simd/isa.cpp
  simd/sum.cpp)
add_for_each_operation(logaddexp_cpu kernels.cpp hwy::hwy)
target_link_libraries(logaddexp_cpu PUBLIC logaddexp_core hwy::hwy Threads::Threads)
# Only Highway's assertions need its library.
target_link_options(logaddexp_cpu INTERFACE LINKER:--as-needed)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway marks its NEON code +crypto, and GCC will not inline that into an implicit constructor
  # without the mark. No such instruction is emitted, so the kernels run on any Armv8.
  set_source_files_properties(kernels.cpp chain/kernels.cpp rows/kernels.cpp rows/map_kernels.cpp
                              rows/summary_kernels.cpp rows/token_kernels.cpp simd/copy.cpp
                              simd/isa.cpp simd/sum.cpp
                              PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
endif()
