# The libraries that users' programs link, for each variant in docs/runtime.md.
# They are built by custom commands, because a CMake project has only one
# compiler and these need several targets.

find_program(TAFFO_RUNTIME_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR}
             NO_DEFAULT_PATH REQUIRED)
find_program(TAFFO_RUNTIME_AR llvm-ar HINTS ${LLVM_TOOLS_BINARY_DIR}
             NO_DEFAULT_PATH REQUIRED)
find_program(TAFFO_RUNTIME_NM llvm-nm HINTS ${LLVM_TOOLS_BINARY_DIR}
             NO_DEFAULT_PATH REQUIRED)
set(TAFFO_PICOLIBC_DIR ${TAFFO_CROSS_ROOT}/lib/picolibc)

set(Variants host)
set(TaffoFlags_host -fPIC)

# Declares a variant without an operating system, if its C library is there.
macro(_taffo_bare_variant Variant Toolchain Multilib)
  if(EXISTS ${TAFFO_PICOLIBC_DIR}/${Toolchain}/include/picolibc.h)
    list(APPEND Variants ${Variant})
    set(TaffoFastLibc_${Variant}
        ${TAFFO_PICOLIBC_DIR}/${Toolchain}/lib/release/${Multilib}/libc.a)
    set(TaffoFlags_${Variant} ${ARGN} -ffreestanding -nostdlibinc
        -isystem ${TAFFO_PICOLIBC_DIR}/${Toolchain}/include
        -ftls-model=local-exec -fno-unwind-tables -D_DEFAULT_SOURCE
        -D_POSIX_TIMERS -D_POSIX_MONOTONIC_CLOCK)
  else()
    message(WARNING "No runtime for ${Variant}: install picolibc-${Toolchain}")
  endif()
endmacro()

_taffo_bare_variant(rv32imac riscv64-unknown-elf rv32imac/ilp32
  --target=riscv32-unknown-elf -march=rv32imac -mabi=ilp32)
_taffo_bare_variant(rv32imafc riscv64-unknown-elf rv32imafc/ilp32f
  --target=riscv32-unknown-elf -march=rv32imafc -mabi=ilp32f)
foreach(Version v6 v7 v7e)
  _taffo_bare_variant(thumb${Version}m arm-none-eabi thumb/${Version}-m/nofp
    --target=thumb${Version}m-none-eabi -mfloat-abi=soft -fshort-enums)
endforeach()
_taffo_bare_variant(thumbv7em-hard arm-none-eabi thumb/v7e-m+fp/hard
  --target=thumbv7em-none-eabi -mfloat-abi=hard -mfpu=fpv4-sp-d16 -fshort-enums)

file(GLOB ArmHostHeaders /usr/aarch64-linux-gnu/include/c++/*)
if(ArmHostHeaders)
  list(APPEND Variants aarch64-linux-gnu)
  set(TaffoFlags_aarch64-linux-gnu --target=aarch64-linux-gnu -fPIC)
endif()

add_custom_target(taffo-runtime ALL)

# picolibc's default memcpy and memset go byte by byte, and LLVM turns plain
# loops into calls of them. This takes those of its build for speed, and appends
# them to the list Objects.
function(_taffo_add_fast_copies Libc Folder)
  execute_process(COMMAND ${TAFFO_RUNTIME_NM} -A --defined-only ${Libc}
                  OUTPUT_VARIABLE Symbols ERROR_QUIET)
  string(REGEX MATCHALL "[^:\n]+: [0-9a-f]+ T mem(cpy|set)\n" Members "${Symbols}")
  list(TRANSFORM Members REPLACE ":.*" "")
  list(TRANSFORM Members PREPEND ${Folder}/ OUTPUT_VARIABLE Copies)
  if(Members)
    add_custom_command(OUTPUT ${Copies}
      COMMAND ${TAFFO_RUNTIME_AR} x --output=${Folder} ${Libc} ${Members}
      DEPENDS ${Libc} COMMENT "Taking picolibc's fast copies" VERBATIM)
    set(Objects ${Objects} ${Copies} PARENT_SCOPE)
  endif()
endfunction()

# Builds lib/taffo/<variant>/lib<Name>.a from the sources that match SOURCES,
# for each variant that matches the regular expression VARIANTS.
function(taffo_runtime_library Name)
  cmake_parse_arguments(PARSE_ARGV 1 Arg FAST_COPIES VARIANTS SOURCES)
  file(GLOB Sources CONFIGURE_DEPENDS ${Arg_SOURCES})
  list(FILTER Variants INCLUDE REGEX "${Arg_VARIANTS}")
  foreach(Variant IN LISTS Variants)
    set(Folder ${CMAKE_CURRENT_BINARY_DIR}/${Variant}/${Name})
    set(Library ${PROJECT_BINARY_DIR}/lib/taffo/${Variant}/lib${Name}.a)
    file(MAKE_DIRECTORY ${Folder} ${PROJECT_BINARY_DIR}/lib/taffo/${Variant})
    set(Objects)
    foreach(Source IN LISTS Sources)
      cmake_path(GET Source STEM Stem)
      set(Object ${Folder}/${Stem}.o)
      set(Language -Wno-unused-command-line-argument)
      if(Source MATCHES "[.]cpp$")
        set(Language -std=c++20 -fno-exceptions -fno-rtti)
      endif()
      add_custom_command(OUTPUT ${Object}
        COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${TAFFO_RUNTIME_CLANG}
                ${TaffoFlags_${Variant}} ${Language} -O2 -Wall -Wextra
                $<$<BOOL:${TAFFO_WERROR}>:-Werror>
                -ffunction-sections -fdata-sections
                -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
                -I${PROJECT_SOURCE_DIR}/runtime
                -I${PROJECT_SOURCE_DIR}/runtime/include
                -I${PROJECT_SOURCE_DIR}/hero-sysroot
                -I${PROJECT_SOURCE_DIR}/hero-sysroot/include
                -MD -MF ${Object}.d -c ${Source} -o ${Object}
        DEPENDS ${Source} DEPFILE ${Object}.d
        COMMENT "Building ${Stem} for ${Variant}" COMMAND_EXPAND_LISTS VERBATIM)
      list(APPEND Objects ${Object})
    endforeach()
    if(Arg_FAST_COPIES)
      _taffo_add_fast_copies(${TaffoFastLibc_${Variant}} ${Folder})
    endif()
    add_custom_command(OUTPUT ${Library}
      COMMAND ${CMAKE_COMMAND} -E rm -f ${Library}
      COMMAND ${TAFFO_RUNTIME_AR} rcsD ${Library} ${Objects}
      DEPENDS ${Objects} COMMENT "Archiving lib${Name}.a for ${Variant}" VERBATIM)
    add_custom_target(${Name}-${Variant} DEPENDS ${Library})
    add_dependencies(taffo-runtime ${Name}-${Variant})
    install(FILES ${Library} DESTINATION lib/taffo/${Variant})
  endforeach()
endfunction()

# Puts a file under share/taffo, in the build tree and in an installation.
function(taffo_share_file File Folder)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/taffo/${Folder})
  configure_file(${File} ${PROJECT_BINARY_DIR}/share/taffo/${Folder}/ COPYONLY)
  install(FILES ${File} DESTINATION share/taffo/${Folder})
endfunction()

taffo_share_file(include/taffo.h include)
foreach(Header autotune dispatch kernel)
  taffo_share_file(include/taffo/${Header}.h include/taffo)
endforeach()
taffo_share_file(bare-metal/bare-metal.ld "")

taffo_runtime_library(taffo VARIANTS . SOURCES tuned/*.cpp profile/*.cpp)
taffo_runtime_library(taffo-bare-metal VARIANTS ^rv32 FAST_COPIES
  SOURCES bare-metal/*.cpp bare-metal/*.S freestanding/*.cpp)
taffo_runtime_library(taffo-bare-metal VARIANTS ^thumb FAST_COPIES
  SOURCES bare-metal/*.cpp bare-metal/*.S freestanding/Atomics.cpp
          freestanding/Move.cpp)
taffo_runtime_library(taffo-offload VARIANTS "^host|linux"
  SOURCES offload/*.cpp ${PROJECT_SOURCE_DIR}/hero-sysroot/HeroAtomics.cpp)

add_subdirectory(autotune)
add_subdirectory(${PROJECT_SOURCE_DIR}/hero-sysroot ${PROJECT_BINARY_DIR}/hero-sysroot)
