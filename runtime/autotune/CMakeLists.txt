# Taffo::Autotune is shared, so that a program needs neither LLVM's headers nor
# its link options.
add_library(taffo-autotune SHARED Engine.cpp Jit.cpp)
target_include_directories(taffo-autotune PRIVATE .. ../include)
target_link_libraries(taffo-autotune PRIVATE TaffoPasses
                      ${PROJECT_BINARY_DIR}/lib/taffo/host/libtaffo.a)
target_link_options(taffo-autotune PRIVATE LINKER:--exclude-libs,ALL
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(taffo-autotune taffo-host)
set_target_properties(taffo-autotune PROPERTIES DEFINE_SYMBOL ""
                      INSTALL_RPATH ${LLVM_LIBRARY_DIR}
                      LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
taffo_precompile(taffo-autotune)
install(TARGETS taffo-autotune LIBRARY DESTINATION lib)
