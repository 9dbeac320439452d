taffo_add_unit_test(autotune)
target_include_directories(test-autotune PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
