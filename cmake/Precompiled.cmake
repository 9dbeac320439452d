# One precompiled header for Taffo's own build: parsing LLVM's headers is half of
# what a source costs. A source still includes what it uses, since scripts/lint
# goes without it. So does a build with ccache, whose hits it would spoil.

function(taffo_precompile Target)
  if(TARGET TaffoPrecompiled)
    target_precompile_headers(${Target} REUSE_FROM TaffoPrecompiled)
    # The flags must be the header's, and CMake would give a program -fPIE.
    set_property(TARGET ${Target} PROPERTY POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${Target} PRIVATE -fPIC)
  endif()
endfunction()

if(CMAKE_DISABLE_PRECOMPILE_HEADERS OR CMAKE_CXX_COMPILER_LAUNCHER)
  return()
endif()

file(CONFIGURE OUTPUT Precompiled.cpp CONTENT "")
add_library(TaffoPrecompiled OBJECT ${PROJECT_BINARY_DIR}/Precompiled.cpp)
target_link_libraries(TaffoPrecompiled PRIVATE TaffoLLVM)
target_precompile_headers(TaffoPrecompiled PRIVATE
  <llvm/ADT/MapVector.h> <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h>
  <llvm/ADT/StringSet.h> <llvm/Analysis/LoopInfo.h>
  <llvm/Analysis/ScalarEvolutionExpressions.h> <llvm/Analysis/ValueTracking.h>
  <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h> <llvm/IR/IRBuilder.h>
  <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
  <llvm/Support/Error.h> <llvm/Support/FileSystem.h> <llvm/Support/Path.h> <cmath>
  <deque> <map> <numeric> <set>)
