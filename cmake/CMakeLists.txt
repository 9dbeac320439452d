# The package, for the build tree and for an installation alike.
include(CMakePackageConfigHelpers)
set(Folder lib/cmake/Taffo)
set(Version ${PROJECT_BINARY_DIR}/${Folder}/TaffoConfigVersion.cmake)
# A project that cross-compiles for 32 bits uses the same tools.
write_basic_package_version_file(${Version} COMPATIBILITY SameMinorVersion
                                 ARCH_INDEPENDENT)
set(Modules TaffoConfig.cmake TaffoBoards.cmake TaffoTargets.cmake
    TaffoProfiles.cmake TaffoTwins.cmake)
foreach(Module IN LISTS Modules)
  configure_file(${Module} ${PROJECT_BINARY_DIR}/${Folder}/${Module} COPYONLY)
endforeach()
install(FILES ${Modules} ${Version} DESTINATION ${Folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/taffo)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/taffo)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME taffo)
set(CPACK_PACKAGE_CONTACT "The Taffo project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
file(STRINGS ${PROJECT_SOURCE_DIR}/scripts/packages.txt Needed REGEX " +run$")
list(TRANSFORM Needed REPLACE " .*" "")
list(JOIN Needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
include(CPack)
