find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME scripts
         COMMAND Python3::Interpreter -m unittest discover -s ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(scripts PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts:${PROJECT_SOURCE_DIR}/test/random;TAFFO_BIN=${PROJECT_BINARY_DIR}/bin")

# The benchmarks' errors only: no test judges a wall time.
foreach(Suite polybench fpbench axbench)
  add_test(NAME accuracy.${Suite}
           COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/bench ${Suite} --check
                   --board host-soft --repeats 1 --bin ${PROJECT_BINARY_DIR}/bin)
endforeach()
