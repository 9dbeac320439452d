# A tuned target is an ordinary one whose compiler and linker are started
# through taffo. Each compile writes bitcode, and the link tunes all of it.

function(taffo_add_executable Target)
  cmake_parse_arguments(PARSE_ARGV 1 Arg "NO_TUNE;EXCLUDE_FROM_ALL"
                        "BOARD;FLOAT_TWIN;REPORT" "SOURCES;SET;PROFILE_RUN;PROFILE_USE")
  if("PROFILE_RUN" IN_LIST Arg_KEYWORDS_MISSING_VALUES)
    set(Arg_PROFILE_RUN "")
    list(REMOVE_ITEM Arg_KEYWORDS_MISSING_VALUES PROFILE_RUN)
  endif()
  _taffo_check_arguments(taffo_add_executable)
  add_executable(${Target} ${Arg_SOURCES})
  _taffo_tune(${Target})
  _taffo_add_profiles(${Target})
  if(DEFINED Arg_FLOAT_TWIN)
    _taffo_add_twin(${Target} ${Arg_FLOAT_TWIN})
  endif()
endfunction()

function(taffo_add_library Target)
  cmake_parse_arguments(PARSE_ARGV 1 Arg
                        "STATIC;SHARED;OBJECT;NO_TUNE;EXCLUDE_FROM_ALL"
                        "BOARD;REPORT" "SOURCES;SET")
  _taffo_check_arguments(taffo_add_library)
  set(Type STATIC)
  if(Arg_SHARED)
    set(Type SHARED)
  elseif(Arg_OBJECT)
    set(Type OBJECT)
    if(Arg_NO_TUNE OR DEFINED Arg_REPORT)
      message(FATAL_ERROR "${Target} is tuned by the target that links it; "
                          "give NO_TUNE and REPORT there")
    endif()
  endif()
  add_library(${Target} ${Type} ${Arg_SOURCES})
  _taffo_tune(${Target})
endfunction()

function(taffo_add_kernel Target)
  cmake_parse_arguments(PARSE_ARGV 1 Arg "NO_TUNE;EXCLUDE_FROM_ALL"
                        "FUNCTION;BOARD;REPORT" "SOURCES;SET;CLASSES")
  _taffo_check_arguments(taffo_add_kernel)
  if(NOT DEFINED Arg_FUNCTION)
    message(FATAL_ERROR "taffo_add_kernel: name the kernel with FUNCTION")
  endif()
  list(TRANSFORM Arg_CLASSES PREPEND --class= OUTPUT_VARIABLE Classes)
  add_library(${Target} STATIC ${Arg_SOURCES})
  _taffo_tune(${Target} --kernel=${Arg_FUNCTION} ${Classes})
  if(NOT DEFINED Arg_CLASSES)
    target_link_libraries(${Target} INTERFACE Taffo::Autotune)
  endif()
endfunction()

function(taffo_add_accuracy_test Name)
  cmake_parse_arguments(PARSE_ARGV 1 Arg "" "TARGET;ABSOLUTE;RELATIVE" "ARGS")
  _taffo_check_arguments(taffo_add_accuracy_test)
  get_property(Tuned GLOBAL PROPERTY TAFFO_TARGETS)
  if(NOT "${Arg_TARGET}" IN_LIST Tuned)
    message(FATAL_ERROR "taffo_add_accuracy_test: TARGET must name a target of "
                        "taffo_add_executable, not '${Arg_TARGET}'")
  endif()
  if(NOT DEFINED Arg_ABSOLUTE AND NOT DEFINED Arg_RELATIVE)
    message(FATAL_ERROR "taffo_add_accuracy_test: give a tolerance, with "
                        "ABSOLUTE or RELATIVE")
  endif()
  foreach(Kind ABSOLUTE RELATIVE)
    if(NOT DEFINED Arg_${Kind})
      set(Arg_${Kind} 0)
    elseif(NOT Arg_${Kind} MATCHES "^([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$")
      message(FATAL_ERROR "taffo_add_accuracy_test: ${Kind} must be a number, "
                          "not '${Arg_${Kind}}'")
    endif()
  endforeach()

  get_property(Twin TARGET ${Arg_TARGET} PROPERTY TAFFO_TWIN)
  if(NOT Twin)
    set(Twin ${Arg_TARGET}-float)
    _taffo_add_twin(${Arg_TARGET} ${Twin})
  endif()
  get_property(Runner TARGET ${Arg_TARGET} PROPERTY TAFFO_RUNNER)
  get_property(Prefix GLOBAL PROPERTY TAFFO_PREFIX)
  add_test(NAME ${Name}
           COMMAND "${Prefix}/lib/taffo/taffo-compare"
                   ${Arg_ABSOLUTE} ${Arg_RELATIVE}
                   ${Runner} $<TARGET_FILE:${Twin}> ${Arg_ARGS} --versus
                   ${Runner} $<TARGET_FILE:${Arg_TARGET}> ${Arg_ARGS})
endfunction()

function(_taffo_check_arguments Function)
  if(DEFINED Arg_UNPARSED_ARGUMENTS)
    list(GET Arg_UNPARSED_ARGUMENTS 0 First)
    message(FATAL_ERROR "${Function}: unexpected '${First}'; each value follows "
                        "a keyword, such as SOURCES")
  endif()
  list(FILTER Arg_KEYWORDS_MISSING_VALUES EXCLUDE REGEX "^(SOURCES|SET|ARGS)$")
  if(Arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${Function}: ${Arg_KEYWORDS_MISSING_VALUES} needs a value")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "${Function} needs a Ninja or Makefile generator, "
                        "not ${CMAKE_GENERATOR}")
  endif()
endfunction()

# Records the caller's Arg_ values on the target, for _taffo_finish. Further
# arguments are options for the step that tunes.
function(_taffo_tune Target)
  set(Board)
  if(Arg_BOARD MATCHES "[.][jJ][sS][oO][nN]$|/")
    cmake_path(ABSOLUTE_PATH Arg_BOARD NORMALIZE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${Arg_BOARD}")
  endif()
  if(DEFINED Arg_BOARD)
    set(Board "--board=${Arg_BOARD}")
  endif()
  # Link options may hold generator expressions, and a linker launcher may not.
  set(Late ${ARGN})
  foreach(Setting IN LISTS Arg_SET)
    if(Setting MATCHES "[$]<")
      list(APPEND Late "$<$<BOOL:${Setting}>:--set=${Setting}>")
    else()
      list(APPEND Board "--set=${Setting}")
    endif()
  endforeach()
  if(Arg_NO_TUNE)
    list(APPEND Late --no-tune)
  endif()
  if(DEFINED Arg_REPORT)
    if(NOT Arg_REPORT MATCHES "^[$]<TARGET")
      cmake_path(ABSOLUTE_PATH Arg_REPORT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    list(APPEND Late "--report=${Arg_REPORT}")
    set_property(TARGET ${Target} APPEND PROPERTY ADDITIONAL_CLEAN_FILES "${Arg_REPORT}")
  endif()
  if(Arg_EXCLUDE_FROM_ALL)
    set_property(TARGET ${Target} PROPERTY EXCLUDE_FROM_ALL TRUE)
  endif()

  _taffo_inspect_board(${Target} ${Board})
  _taffo_add_headers(${Target} ${Offloads})
  _taffo_register(${Target} "${Board}" ${Mode} "${Late}" "${Runner}")
  get_target_property(Type ${Target} TYPE)
  if(Type STREQUAL "STATIC_LIBRARY")
    # An archiver has no launcher, so its result is tuned afterwards.
    add_custom_command(TARGET ${Target} POST_BUILD
                       COMMAND Taffo::taffo ${Board} ${Late}
                               --tune-archive $<TARGET_FILE:${Target}>
                       COMMAND_EXPAND_LISTS VERBATIM)
  endif()
endfunction()

# taffo knows these folders, but editors read compile_commands.json.
function(_taffo_add_headers Target Offloads)
  get_property(Prefix GLOBAL PROPERTY TAFFO_PREFIX)
  target_include_directories(${Target} SYSTEM PUBLIC
                             "$<BUILD_INTERFACE:${Prefix}/share/taffo/include>")
  if(Offloads)
    target_include_directories(${Target} SYSTEM PRIVATE
                               "${Prefix}/share/taffo/hero-sysroot/include")
  endif()
endfunction()

function(_taffo_register Target Board Mode Late Runner)
  set_target_properties(${Target} PROPERTIES
                        TAFFO_BOARD_OPTIONS "${Board}" TAFFO_MODE ${Mode}
                        TAFFO_LINK_OPTIONS "${Late}" TAFFO_RUNNER "${Runner}"
                        CXX_SCAN_FOR_MODULES OFF)
  if(Mode STREQUAL "--replace" AND CMAKE_VERSION VERSION_LESS 3.29)
    set_property(TARGET ${Target} PROPERTY CROSSCOMPILING_EMULATOR "${Runner}")
  elseif(Mode STREQUAL "--replace")
    set_property(TARGET ${Target} PROPERTY TEST_LAUNCHER "${Runner}")
  endif()
  get_property(Targets GLOBAL PROPERTY TAFFO_TARGETS)
  if(NOT Targets)
    # Only then are the project's own settings, such as ccache, final.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _taffo_finish)
  endif()
  set_property(GLOBAL APPEND PROPERTY TAFFO_TARGETS ${Target})
endfunction()

# Sets Output to the target's sources, with paths that hold in any directory.
function(_taffo_list_sources Output Target)
  foreach(Property SOURCES SOURCE_DIR BINARY_DIR)
    get_property(${Property} TARGET ${Target} PROPERTY ${Property})
  endforeach()
  set(Paths)
  foreach(Path IN LISTS SOURCES)
    if(NOT IS_ABSOLUTE "${Path}" AND EXISTS "${SOURCE_DIR}/${Path}")
      set(Path "${SOURCE_DIR}/${Path}")
    elseif(NOT IS_ABSOLUTE "${Path}" AND NOT SOURCES MATCHES "[$]<[^>]*;"
           AND NOT Path MATCHES "[$]<")
      set(Path "${BINARY_DIR}/${Path}")
    endif()
    list(APPEND Paths "${Path}")
  endforeach()
  set(${Output} "${Paths}" PARENT_SCOPE)
endfunction()

# The project's assembler is for this machine, and CMake has no launcher for it.
# So a simulated board's assembly takes the way of its C.
function(_taffo_take_assembly Target)
  get_property(Mode TARGET ${Target} PROPERTY TAFFO_MODE)
  get_property(Languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER Languages INCLUDE REGEX "^C(XX)?$")
  list(GET Languages 0 Language)
  _taffo_list_sources(Sources ${Target})
  list(FILTER Sources INCLUDE REGEX "[.][sS]$")
  if(Mode STREQUAL "--replace" AND Sources)
    set_property(SOURCE ${Sources} TARGET_DIRECTORY ${Target} PROPERTY LANGUAGE ${Language})
    set_property(SOURCE ${Sources} TARGET_DIRECTORY ${Target} APPEND
                 PROPERTY COMPILE_OPTIONS -xassembler-with-cpp)
    set_source_files_properties(${Sources} TARGET_DIRECTORY ${Target} PROPERTIES
                                SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

function(_taffo_set_launchers Target)
  get_target_property(Taffo Taffo::taffo IMPORTED_LOCATION)
  foreach(Property BOARD_OPTIONS MODE LINK_OPTIONS)
    get_property(${Property} TARGET ${Target} PROPERTY TAFFO_${Property})
  endforeach()
  foreach(Language C CXX)
    get_property(Outer TARGET ${Target} PROPERTY ${Language}_COMPILER_LAUNCHER)
    list(TRANSFORM Outer PREPEND --launcher=)
    set_property(TARGET ${Target} PROPERTY ${Language}_COMPILER_LAUNCHER
                 "${Taffo}" ${BOARD_OPTIONS} -flto ${Outer} ${MODE})
    get_property(Outer TARGET ${Target} PROPERTY ${Language}_LINKER_LAUNCHER)
    set_property(TARGET ${Target} PROPERTY ${Language}_LINKER_LAUNCHER
                 ${Outer} "${Taffo}" ${BOARD_OPTIONS} ${MODE})
  endforeach()
  set_property(TARGET ${Target} APPEND PROPERTY LINK_OPTIONS ${LINK_OPTIONS})
  # Makefiles don't notice a new launcher or a new step after the archiver, but
  # they do notice a new definition.
  string(MD5 Hash "${Taffo};${BOARD_OPTIONS};${LINK_OPTIONS}")
  set_property(TARGET ${Target} APPEND PROPERTY COMPILE_DEFINITIONS
               TAFFO_OPTIONS_${Hash})
endfunction()

# Whoever links a tuned library needs LLVM's OpenMP library ahead of GCC's.
function(_taffo_pass_on_openmp Target)
  get_property(Type TARGET ${Target} PROPERTY TYPE)
  get_property(Mode TARGET ${Target} PROPERTY TAFFO_MODE)
  get_property(Libraries TARGET ${Target} PROPERTY INTERFACE_LINK_LIBRARIES)
  if(Type MATCHES "STATIC|SHARED" AND Mode STREQUAL "--adopt"
     AND NOT CMAKE_CROSSCOMPILING AND Libraries MATCHES "OpenMP::")
    _taffo_run(Folder ${Target} taffo clang-22 -print-llvm-bin-dir)
    string(REGEX REPLACE "bin/\n$" "lib/libomp.so" Library "${Folder}")
    file(REAL_PATH "${Library}" Library)
    set_property(TARGET ${Target} PROPERTY INTERFACE_LINK_LIBRARIES
                 "${Library}" ${Libraries})
  endif()
endfunction()

function(_taffo_finish)
  get_property(Targets GLOBAL PROPERTY TAFFO_TARGETS)
  foreach(Target IN LISTS Targets)
    get_property(Variants TARGET ${Target} PROPERTY TAFFO_VARIANTS)
    foreach(Twin IN LISTS Variants)
      _taffo_copy_to_twin(${Target} ${Twin})
    endforeach()
    get_property(Profiles TARGET ${Target} PROPERTY TAFFO_PROFILES)
    set_property(TARGET ${Target} APPEND PROPERTY LINK_DEPENDS ${Profiles})
    _taffo_take_assembly(${Target})
    _taffo_set_launchers(${Target})
    _taffo_pass_on_openmp(${Target})
  endforeach()
endfunction()
