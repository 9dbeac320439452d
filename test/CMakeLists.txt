find_package(GTest QUIET)
if(NOT GTest_FOUND)
  message(FATAL_ERROR "The tests need GoogleTest; install libgtest-dev, or "
                      "configure with -DTAFFO_BUILD_TESTS=OFF")
endif()

# One GoogleTest program from the sources of a folder under unit/.
function(taffo_add_unit_test Folder)
  file(GLOB Sources CONFIGURE_DEPENDS
       ${PROJECT_SOURCE_DIR}/test/unit/${Folder}/*.cpp)
  add_executable(test-${Folder} ${Sources})
  target_link_libraries(test-${Folder} PRIVATE GTest::gtest_main ${ARGN})
  if(TaffoPasses IN_LIST ARGN)
    taffo_precompile(test-${Folder})
  endif()
  target_compile_definitions(test-${Folder} PRIVATE
                             TAFFO_BOARD_DIR="${PROJECT_SOURCE_DIR}/boards")
  set_target_properties(test-${Folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                        ${PROJECT_BINARY_DIR}/test)
  add_test(NAME unit.${Folder} COMMAND test-${Folder})
endfunction()

file(GLOB_RECURSE Suites CONFIGURE_DEPENDS */suite.cmake)
foreach(Suite IN LISTS Suites)
  include(${Suite})
endforeach()
