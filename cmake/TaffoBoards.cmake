# Asks the installed tools about a board, and relates it to the project's own
# toolchain. All of this is private.

# Runs one of our programs and sets Output, or stops with its message.
function(_taffo_run Output Target Tool Packages)
  get_property(Prefix GLOBAL PROPERTY TAFFO_PREFIX)
  execute_process(COMMAND "${Prefix}/bin/${Tool}" ${ARGN} RESULT_VARIABLE Status
                  OUTPUT_VARIABLE Text ERROR_VARIABLE Message)
  if(Status EQUAL 1 AND Message MATCHES "error: ")
    # Indented lines are printed as they are.
    string(REPLACE "\n" "\n " Message "${Message}")
    message(FATAL_ERROR "Taffo can't build ${Target}:\n ${Message}")
  elseif(NOT Status EQUAL 0)
    message(FATAL_ERROR "${Prefix}/bin/${Tool} doesn't start (${Status}); "
                        "install ${Packages}\n ${Message}")
  endif()
  set(${Output} "${Text}" PARENT_SCOPE)
endfunction()

# Sets Output to the family of processors that a triple belongs to.
function(_taffo_family Output Triple)
  string(REGEX MATCH "^[^-\n]*" Family "${Triple}")
  string(REGEX REPLACE "^(thumb|arm).*" "arm" Family "${Family}")
  string(REGEX REPLACE "^riscv.*" "riscv" Family "${Family}")
  set(${Output} "${Family}" PARENT_SCOPE)
endfunction()

function(_taffo_require_matching_compiler Target Triple)
  set(Language C)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set(Language CXX)
  endif()
  set(Machine "${CMAKE_${Language}_COMPILER_TARGET}")
  if(NOT Machine)
    execute_process(COMMAND "${CMAKE_${Language}_COMPILER}" -dumpmachine
                    OUTPUT_VARIABLE Machine OUTPUT_STRIP_TRAILING_WHITESPACE)
  endif()
  _taffo_family(Ours "${Triple}")
  _taffo_family(Theirs "${Machine}")
  if(NOT Ours STREQUAL Theirs)
    message(FATAL_ERROR
            "The board of ${Target} is ${Triple}, but the project's toolchain "
            "builds for ${Machine}. Choose a BOARD with that processor, or "
            "configure without the toolchain file.")
  endif()
endfunction()

# For the board that the options in ARGN select, sets in the caller:
#   Mode      --adopt or --replace: whether the project's toolchain links
#   Offloads  whether it has an accelerator
#   Runner    what starts its programs, if anything must
function(_taffo_inspect_board Target)
  set(Llvm "clang-22, libclang-cpp22 and lld-22")
  _taffo_run(Profile ${Target} taffo "${Llvm}" ${ARGN} --print-board)
  string(JSON Triple GET "${Profile}" main triple)
  string(JSON Cores ERROR_VARIABLE Missing GET "${Profile}" accelerator triple)

  set(Mode --adopt)
  if(CMAKE_CROSSCOMPILING)
    _taffo_require_matching_compiler(${Target} "${Triple}")
  elseif(NOT Triple STREQUAL "native")
    set(Mode --replace)
  endif()
  _taffo_run(Unused ${Target} taffo "${Llvm}" ${ARGN} --check-board ${Mode} cc)

  set(Runner "${CMAKE_CROSSCOMPILING_EMULATOR}")
  if(Mode STREQUAL "--replace")
    get_target_property(Runner Taffo::taffo-run IMPORTED_LOCATION)
  endif()
  if(Mode STREQUAL "--replace" OR NOT Missing)
    _taffo_run(Unused ${Target} taffo-run libunicorn2 --version)
  endif()
  if(Mode STREQUAL "--replace" AND Triple MATCHES "^aarch64")
    find_program(TAFFO_QEMU_AARCH64 qemu-aarch64)
    if(NOT TAFFO_QEMU_AARCH64)
      message(FATAL_ERROR "${Target} needs qemu-aarch64; install qemu-user")
    endif()
  endif()

  set(Mode ${Mode} PARENT_SCOPE)
  set(Runner "${Runner}" PARENT_SCOPE)
  string(COMPARE EQUAL "${Missing}" NOTFOUND Offloads)
  set(Offloads ${Offloads} PARENT_SCOPE)
endfunction()
