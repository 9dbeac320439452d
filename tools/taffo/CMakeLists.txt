find_library(TAFFO_CLANG_LIBRARY clang-cpp HINTS ${LLVM_LIBRARY_DIR}
             NO_DEFAULT_PATH)
find_path(TAFFO_CLANG_INCLUDE_DIR clang/Driver/Driver.h
          HINTS ${LLVM_INSTALL_PREFIX}/include NO_DEFAULT_PATH)
if(NOT TAFFO_CLANG_LIBRARY OR NOT TAFFO_CLANG_INCLUDE_DIR)
  message(FATAL_ERROR "Taffo needs Clang's libraries; "
                      "install libclang-22-dev and libclang-cpp22-dev")
endif()

add_custom_command(
  OUTPUT Options.inc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen -gen-opt-parser-defs
          -I ${LLVM_INCLUDE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/Options.td
          -o Options.inc
  DEPENDS Options.td
  VERBATIM)
add_custom_target(taffo-options DEPENDS Options.inc)

file(GLOB Sources CONFIGURE_DEPENDS *.cpp)
add_executable(taffo ${Sources})
add_dependencies(taffo taffo-options)
target_include_directories(taffo SYSTEM PRIVATE ${TAFFO_CLANG_INCLUDE_DIR}
                           ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(taffo PRIVATE TaffoPasses ${TAFFO_CLANG_LIBRARY})
taffo_precompile(taffo)
target_compile_definitions(
  taffo PRIVATE TAFFO_VERSION="${PROJECT_VERSION}"
                TAFFO_LLVM_BIN_DIR="${LLVM_TOOLS_BINARY_DIR}"
                TAFFO_LLVM_LIB_DIR="${LLVM_LIBRARY_DIR}"
                TAFFO_CROSS_ROOT="${TAFFO_CROSS_ROOT}")
set_target_properties(taffo PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
install(TARGETS taffo RUNTIME DESTINATION bin)
