# Package files for find_package() and pkg-config. Both find the prefix from where they lie.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/logaddexp)
install(
  EXPORT logaddexp-targets
  FILE logaddexp-config.cmake
  NAMESPACE logaddexp::
  DESTINATION ${package_dir})
write_basic_package_version_file(logaddexp-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/logaddexp-config-version.cmake DESTINATION ${package_dir})

function(install_pkg_config name library include_dir description)
  file(RELATIVE_PATH to_include_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${include_dir})
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/pkg-config.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_pkg_config(logaddexp logaddexp ${CMAKE_INSTALL_FULL_INCLUDEDIR} "${PROJECT_DESCRIPTION}")
install_pkg_config(logaddexp-acl logaddexp_acl ${CMAKE_INSTALL_FULL_INCLUDEDIR}/logaddexp-acl
                   "aclnnLogAddExp and the acl runtime, for machines without CANN")
