// The tuner as a pass for opt:
//
//   opt -load-pass-plugin lib/taffo/TaffoPlugin.so
//       -passes='taffo<board=cv32e40p;maxBits=16;report=out.json>' in.ll
//
// The parameters are `board`, `report`, `no-tune` and the keys of a profile.

#include "Pipeline.h"
#include "board/Profile.h"
#include "report/Write.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/Path.h"
#include "llvm/Target/TargetMachine.h"

#include <dlfcn.h>

using namespace llvm;
using namespace taffo;

namespace {

std::string boardFolder() {
  Dl_info Self{};
  dladdr(reinterpret_cast<void *>(&boardFolder), &Self);
  return (sys::path::parent_path(Self.dli_fname) + "/../../share/taffo/boards")
      .str();
}

/// A module that names no target gets the board's.
Expected<std::unique_ptr<TargetMachine>> createMachine(Module &Code,
                                                       const Board &Profile) {
  bool HasTarget = !Code.getTargetTriple().empty();
  Triple Name =
      HasTarget ? Code.getTargetTriple() : Triple(Profile.Main.Triple);
  std::string Message;
  const Target *Family = TargetRegistry::lookupTarget(Name, Message);
  if (!Family)
    return createStringError(Twine(Message));
  std::unique_ptr<TargetMachine> Machine(
      Family->createTargetMachine(Name, "", "", {}, std::nullopt));
  if (!HasTarget) {
    Code.setTargetTriple(Name);
    Code.setDataLayout(Machine->createDataLayout());
  }
  return Machine;
}

class TunePass : public PassInfoMixin<TunePass> {
public:
  explicit TunePass(StringRef Parameters) {
    SmallVector<StringRef> Parts;
    Parameters.split(Parts, ';', -1, /*KeepEmpty=*/false);
    for (StringRef Part : Parts)
      if (Part.consume_front("board="))
        BoardName = Part;
      else if (Part.consume_front("report="))
        ReportPath = Part;
      else if (Part == "no-tune")
        Options.Tune = false;
      else
        Settings.push_back(Part.str());
  }

  PreservedAnalyses run(Module &Code, ModuleAnalysisManager &) const {
    if (Error Problem = tuneModule(Code))
      Code.getContext().emitError(toString(std::move(Problem)));
    return PreservedAnalyses::none();
  }

  static bool isRequired() { return true; }

private:
  Error tuneModule(Module &Code) const {
    Expected<Board> Profile = loadBoard(boardFolder(), BoardName, Settings);
    if (!Profile)
      return Profile.takeError();
    auto Machine = createMachine(Code, *Profile);
    if (!Machine)
      return Machine.takeError();
    Expected<Report> Decisions =
        tune({&Code, Machine->get()}, {}, *Profile, Options);
    if (!Decisions)
      return Decisions.takeError();
    return ReportPath.empty() ? Error::success()
                              : writeReport(*Decisions, ReportPath);
  }

  std::string BoardName = "host";
  std::string ReportPath;
  std::vector<std::string> Settings;
  TuneOptions Options;
};

bool parsePass(StringRef Name, ModulePassManager &Passes,
               ArrayRef<PassBuilder::PipelineElement>) {
  if (!PassBuilder::checkParametrizedPassName(Name, "taffo"))
    return false;
  Passes.addPass(TunePass(Name.split('<').second.rsplit('>').first));
  return true;
}

} // namespace

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Taffo", LLVM_VERSION_STRING,
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(parsePass);
          }};
}
