# liblogaddexp_acl.so: the aclnn front end on the stand-ins for CANN.

# What CANN compiles too, so C++17. The entries are renamed, since host.cpp chooses a device behind
# the real names.
add_library(logaddexp_aclnn STATIC ascend.cpp operands.cpp)
set_target_properties(logaddexp_aclnn PROPERTIES CXX_STANDARD 17)
target_compile_definitions(
  logaddexp_aclnn PRIVATE aclnnLogAddExpGetWorkspaceSize=simulated_phase_one
                          aclnnLogAddExp=simulated_phase_two
                          aclnnLogAddExp2GetWorkspaceSize=simulated_phase_one_in_base_2
                          aclnnLogAddExp2=simulated_phase_two_in_base_2)
target_link_libraries(logaddexp_aclnn PRIVATE logaddexp_cann logaddexp_acl_runtime)

# Only the CANN package links this. It is compiled here so that every build checks it.
add_library(logaddexp_cann_builtins OBJECT builtins.cpp)
set_target_properties(logaddexp_cann_builtins PROPERTIES CXX_STANDARD 17)
target_link_libraries(logaddexp_cann_builtins PRIVATE logaddexp_acl_runtime)

add_library(logaddexp_acl SHARED host.cpp settings.cpp)
add_library(logaddexp::acl ALIAS logaddexp_acl)

# The headers have a folder of their own, so that installing them never shadows CANN's.
target_include_directories(logaddexp_acl PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/logaddexp-acl>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/logaddexp-acl>)
# The CPU path goes through liblogaddexp.so, so that it shares the threads with the program.
target_link_libraries(logaddexp_acl PRIVATE logaddexp logaddexp_aclnn logaddexp_acl_runtime
                                            logaddexp_sim)
target_link_options(logaddexp_acl PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(logaddexp_acl PROPERTIES
  EXPORT_NAME acl
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}
  INSTALL_RPATH $ORIGIN)

install(TARGETS logaddexp_acl EXPORT logaddexp-targets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/logaddexp-acl DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
