# Not a test: `cmake --build BUILD --target math-cycles` prints the table in
# docs/math.md.
add_executable(measure-math EXCLUDE_FROM_ALL
               ${CMAKE_CURRENT_LIST_DIR}/MeasureMath.cpp)
target_link_libraries(measure-math PRIVATE TaffoPasses)
set_target_properties(measure-math PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                      ${PROJECT_BINARY_DIR}/test)
add_custom_target(math-cycles USES_TERMINAL
  COMMAND measure-math ${PROJECT_BINARY_DIR}/bin ${PROJECT_SOURCE_DIR}/boards
          ${CMAKE_CURRENT_LIST_DIR}/caller.c ${PROJECT_BINARY_DIR}/test/math
  DEPENDS taffo taffo-run taffo-runtime)
