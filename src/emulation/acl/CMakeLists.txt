# The acl runtime. Objects, since liblogaddexp_acl.so exports their calls and hides an archive's.
add_library(
  logaddexp_acl_runtime OBJECT
  arena.cpp
  boundary.cpp
  composite.cpp
  context.cpp
  data_type.cpp
  dense_copy.cpp
  device.cpp
  event.cpp
  executor.cpp
  init.cpp
  log.cpp
  memory.cpp
  registry.cpp
  stream.cpp
  tensor.cpp)
target_include_directories(logaddexp_acl_runtime PUBLIC include)
target_link_libraries(logaddexp_acl_runtime PUBLIC logaddexp_cann)
