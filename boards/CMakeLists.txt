file(GLOB Profiles CONFIGURE_DEPENDS *.json)
foreach(Profile IN LISTS Profiles)
  cmake_path(GET Profile FILENAME Name)
  configure_file(${Profile} ${PROJECT_BINARY_DIR}/share/taffo/boards/${Name}
                 COPYONLY)
endforeach()
install(FILES ${Profiles} DESTINATION share/taffo/boards)

configure_file(calibrate.c ${PROJECT_BINARY_DIR}/share/taffo/calibrate.c COPYONLY)
install(FILES calibrate.c DESTINATION share/taffo)
