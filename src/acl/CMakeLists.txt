# The acl runtime and the aclnn operators, for machines without CANN.
include(GNUInstallDirs)

add_library(logaddexp_acl SHARED
  boundary.cpp
  context.cpp
  data_type.cpp
  device.cpp
  event.cpp
  executor.cpp
  generated_wrapper.cpp
  init.cpp
  log_add_exp.cpp
  memory.cpp
  registry.cpp
  settings.cpp
  stream.cpp
  tensor.cpp)
add_library(logaddexp::acl ALIAS logaddexp_acl)

# The headers have a folder of their own, so that installing them never shadows CANN's.
target_include_directories(logaddexp_acl PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/logaddexp-acl>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/logaddexp-acl>)
target_link_libraries(logaddexp_acl PRIVATE logaddexp logaddexp_op_api logaddexp_aclnn logaddexp_sim)
target_link_options(logaddexp_acl PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(logaddexp_acl PROPERTIES
  EXPORT_NAME acl
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH $ORIGIN)

install(TARGETS logaddexp_acl EXPORT logaddexp-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/logaddexp-acl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
