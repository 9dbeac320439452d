cmake_minimum_required(VERSION 3.25)

if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Subproject.cmake)
  return()
endif()

# CMake's own choice is -O3, which takes longer to build.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of a Release build")

project(Taffo VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Turns annotated floating-point C and C++ into fixed point")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(TAFFO_BUILD_TESTS "Build Taffo's tests" ON)
option(TAFFO_WERROR "Treat compiler warnings as errors" OFF)
set(TAFFO_CROSS_ROOT /usr CACHE PATH
    "The prefix that holds lib/picolibc and the cross compilers' lib/gcc")

find_package(LLVM 22.1 QUIET CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "Taffo needs LLVM 22.1; install llvm-22-dev, or set "
                      "LLVM_DIR. Versions seen: ${LLVM_CONSIDERED_VERSIONS}")
endif()
find_package(nlohmann_json 3.11 QUIET)
if(NOT nlohmann_json_FOUND)
  message(FATAL_ERROR "Taffo needs nlohmann/json; install nlohmann-json3-dev")
endif()

add_compile_options(-Wall -Wextra $<$<BOOL:${TAFFO_WERROR}>:-Werror>)
# GCC 12 raises these inside LLVM's headers and std::string, once it has inlined them.
# scripts/lint runs Clang's counterparts.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-array-bounds -Wno-maybe-uninitialized -Wno-nonnull
                      -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)
  # As Clang does, inline functions although they are position-independent.
  add_compile_options(-fno-semantic-interposition)
endif()

# The build tree has the layout of an installation, so both run the same way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(TaffoLLVM INTERFACE)
target_include_directories(TaffoLLVM SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(TaffoLLVM INTERFACE LLVM)

include(cmake/Precompiled.cmake)

add_subdirectory(boards)
add_subdirectory(passes)
add_subdirectory(tools/taffo)
add_subdirectory(tools/plugin)
add_subdirectory(runtime)
add_subdirectory(tools/taffo-run)
add_subdirectory(tools/taffo-compare)
add_subdirectory(cmake)

if(TAFFO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
