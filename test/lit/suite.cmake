# One test for each folder. To run a single file:
#   lit -v BUILD/test/lit/driver/link.c
find_program(TAFFO_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
if(NOT TAFFO_LIT)
  message(FATAL_ERROR "The tests need lit; install llvm-22-tools")
endif()
set(Sanitizer)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*address")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so
                  OUTPUT_VARIABLE Sanitizer OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/lit.site.cfg.py.in lit/lit.site.cfg.py
               @ONLY)
file(GLOB Entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR}
     ${CMAKE_CURRENT_LIST_DIR}/*)
list(FILTER Entries EXCLUDE REGEX "[.]|^Inputs$|^__")
foreach(Folder IN LISTS Entries)
  add_test(NAME lit.${Folder}
           COMMAND ${TAFFO_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}/lit/${Folder})
endforeach()
