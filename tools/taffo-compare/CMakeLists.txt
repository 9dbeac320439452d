add_executable(taffo-compare Main.cpp)
target_link_libraries(taffo-compare PRIVATE TaffoLLVM)
set_target_properties(
  taffo-compare PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR}
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/taffo>)
install(TARGETS taffo-compare RUNTIME DESTINATION lib/taffo)
