# What the aclnn front end and the emulated runtime share. C++17, since CANN compiles it too.
add_library(logaddexp_cann STATIC status.cpp tensor.cpp)
target_include_directories(logaddexp_cann PUBLIC ${PROJECT_SOURCE_DIR}/include/logaddexp-acl)
target_link_libraries(logaddexp_cann PUBLIC logaddexp_core)
set_target_properties(logaddexp_cann PROPERTIES CXX_STANDARD 17)
