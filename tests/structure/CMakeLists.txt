set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME layers COMMAND bash ${here}/layers_test.sh)
foreach(library logaddexp logaddexp_acl)
  add_test(NAME symbols_${library} COMMAND bash ${here}/symbols_test.sh $<TARGET_FILE:${library}>
                                           ${here}/lib${library}.txt)
endforeach()
