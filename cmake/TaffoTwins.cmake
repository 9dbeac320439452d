# Second builds of a target: its float twin, and the program that profiles it.

macro(_taffo_list_twin_properties)
  set(Lists SOURCES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS
      COMPILE_FEATURES PRECOMPILE_HEADERS LINK_LIBRARIES LINK_OPTIONS
      LINK_DIRECTORIES LINK_DEPENDS)
  set(Values COMPILE_FLAGS LINK_FLAGS LINKER_LANGUAGE POSITION_INDEPENDENT_CODE
      C_STANDARD C_EXTENSIONS CXX_STANDARD CXX_EXTENSIONS ENABLE_EXPORTS
      EXCLUDE_FROM_ALL SUFFIX UNITY_BUILD)
endmacro()

# Declares Twin as Target is declared, but linked with Option.
function(_taffo_add_variant Target Twin Option)
  add_executable(${Twin})
  # What the directory gives both would otherwise arrive twice.
  _taffo_list_twin_properties()
  foreach(Property IN LISTS Lists)
    set_property(TARGET ${Twin} PROPERTY ${Property})
  endforeach()
  set_property(TARGET ${Target} APPEND PROPERTY TAFFO_VARIANTS ${Twin})
  foreach(Property BOARD_OPTIONS MODE LINK_OPTIONS RUNNER)
    get_property(${Property} TARGET ${Target} PROPERTY TAFFO_${Property})
  endforeach()
  list(FILTER LINK_OPTIONS EXCLUDE REGEX "^--(report|profile-use)=")
  list(APPEND LINK_OPTIONS ${Option})
  _taffo_register(${Twin} "${BOARD_OPTIONS}" ${MODE} "${LINK_OPTIONS}" "${RUNNER}")
endfunction()

function(_taffo_add_twin Target Twin)
  _taffo_add_variant(${Target} ${Twin} --no-tune)
  # Two Makefiles must not generate one source at the same time.
  add_dependencies(${Twin} ${Target})
  set_property(TARGET ${Target} PROPERTY TAFFO_TWIN ${Twin})
endfunction()

function(_taffo_copy_to_twin Target Twin)
  _taffo_list_twin_properties()
  foreach(Property IN LISTS Lists)
    get_property(Items TARGET ${Target} PROPERTY ${Property})
    if(Property STREQUAL "SOURCES")
      _taffo_list_sources(Items ${Target})
    endif()
    set_property(TARGET ${Twin} APPEND PROPERTY ${Property} ${Items})
  endforeach()
  foreach(Property IN LISTS Values)
    get_property(Value TARGET ${Target} PROPERTY ${Property})
    if(NOT "${Value}" STREQUAL "")
      set_property(TARGET ${Twin} PROPERTY ${Property} "${Value}")
    endif()
  endforeach()
  _taffo_copy_directory_settings(${Target} ${Twin})
endfunction()

# An accuracy test may declare the twin in another directory than the target's.
function(_taffo_copy_directory_settings Target Twin)
  get_target_property(From ${Target} BINARY_DIR)
  get_target_property(To ${Twin} BINARY_DIR)
  if(From STREQUAL To)
    return()
  endif()
  get_property(Definitions DIRECTORY "${From}" PROPERTY COMPILE_DEFINITIONS)
  set_property(TARGET ${Twin} APPEND PROPERTY COMPILE_DEFINITIONS ${Definitions})
  foreach(Language C CXX)
    get_directory_property(Flags DIRECTORY "${From}" DEFINITION CMAKE_${Language}_FLAGS)
    get_directory_property(Own DIRECTORY "${To}" DEFINITION CMAKE_${Language}_FLAGS)
    if(NOT Flags STREQUAL Own)
      set_property(TARGET ${Twin} APPEND PROPERTY COMPILE_OPTIONS
                   "$<$<COMPILE_LANGUAGE:${Language}>:SHELL:${Flags}>")
    endif()
  endforeach()
  _taffo_list_sources(Sources ${Target})
  list(FILTER Sources EXCLUDE REGEX "[$]<")
  foreach(Source IN LISTS Sources)
    foreach(Property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS GENERATED
            HEADER_FILE_ONLY INCLUDE_DIRECTORIES LANGUAGE)
      get_property(Value SOURCE "${Source}" TARGET_DIRECTORY ${Target} PROPERTY ${Property})
      if(Value)
        set_property(SOURCE "${Source}" TARGET_DIRECTORY ${Twin}
                     PROPERTY ${Property} "${Value}")
      endif()
    endforeach()
  endforeach()
endfunction()
