find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy
                                             ${SKBUILD_SABI_COMPONENT})
execute_process(
  COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The stable ABI is used only if the wheel asks for it.
nanobind_add_module(
  _native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/arrays.cpp
  native/jax/handlers.cpp
  native/module.cpp
  native/plain_methods.cpp
  native/switch.cpp
  native/torch/host.cpp
  native/torch/pairwise.cpp
  native/torch/pool.cpp
  native/torch/rows.cpp
  native/torch/through_c.cpp
  native/torch/through_python.cpp
  native/ufuncs.cpp)
get_target_property(runtime _native LINK_LIBRARIES) # nanobind's, whose name depends on the ABI
list(FILTER runtime INCLUDE REGEX nanobind)
target_compile_options(${runtime} PRIVATE -Wno-shadow)
target_link_libraries(_native PRIVATE logaddexp_api logaddexp_dispatch Python::NumPy
                                      ${CMAKE_DL_LIBS})
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

set(package ${CMAKE_CURRENT_BINARY_DIR}/logaddexp)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
nanobind_add_stub(_native_stub MODULE _native OUTPUT ${package}/_native.pyi PYTHON_PATH ${package}
                  PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt DEPENDS _native)

if(SKBUILD)
  install(TARGETS _native DESTINATION logaddexp COMPONENT python)
  install(FILES ${package}/_native.pyi DESTINATION logaddexp COMPONENT python)
  if(LOGADDEXP_NOTICES) # a folder, from tools/wheel.sh
    install(DIRECTORY ${LOGADDEXP_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses
            COMPONENT python)
  endif()
  return()
endif()

# For the tests, the benchmark and mypy, this build folder holds the whole package.
file(MAKE_DIRECTORY ${package})
file(GLOB entries ${package}/*)
foreach(entry ${entries})
  if(NOT EXISTS ${entry}) # a link whose source is gone, which a build could write through
    file(REMOVE ${entry})
  endif()
endforeach()
file(GLOB entries CONFIGURE_DEPENDS logaddexp/*)
foreach(entry ${entries})
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()
