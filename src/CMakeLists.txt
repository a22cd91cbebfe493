add_library(
  logaddexp_core STATIC core/chain.cpp core/lists.cpp core/loops.cpp core/overlap.cpp
                        core/pairwise.cpp core/plan.cpp core/product.cpp core/rows.cpp core/shape.cpp)
target_include_directories(logaddexp_core PUBLIC . ${PROJECT_SOURCE_DIR}/include)

add_subdirectory(cpu)
add_subdirectory(cuda)

add_library(logaddexp_dispatch STATIC dispatch/dispatch.cpp)
target_link_libraries(logaddexp_dispatch PUBLIC logaddexp_cpu logaddexp_cuda)

# The shared library and the Python extension each hold a copy.
add_library(logaddexp_api OBJECT api/chains.cpp api/conversions.cpp api/cuda.cpp api/errors.cpp
                                 api/logaddexp.cpp api/pairs.cpp api/tokens.cpp)
target_compile_definitions(logaddexp_api PRIVATE LOGADDEXP_VERSION="${PROJECT_VERSION}")
target_link_libraries(logaddexp_api PRIVATE logaddexp_dispatch)

add_library(logaddexp SHARED $<TARGET_OBJECTS:logaddexp_api>)
add_library(logaddexp::logaddexp ALIAS logaddexp)
target_compile_features(logaddexp PUBLIC cxx_std_20)
target_include_directories(logaddexp PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(logaddexp PRIVATE logaddexp_dispatch)
# The pool's threads run this code until the process ends, so dlclose() must not unmap it.
target_link_options(logaddexp PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
# Before 1.0, each minor version may change the binary interface.
set_target_properties(
  logaddexp PROPERTIES VERSION ${PROJECT_VERSION}
                       SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS logaddexp EXPORT logaddexp-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/logaddexp TYPE INCLUDE)

# CANN compiles the core too.
set_target_properties(logaddexp_core PROPERTIES CXX_STANDARD 17)

add_subdirectory(cann)
add_subdirectory(emulation/acl)
add_subdirectory(emulation/sim)
add_subdirectory(aclnn)
