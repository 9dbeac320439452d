// Each version has an ORC session of its own, so that dropping it returns all
// of its memory.

#include "Jit.h"
#include "board/Profile.h"
#include "tuned/Fallback.h"
#include "versions/Version.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/EPCDynamicLibrarySearchGenerator.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <unistd.h>

using namespace llvm;

namespace taffo::autotune {
namespace {

/// Keeps exit() from destroying LLVM's statics under a compilation.
struct Gate {
  std::mutex Lock;
  std::atomic<bool> IsClosed = false;
  /// A child of fork() may inherit the lock from a thread that it doesn't have.
  std::atomic<pid_t> UsedBy = 0;

  static Gate &get() {
    static auto *Only = new Gate;
    return *Only;
  }
  static void close() {
    get().IsClosed = true;
    if (get().UsedBy == getpid())
      std::scoped_lock Wait(get().Lock);
  }
};

/// The statics that a compilation creates are destroyed before any handler that
/// is older than it. Only the exiting thread's own variables go earlier still.
[[gnu::constructor]] void closeGateWithMainThread() {
  struct Closer {
    ~Closer() { Gate::close(); }
  };
  if (gettid() == getpid()) {
    [[maybe_unused]] thread_local Closer AtExit;
  }
}

/// The tuner's warnings are for builds; LLVM's default would print them, and
/// exit at an error.
struct Listener : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &) override { return true; }
};

struct LinkedCode : Code {
  explicit LinkedCode(std::unique_ptr<orc::ExecutorProcessControl> Process)
      : Session(std::move(Process)), Linker(Session) {
    Session.setErrorReporter(
        [this](Error Problem) { Complaint = toString(std::move(Problem)); });
  }
  ~LinkedCode() override { consumeError(Session.endSession()); }

  std::string Complaint;
  orc::ExecutionSession Session;
  orc::ObjectLinkingLayer Linker;
};

/// For the processor that the float kernel was built for.
Expected<std::unique_ptr<TargetMachine>> machineFor(const Function &Kernel) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  const Triple &Name = Kernel.getParent()->getTargetTriple();
  std::string Message;
  const Target *Family = TargetRegistry::lookupTarget(Name, Message);
  if (!Family)
    return createStringError(Twine(Message));
  return std::unique_ptr<TargetMachine>(Family->createTargetMachine(
      Name, Kernel.getFnAttribute("target-cpu").getValueAsString(),
      Kernel.getFnAttribute("target-features").getValueAsString(), {},
      Reloc::PIC_));
}

/// Compile time follows the code's size. A long operation with many uses stays
/// a call, which this machine predicts well.
void limitInlining(Module &Tuned) {
  constexpr unsigned MostAdded = 400;
  for (Function &Each : Tuned)
    if (!Each.use_empty() &&
        (Each.getNumUses() - 1) * Each.getInstructionCount() > MostAdded &&
        !Each.hasFnAttribute(Attribute::AlwaysInline))
      Each.addFnAttr(Attribute::NoInline);
}

void optimize(Module &Tuned, TargetMachine &Machine) {
  limitInlining(Tuned);
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  PassBuilder Passes(&Machine, Tuning);
  extendOptimizer(Passes);
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Passes.registerModuleAnalyses(Modules);
  Passes.registerCGSCCAnalyses(Components);
  Passes.registerFunctionAnalyses(Functions);
  Passes.registerLoopAnalyses(Loops);
  Passes.crossRegisterProxies(Loops, Functions, Components, Modules);
  Passes.buildPerModuleDefaultPipeline(OptimizationLevel::O2)
      .run(Tuned, Modules);
}

/// What a version's float copies call, which this library doesn't export.
orc::SymbolMap runtimeOf(orc::ExecutionSession &Session) {
  orc::SymbolMap Symbols;
  auto Add = [&](StringRef Name, auto *Function) {
    Symbols[Session.intern(Name)] =
        orc::ExecutorSymbolDef::fromPtr(Function, JITSymbolFlags::Exported);
  };
  Add("__taffo_admit_sample", __taffo_admit_sample);
  Add("__taffo_escape32", __taffo_escape32);
  Add("__taffo_escape64", __taffo_escape64);
  Add("__taffo_fall_back", __taffo_fall_back);
  Add("__taffo_force_fallback", __taffo_force_fallback);
  Add("__taffo_round_escape", __taffo_round_escape);
  Add("__taffo_to_float", __taffo_to_float);
  Add("__taffo_unescape32", __taffo_unescape32);
  Add("__taffo_unescape64", __taffo_unescape64);
  return Symbols;
}

Expected<std::shared_ptr<Code>> load(std::unique_ptr<MemoryBuffer> Object,
                                     StringRef Entry) {
  auto Process = orc::SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<orc::InPlaceTaskDispatcher>());
  if (!Process)
    return Process.takeError();
  // Code, constants and data each end in a page of their own.
  size_t Bytes =
      Object->getBufferSize() + size_t{3} * (*Process)->getPageSize();
  auto Result = std::make_shared<LinkedCode>(std::move(*Process));
  Result->Bytes = Bytes;
  orc::JITDylib &Library = Result->Session.createBareJITDylib("version");
  auto Symbols = orc::EPCDynamicLibrarySearchGenerator::GetForTargetProcess(
      Result->Session);
  if (!Symbols)
    return Symbols.takeError();
  Library.addGenerator(std::move(*Symbols));
  if (Error Problem =
          Library.define(orc::absoluteSymbols(runtimeOf(Result->Session))))
    return Problem;
  if (Error Problem = Result->Linker.add(Library, std::move(Object)))
    return Problem;
  auto Found = Result->Session.lookup({&Library}, Entry);
  if (!Found)
    return createStringError(toString(Found.takeError()) + " " +
                             Result->Complaint);
  Result->Tuned.Run = Found->getAddress().toPtr<detail::Entry>();
  return Result;
}

Expected<std::shared_ptr<Code>> make(const detail::Kernel &Served,
                                     const Class &For, double Base) {
  Expected<Board> Profile = parseBoard(Served.Board);
  if (!Profile)
    return Profile.takeError();
  LLVMContext Context;
  Context.setDiagnosticHandler(std::make_unique<Listener>());
  auto Parsed = parseBitcodeFile(
      {StringRef(Served.Bitcode, Served.BitcodeBytes), Served.Name}, Context);
  if (!Parsed)
    return Parsed.takeError();
  Module &Kernel = **Parsed;
  auto Machine = machineFor(*Kernel.getFunction(Served.Name));
  if (!Machine)
    return Machine.takeError();

  std::vector<ClassRange> Ranges;
  for (const detail::Range &Each : ArrayRef(For.Ranges, For.Count))
    Ranges.push_back({Each.Name, Interval::between(Each.Lo, Each.Hi), Base});
  Expected<MadeVersion> Made = makeVersion(
      {&Kernel, Machine->get()}, Served.Name, Ranges, *Profile, false);
  if (!Made)
    return Made.takeError();
  optimize(Kernel, **Machine);
  auto Object = orc::SimpleCompiler(**Machine)(Kernel);
  if (!Object)
    return Object.takeError();
  if (Context.getDiagHandlerPtr()->HasErrors)
    return createStringError("LLVM could not compile the version");
  auto Result = load(std::move(*Object), Made->Entry->getName());
  if (Result)
    (*Result)->MustBeFaster = Profile->Main.HasFloatUnit;
  return Result;
}

} // namespace

Compiled compile(const detail::Kernel &Served, const Class &For, double Base) {
  Gate &Exit = Gate::get();
  if (pid_t First = 0; !Exit.UsedBy.compare_exchange_strong(First, getpid()) &&
                       First != getpid())
    return {nullptr, "versions are made only before a fork"};
  std::scoped_lock Guard(Exit.Lock);
  if (Exit.IsClosed)
    return {nullptr, "the program is exiting"};
  auto Start = std::chrono::steady_clock::now();
  Compiled Result;
  if (Error Problem = make(Served, For, Base).moveInto(Result.Version))
    Result.Reason = toString(std::move(Problem));
  Result.Seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count();
  // For an exit() from another thread: by now most of the statics exist.
  [[maybe_unused]] static int Registered = std::atexit(Gate::close);
  return Result;
}

} // namespace taffo::autotune
