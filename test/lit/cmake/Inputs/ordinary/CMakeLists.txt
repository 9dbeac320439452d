cmake_minimum_required(VERSION 3.25)
project(Ordinary LANGUAGES C CXX)
enable_testing()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Taffo 0.1 REQUIRED)
add_subdirectory(filter)
add_subdirectory(plain)

add_custom_command(OUTPUT generated/steps.h DEPENDS ${PROJECT_SOURCE_DIR}/steps.h
                   COMMAND ${CMAKE_COMMAND} -E copy
                           ${PROJECT_SOURCE_DIR}/steps.h generated/steps.h)
add_custom_target(generate DEPENDS generated/steps.h)

function(finish Target)
  add_dependencies(${Target} generate)
  target_sources(${Target} PRIVATE label.cpp)
  target_include_directories(${Target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_compile_definitions(${Target} PRIVATE
                             $<$<COMPILE_LANGUAGE:CXX>:LABEL="a b">)
  target_compile_options(${Target} PRIVATE -Wall -Werror
                         $<$<C_COMPILER_ID:GNU>:-Wlogical-op -fno-tree-vrp>)
  target_precompile_headers(${Target} PRIVATE <stdio.h>)
  add_test(NAME ${Target} COMMAND ${Target})
  set_tests_properties(${Target} PROPERTIES
                       PASS_REGULAR_EXPRESSION "^a b 3 0[.](99|100)")
endfunction()
set_source_files_properties(main.c PROPERTIES COMPILE_DEFINITIONS OFFSET=2)

taffo_add_executable(native BOARD host-soft SOURCES main.c FLOAT_TWIN twin
                     SET $<$<CONFIG:Debug>:overflow=saturate>
                     REPORT native-$<CONFIG>.json)
target_link_libraries(native PRIVATE filter-host plain)
finish(native)
install(TARGETS native)
taffo_add_accuracy_test(accuracy TARGET native ABSOLUTE 1e-3)

taffo_add_executable(firmware BOARD board.json SOURCES main.c plain/plain.c)
target_link_libraries(firmware PRIVATE filter-arm m)
finish(firmware)
taffo_add_accuracy_test(firmware-accuracy TARGET firmware RELATIVE 1e-3)

# The project's own compiler links a tuned library.
add_executable(untuned main.c)
target_link_libraries(untuned PRIVATE filter-host plain)
finish(untuned)
