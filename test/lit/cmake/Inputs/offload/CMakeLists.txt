cmake_minimum_required(VERSION 3.25)
project(Offload LANGUAGES C)
enable_testing()

if(TAFFO_URL)
  include(FetchContent)
  FetchContent_Declare(Taffo GIT_REPOSITORY ${TAFFO_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Taffo)
else()
  find_package(Taffo REQUIRED)
endif()

taffo_add_executable(app BOARD hero SOURCES main.c FLOAT_TWIN app-float
                     REPORT report.json)
target_link_libraries(app PRIVATE m)
add_test(NAME app COMMAND app)
set_tests_properties(app PROPERTIES PASS_REGULAR_EXPRESSION "^21[.]83")
taffo_add_accuracy_test(accuracy TARGET app RELATIVE 1e-4)
