#include "Compiler.h"
#include "AnnotationSyntax.h"
#include "Diagnostics.h"
#include "Pipeline.h"

#include "clang/AST/ASTConsumer.h"
#include "clang/CodeGen/BackendUtil.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace taffo::driver {
namespace {

class FrontEndAction : public clang::EmitLLVMOnlyAction {
public:
  FrontEndAction(LLVMContext &Context,
                 std::unique_ptr<clang::ASTConsumer> Reader)
      : EmitLLVMOnlyAction(&Context), Reader(std::move(Reader)) {}

  std::vector<CarriedAnnotation> Carried;

protected:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Clang, StringRef File) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> Consumers;
    Consumers.push_back(readAnnotationSyntax(Carried));
    if (Reader)
      Consumers.push_back(std::move(Reader));
    Consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(Clang, File));
    if (!Consumers.back())
      return nullptr;
    return std::make_unique<clang::MultiplexConsumer>(std::move(Consumers));
  }

private:
  std::unique_ptr<clang::ASTConsumer> Reader;
};

Expected<std::unique_ptr<clang::CompilerInstance>>
createCompiler(const Words &Args) {
  auto Clang = std::make_unique<clang::CompilerInstance>();
  // The options say how to print diagnostics, so those about them must wait.
  clang::DiagnosticOptions Defaults;
  clang::TextDiagnosticBuffer Early;
  clang::DiagnosticsEngine Engine(clang::DiagnosticIDs::create(), Defaults,
                                  &Early, /*ShouldOwnClient=*/false);
  bool Valid = clang::CompilerInvocation::CreateFromArgs(Clang->getInvocation(),
                                                         toArgv(Args), Engine);
  Clang->createVirtualFileSystem(vfs::getRealFileSystem(), &Early);
  Clang->createDiagnostics();
  Early.FlushDiagnostics(Clang->getDiagnostics());
  Clang->LoadRequestedPlugins();
  if (!Valid || Clang->getDiagnostics().hasErrorOccurred())
    return alreadyReported();
  return Clang;
}

/// Also works out the processor's features from those that were written.
Expected<std::unique_ptr<clang::CompilerInstance>>
createBackEnd(const Words &Args) {
  auto Clang = createCompiler(Args);
  if (Clang && !(*Clang)->createTarget())
    return alreadyReported();
  return Clang;
}

Error applyLlvmOptions(Words Options) {
  if (Options.empty())
    return Error::success();
  Options.insert(Options.begin(), "taffo -mllvm");
  cl::ResetAllOptionOccurrences();
  if (!cl::ParseCommandLineOptions(static_cast<int>(Options.size()),
                                   toArgv(Options).data(), "", &errs()))
    return alreadyReported();
  return Error::success();
}

} // namespace

Expected<Part> runFrontEnd(Session &Run, const Words &Args,
                           std::unique_ptr<clang::ASTConsumer> Reader) {
  Part Result = Part::of(nullptr, Args);
  Words Ours = {"-dwarf-version=5"};
  append(Ours, Args);
  append(Ours, {FrontEndOptimization, "-disable-llvm-passes",
                "-debug-info-kind=limited"});
  // Without -g, nothing in the output may depend on the working directory.
  if (Result.Debug == DebugLevel::None)
    Ours.push_back("-fdebug-compilation-dir=.");
  auto Clang = createCompiler(Ours);
  if (!Clang)
    return Clang.takeError();
  (*Clang)->getFrontendOpts().DisableFree = false;
  (*Clang)->getCodeGenOpts().DiscardValueNames = false;
  // A build system must compile again after a change to the board, or to us.
  Words Extra = Run.Profile.Files;
  Extra.push_back(Run.Prefix + "/bin/taffo");
  for (const std::string &File : Extra)
    (*Clang)->getDependencyOutputOpts().ExtraDeps.emplace_back(
        File, clang::EDK_DepFileEntry);
  FrontEndAction Action(Run.Context, std::move(Reader));
  if ((*Clang)->ExecuteAction(Action))
    Result.Code = Action.takeModule();
  if (!Result.Code)
    return alreadyReported();
  storeCarried(*Result.Code, Action.Carried);
  // Functions that passes add would get these, whichever processor they are
  // for.
  Run.Context.setDefaultTargetCPU("");
  Run.Context.setDefaultTargetFeatures("");
  return Result;
}

Expected<Part> runFrontEnd(Session &Run, const Words &Args) {
  return runFrontEnd(Run, Args, nullptr);
}

Expected<std::unique_ptr<TargetMachine>> createTargetMachine(Part &Code) {
  auto Clang = createBackEnd(Code.Args);
  if (!Clang)
    return Clang.takeError();
  const clang::TargetOptions &Wanted = (*Clang)->getTargetOpts();
  Triple Name(Wanted.Triple);
  std::string Message;
  const Target *Family = TargetRegistry::lookupTarget(Name, Message);
  if (!Family)
    return createStringError(Twine(Message));
  TargetOptions Options;
  Options.MCOptions.ABIName = Wanted.ABI;
  if ((*Clang)->getCodeGenOpts().FloatABI == "hard")
    Options.FloatABIType = FloatABI::Hard;
  std::unique_ptr<TargetMachine> Machine(Family->createTargetMachine(
      Name, Wanted.CPU, join(Wanted.Features, ","), Options,
      (*Clang)->getCodeGenOpts().RelocationModel));
  if (Code.Code->getTargetTriple().empty()) {
    Code.Code->setTargetTriple(Name);
    Code.Code->setDataLayout(Machine->createDataLayout());
  }
  return Machine;
}

Expected<std::string> runBackEnd(Part &Code, OutputKind Kind) {
  auto Clang = createBackEnd(Code.Args);
  if (!Clang)
    return Clang.takeError();
  if (Error Problem = applyLlvmOptions((*Clang)->getFrontendOpts().LLVMArgs))
    return Problem;
  constexpr clang::BackendAction Actions[] = {
      clang::Backend_EmitObj, clang::Backend_EmitAssembly,
      clang::Backend_EmitBC, clang::Backend_EmitLL};
  (*Clang)->getCodeGenOpts().PassBuilderCallbacks.emplace_back(extendOptimizer);
  // Naming new values takes time, and shows only in text.
  LLVMContext &Context = Code.Code->getContext();
  Context.setDiscardValueNames(Kind == OutputKind::Object);
  SmallString<0> Bytes;
  clang::emitBackendOutput(
      **Clang, (*Clang)->getCodeGenOpts(), Code.Code->getDataLayoutStr(),
      Code.Code.get(), Actions[static_cast<size_t>(Kind)],
      vfs::getRealFileSystem(), std::make_unique<raw_svector_ostream>(Bytes));
  Context.setDiscardValueNames(false);
  if ((*Clang)->getDiagnostics().hasErrorOccurred())
    return alreadyReported();
  if (Error Problem = checkDiagnostics(Context))
    return Problem;
  return Bytes.str().str();
}

} // namespace taffo::driver
