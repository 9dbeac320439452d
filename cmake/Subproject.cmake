# Taffo under FetchContent or add_subdirectory. It is a compiler, so it must be
# built for this machine, whatever the project's toolchain, and be there before
# the project's targets are declared. So we build it now, on its own.

set(TAFFO_SUBPROJECT_OPTIONS "" CACHE STRING
    "Options for configuring Taffo's own build, such as -DLLVM_DIR=...")

block()
  set(Build "${CMAKE_CURRENT_BINARY_DIR}/tools")
  set(Generator "Unix Makefiles")
  if(CMAKE_GENERATOR MATCHES Ninja)
    set(Generator Ninja)
  endif()
  set(Clean "${CMAKE_COMMAND}" -E env --unset=CC --unset=CXX --unset=CFLAGS
      --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
      "${CMAKE_COMMAND}")
  cmake_host_system_information(RESULT Jobs QUERY NUMBER_OF_LOGICAL_CORES)
  message(STATUS "Building Taffo; the first time takes some minutes")
  execute_process(
    COMMAND ${Clean} -S "${CMAKE_CURRENT_SOURCE_DIR}" -B "${Build}" -G "${Generator}"
            -DTAFFO_BUILD_TESTS=OFF ${TAFFO_SUBPROJECT_OPTIONS}
    OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${Clean} --build "${Build}" --parallel ${Jobs}
                  COMMAND_ERROR_IS_FATAL ANY)
  include("${Build}/lib/cmake/Taffo/TaffoConfig.cmake")
endblock()
