find_path(TAFFO_UNICORN_INCLUDE_DIR unicorn/unicorn.h)
find_library(TAFFO_UNICORN_LIBRARY unicorn)
if(NOT TAFFO_UNICORN_INCLUDE_DIR OR NOT TAFFO_UNICORN_LIBRARY)
  message(FATAL_ERROR "taffo-run needs the Unicorn emulator: install libunicorn-dev")
endif()

# A folder includes only those listed before it: program timing machine hero.
file(GLOB Sources CONFIGURE_DEPENDS */*.cpp)
add_library(TaffoVirtualBoard STATIC ${Sources}
            ${PROJECT_SOURCE_DIR}/runtime/profile/ProfileFile.cpp)
target_include_directories(TaffoVirtualBoard PUBLIC . ${PROJECT_SOURCE_DIR}/runtime
                           ${PROJECT_SOURCE_DIR}/hero-sysroot)
target_include_directories(TaffoVirtualBoard SYSTEM PUBLIC ${TAFFO_UNICORN_INCLUDE_DIR})
target_link_libraries(TaffoVirtualBoard PUBLIC TaffoLLVM ${TAFFO_UNICORN_LIBRARY})
# Tests and benchmarks spend their time here, whatever the build type.
target_compile_options(TaffoVirtualBoard PRIVATE -O2)

add_executable(taffo-run Main.cpp)
target_link_libraries(taffo-run PRIVATE TaffoVirtualBoard)
target_compile_definitions(taffo-run PRIVATE TAFFO_VERSION="${PROJECT_VERSION}")
install(TARGETS taffo-run)
