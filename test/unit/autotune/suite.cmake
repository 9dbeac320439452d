taffo_add_unit_test(autotune)
target_include_directories(test-autotune PRIVATE ${PROJECT_SOURCE_DIR}/runtime)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
# The samples' errors, and that versions serve them; no wall time is judged.
add_test(NAME accuracy.autotune
         COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/bench autotune --check
                 --bin ${PROJECT_BINARY_DIR}/bin)
