# A firmware with its own toolchain file, start-up code and linker script, for
# QEMU's Cortex-M3 board:
#   cmake -S . -B build --toolchain arm-none-eabi.cmake -DTaffo_DIR=PREFIX/lib/cmake/Taffo
cmake_minimum_required(VERSION 3.25)
project(Firmware LANGUAGES C CXX)

find_package(Taffo REQUIRED)
# This line was add_executable(firmware main.cpp pid.c startup.c).
taffo_add_executable(firmware BOARD cortex-m3 SOURCES main.cpp pid.c startup.c)

add_library(console STATIC console.cpp)
target_link_libraries(firmware PRIVATE console)
set_target_properties(firmware PROPERTIES LINKER_LANGUAGE C)
target_link_options(firmware PRIVATE -nostartfiles -Wl,--gc-sections
                    -T${PROJECT_SOURCE_DIR}/mps2-an385.ld)

enable_testing()
add_test(NAME firmware COMMAND firmware)
set_tests_properties(firmware PROPERTIES PASS_REGULAR_EXPRESSION 6000)
taffo_add_accuracy_test(accuracy TARGET firmware ABSOLUTE 1)
