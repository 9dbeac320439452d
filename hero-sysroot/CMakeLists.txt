# HERO's headers and device runtime. The functions are in runtime/CMakeLists.txt.

taffo_share_file(hero.ld hero-sysroot)
foreach(Folder include device-include/gnu)
  file(GLOB Headers CONFIGURE_DEPENDS ${Folder}/*.h)
  foreach(Header IN LISTS Headers)
    taffo_share_file(${Header} hero-sysroot/${Folder})
  endforeach()
endforeach()

taffo_runtime_library(taffo-hero VARIANTS ^rv32 FAST_COPIES
  SOURCES device/*.cpp device/*.S openmp/*.cpp HeroAtomics.cpp
          ${PROJECT_SOURCE_DIR}/runtime/freestanding/*.cpp)
taffo_runtime_library(taffo-openmp VARIANTS ^aarch64 SOURCES openmp/*.cpp)
