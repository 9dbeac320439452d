# PROFILE_RUN and PROFILE_USE; see docs/profiles.md.

# Reads the caller's Arg_ values.
function(_taffo_add_profiles Target)
  set(Profiles)
  foreach(File IN LISTS Arg_PROFILE_USE)
    if(NOT File MATCHES "^[$]<")
      cmake_path(ABSOLUTE_PATH File NORMALIZE)
    endif()
    list(APPEND Profiles "${File}")
  endforeach()
  if(DEFINED Arg_PROFILE_RUN AND NOT Arg_NO_TUNE)
    _taffo_add_profile_run(File ${Target} "${Arg_PROFILE_RUN}")
    list(APPEND Profiles "${File}")
  endif()
  set_property(TARGET ${Target} PROPERTY TAFFO_PROFILES "${Profiles}")
  list(TRANSFORM Profiles PREPEND --profile-use=)
  set_property(TARGET ${Target} APPEND PROPERTY TAFFO_LINK_OPTIONS ${Profiles})
endfunction()

# Sets Result to a profile that is made anew whenever the program changes, or a
# file among its arguments.
function(_taffo_add_profile_run Result Target Arguments)
  _taffo_add_variant(${Target} ${Target}-profiling --profile-generate)
  set_property(TARGET ${Target}-profiling PROPERTY EXCLUDE_FROM_ALL TRUE)
  get_property(Runner TARGET ${Target} PROPERTY TAFFO_RUNNER)
  if(NOT Runner AND CMAKE_CROSSCOMPILING)
    if(NOT CMAKE_CROSSCOMPILING_EMULATOR)
      message(FATAL_ERROR "${Target}: PROFILE_RUN can't run this toolchain's "
                          "programs; profile on the host, and give PROFILE_USE")
    endif()
    set(Runner ${CMAKE_CROSSCOMPILING_EMULATOR})
  endif()
  set(Inputs)
  foreach(Argument IN LISTS Arguments)
    if(IS_ABSOLUTE "${Argument}" AND EXISTS "${Argument}" AND NOT IS_DIRECTORY "${Argument}")
      list(APPEND Inputs "${Argument}")
    endif()
  endforeach()

  set(File "${CMAKE_CURRENT_BINARY_DIR}/${Target}.profile")
  get_property(IsMultiConfig GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(IsMultiConfig)
    set(File "${CMAKE_CURRENT_BINARY_DIR}/${Target}-$<CONFIG>.profile")
  endif()
  # A run that fails must not leave a profile that looks up to date.
  add_custom_command(OUTPUT "${File}"
    COMMAND "${CMAKE_COMMAND}" -E rm -f "${File}" "${File}.part"
    COMMAND "${CMAKE_COMMAND}" -E env "TAFFO_PROFILE=${File}.part" ${Runner}
            $<TARGET_FILE:${Target}-profiling> ${Arguments} > "${File}.out"
    COMMAND "${CMAKE_COMMAND}" -E rename "${File}.part" "${File}"
    DEPENDS ${Target}-profiling ${Inputs} BYPRODUCTS "${File}.out"
    COMMENT "Profiling ${Target}" VERBATIM)
  add_custom_target(${Target}-profile DEPENDS "${File}")
  add_dependencies(${Target} ${Target}-profile)
  set(${Result} "${File}" PARENT_SCOPE)
endfunction()
