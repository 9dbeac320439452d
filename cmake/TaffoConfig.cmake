# The Taffo package; see docs/cmake.md. It finds its files from its own place,
# so an installation may be moved.

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(Taffo_FOUND FALSE)
  set(Taffo_NOT_FOUND_MESSAGE "Taffo needs CMake 3.25 or later")
  return()
endif()

get_filename_component(Taffo_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
# Functions are global, so what they read must be too.
set_property(GLOBAL PROPERTY TAFFO_PREFIX "${Taffo_PREFIX}")

foreach(_Taffo_Tool taffo taffo-run)
  if(NOT TARGET Taffo::${_Taffo_Tool})
    add_executable(Taffo::${_Taffo_Tool} IMPORTED GLOBAL)
    set_target_properties(Taffo::${_Taffo_Tool} PROPERTIES IMPORTED_LOCATION
                          "${Taffo_PREFIX}/bin/${_Taffo_Tool}")
  endif()
endforeach()
unset(_Taffo_Tool)

if(NOT TARGET Taffo::Headers)
  add_library(Taffo::Headers INTERFACE IMPORTED GLOBAL)
  set_target_properties(Taffo::Headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES
                        "${Taffo_PREFIX}/share/taffo/include")
endif()

if(NOT TARGET Taffo::Autotune)
  add_library(Taffo::Autotune INTERFACE IMPORTED GLOBAL)
  set_target_properties(Taffo::Autotune PROPERTIES
    INTERFACE_LINK_LIBRARIES "Taffo::Headers;${Taffo_PREFIX}/lib/libtaffo-autotune.so")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/TaffoBoards.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TaffoTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TaffoTwins.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/TaffoProfiles.cmake")
cmake_policy(POP)
