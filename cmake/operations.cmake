# The names and descriptors that src/ops/all.h lists.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/ops/all.h)
file(READ src/ops/all.h text)
string(REGEX MATCHALL "\n  X\\([^)]+" entries "${text}")
list(TRANSFORM entries REPLACE ".*\\((.+), .+" "\\1" OUTPUT_VARIABLE operations)
list(TRANSFORM entries REPLACE ".*, " "" OUTPUT_VARIABLE descriptors)

# add_for_each_operation(<library> <source> [libraries that it needs]) compiles the source into the
# library once for each operation.
function(add_for_each_operation library source)
  foreach(name descriptor IN ZIP_LISTS operations descriptors)
    set(objects ${library}_${name})
    add_library(${objects} OBJECT ${source})
    target_compile_definitions(
      ${objects} PRIVATE LOGADDEXP_OP=${descriptor} LOGADDEXP_FORMULAS="ops/${name}/formulas-inl.h")
    target_link_libraries(${objects} PRIVATE logaddexp_core ${ARGN})
    target_sources(${library} PRIVATE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()
