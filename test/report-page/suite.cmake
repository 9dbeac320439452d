find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(TAFFO_CHROMIUM NAMES chromium chromium-browser)

add_test(NAME report-page
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/check.py
                 ${PROJECT_BINARY_DIR}/bin/taffo ${TAFFO_CHROMIUM})
if(NOT TAFFO_CHROMIUM)
  set_tests_properties(report-page PROPERTIES DISABLED ON)
endif()
