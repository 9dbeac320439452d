# Five larger programs. Each is tuned from its annotations, and again from a
# profile with the annotations left out.
cmake_minimum_required(VERSION 3.25)
project(Applications LANGUAGES C CXX)

find_package(Taffo REQUIRED)
set(SCALE 1 CACHE STRING "Multiplies each program's work")
add_compile_definitions(SCALE=${SCALE})
link_libraries(m)
enable_testing()

foreach(Source motor.c keywords.c drone.c oximeter.c modem.cpp)
  cmake_path(GET Source STEM Name)
  # RV32 has no C++ library.
  set(Board cv32e40p)
  if(Source MATCHES "cpp$")
    set(Board cortex-m3)
  endif()
  taffo_add_executable(${Name} BOARD ${Board} SOURCES ${Source}
                       FLOAT_TWIN ${Name}-float)
  taffo_add_executable(${Name}-profiled BOARD ${Board} SOURCES ${Source}
                       PROFILE_RUN)
  target_compile_definitions(${Name}-profiled PRIVATE UNANNOTATED)
  add_test(NAME ${Name} COMMAND ${Name})
  add_test(NAME ${Name}-profiled COMMAND ${Name}-profiled)
endforeach()
