add_library(TaffoPlugin MODULE Plugin.cpp)
target_link_libraries(TaffoPlugin PRIVATE TaffoPasses ${CMAKE_DL_LIBS})
taffo_precompile(TaffoPlugin)
set_target_properties(
  TaffoPlugin PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY
                         $<1:${PROJECT_BINARY_DIR}/lib/taffo>)
install(TARGETS TaffoPlugin LIBRARY DESTINATION lib/taffo)
