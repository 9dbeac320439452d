find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME random
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/run.py
                 --bin ${PROJECT_BINARY_DIR}/bin --min-converted 0.5
                 --keep ${PROJECT_BINARY_DIR}/test/random-failures)

# A converted float that is extended in code that stays float is rounded first.
add_test(NAME random.extended-float
         COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/test/random/run.py
                 --bin ${PROJECT_BINARY_DIR}/bin --seed 52189 --count 1
                 --min-converted 0.4
                 --keep ${PROJECT_BINARY_DIR}/test/random-failures)
