cmake_minimum_required(VERSION 3.25)
project(Autotune LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(BOARD host CACHE STRING "host, or host-soft to use versions however fast")
set(SETTINGS "" CACHE STRING "Keys of the board's profile, as key=value")
find_package(Taffo REQUIRED)
enable_testing()

foreach(Name blackscholes fft inversek2j jmeint kmeans sobel)
  taffo_add_kernel(${Name}-kernel FUNCTION ${Name} SOURCES kernels/${Name}.c
                   BOARD ${BOARD} SET ${SETTINGS})
  add_executable(${Name} ${Name}.cpp)
  target_link_libraries(${Name} PRIVATE ${Name}-kernel)
  add_test(NAME ${Name} COMMAND ${Name})

  # Only for comparison: the same kernel, tuned once for all classes.
  taffo_add_library(${Name}-static SOURCES kernels/${Name}.c
                    BOARD ${BOARD} SET ${SETTINGS})
  target_compile_options(${Name}-static PRIVATE -Wno-taffo)
  target_compile_definitions(${Name}-static PRIVATE ${Name}=${Name}Static)
  target_link_libraries(${Name} PRIVATE ${Name}-static)
endforeach()

add_executable(dispatch dispatch.cpp)
target_link_libraries(dispatch PRIVATE inversek2j-kernel)
