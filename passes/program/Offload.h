// Joins the two compiles of an OpenMP program, and later parts them again.
//
// Between pairOffloads and finishOffloads, a target region is three things:
// - a host function with KernelAttribute, called when the launch fails;
// - a private string with that attribute's value, which is the region argument
//   of __tgt_target_kernel;
// - an external device function of that name, with the same attribute and the
//   same parameters: ptr for ptr, and i64 for the bits of a scalar.
// A variable that is `declare target` is external on both sides, under the name
// that its SharedAttribute holds.

#ifndef TAFFO_PROGRAM_OFFLOAD_H
#define TAFFO_PROGRAM_OFFLOAD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace llvm {
class GlobalValue;
class Module;
} // namespace llvm

namespace taffo {

/// Starts Clang's names for a target region and for what is outlined from it.
inline constexpr llvm::StringLiteral KernelPrefix = "__omp_offloading_";
inline constexpr llvm::StringLiteral KernelAttribute = "taffo-kernel";
inline constexpr llvm::StringLiteral SharedAttribute = "taffo-shared";
/// On a shared variable that code outside the two modules may use.
inline constexpr llvm::StringLiteral ExportedAttribute = "taffo-exported";

/// The device's name for each function that has another on the host.
using ParentNames = llvm::StringMap<std::string>;

/// What the device's compile reads to learn the host's target regions.
std::unique_ptr<llvm::Module> listOffloads(const llvm::Module &Host,
                                           const ParentNames &Parents);

/// Brings one source file into the form above. \p UnitId tells its names from
/// those of other files.
llvm::Error pairOffloads(llvm::Module &Host, llvm::Module &Device,
                         const ParentNames &Parents, llvm::StringRef UnitId);

/// Whether \p Symbol is external only so that the other side can find it.
bool isOffloadSymbol(const llvm::GlobalValue &Symbol);

void markExportedVariables(
    llvm::Module &Host, llvm::Module &Device,
    llvm::function_ref<bool(const llvm::GlobalValue &OnHost,
                            const llvm::GlobalValue &OnDevice)>
        IsExported);

/// Removes the kernels whose launch is no longer in \p Host.
void dropUnlaunchedKernels(const llvm::Module &Host, llvm::Module &Device);

/// Gives kernels and shared variables the form that the runtime expects.
void finishOffloads(llvm::Module &Host, llvm::Module &Device);

} // namespace taffo

#endif // TAFFO_PROGRAM_OFFLOAD_H
