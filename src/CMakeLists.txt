add_library(logaddexp_core STATIC core/backward_plan.cpp core/overlap.cpp core/plan.cpp
                                  core/shape.cpp)
target_include_directories(logaddexp_core PUBLIC . ${PROJECT_SOURCE_DIR}/include)

add_library(
  logaddexp_cpu STATIC cpu/backend.cpp cpu/backward.cpp cpu/isa.cpp cpu/kernel.cpp cpu/reduce.cpp
                       cpu/thread_count.cpp cpu/thread_pool.cpp cpu/tiling.cpp)
target_link_libraries(logaddexp_cpu PUBLIC logaddexp_core hwy::hwy Threads::Threads)
# Only Highway's assertions need its library.
target_link_options(logaddexp_cpu INTERFACE LINKER:--as-needed)
# Elements are copied and compared as integers.
target_compile_options(logaddexp_cpu PRIVATE -fno-strict-aliasing)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  # Highway marks its NEON code +crypto, and GCC will not inline that into an implicit constructor
  # without the mark. No such instruction is emitted, so the kernels run on any Armv8.
  set_source_files_properties(cpu/kernel.cpp PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
endif()

add_subdirectory(cuda)

# The shared library and the Python extension each hold a copy.
add_library(logaddexp_api OBJECT api/conversions.cpp api/cuda.cpp api/logaddexp.cpp)
target_compile_definitions(logaddexp_api PRIVATE LOGADDEXP_VERSION="${PROJECT_VERSION}")
target_link_libraries(logaddexp_api PRIVATE logaddexp_cpu)

add_library(logaddexp SHARED $<TARGET_OBJECTS:logaddexp_api>)
add_library(logaddexp::logaddexp ALIAS logaddexp)
target_compile_features(logaddexp PUBLIC cxx_std_20)
target_include_directories(logaddexp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(logaddexp PRIVATE logaddexp_cpu logaddexp_cuda)
# The pool's threads run this code until the process ends, so dlclose() must not unmap it.
target_link_options(logaddexp PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
set_target_properties(logaddexp PROPERTIES VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS logaddexp EXPORT logaddexp-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/logaddexp TYPE INCLUDE)

# What every aclnn entry checks, on any device. C++17, like the core, since CANN compiles it too.
add_library(logaddexp_aclnn STATIC aclnn/operands.cpp aclnn/status.cpp)
target_include_directories(logaddexp_aclnn PUBLIC ${PROJECT_SOURCE_DIR}/include/logaddexp-acl)
target_link_libraries(logaddexp_aclnn PUBLIC logaddexp_core)
set_target_properties(logaddexp_core logaddexp_aclnn PROPERTIES CXX_STANDARD 17)

add_subdirectory(ascend/sim)
add_subdirectory(acl)
