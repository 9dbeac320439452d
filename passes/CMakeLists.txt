# A folder includes only those listed before it:
# numeric board recipes program annotations memory graph ranges precision plan
# tables estimate speculate rewrite choose loops convert report profile * versions.
# The star stands for the pipeline, which is the files beside this one.
function(_taffo_library Name)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE Patterns)
  file(GLOB Sources CONFIGURE_DEPENDS ${Patterns})
  add_library(${Name} STATIC ${Sources})
  target_include_directories(${Name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()

_taffo_library(TaffoNumeric numeric)

_taffo_library(TaffoBoard board)
target_link_libraries(TaffoBoard PUBLIC TaffoLLVM
                      PRIVATE nlohmann_json::nlohmann_json)

_taffo_library(TaffoRecipes recipes)
target_link_libraries(TaffoRecipes PUBLIC TaffoNumeric TaffoBoard)
taffo_precompile(TaffoRecipes)

_taffo_library(TaffoPasses program annotations memory graph ranges precision plan
               tables estimate speculate rewrite choose loops convert
               convert/arithmetic report profile versions)
target_sources(TaffoPasses PRIVATE Pipeline.cpp Simplify.cpp)
# Programs write the profiles that the compiler reads.
target_include_directories(TaffoPasses PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(TaffoPasses PUBLIC TaffoRecipes)
taffo_precompile(TaffoPasses)
