find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME random
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/run.py
                 --bin ${PROJECT_BINARY_DIR}/bin --outputs 3 --min-converted 0.5
                 --keep ${PROJECT_BINARY_DIR}/test/random-failures)

add_test(NAME random.harness
         COMMAND Python3::Interpreter -m unittest discover -s ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(random.harness PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts")
