#include "Exports.h"
#include "program/Offload.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace llvm;

namespace taffo::driver {
namespace {

void addAssemblyWords(const Module &Code, StringSet<> &Names) {
  auto Add = [&](StringRef Word) { Names.insert(Word); };
  forEachWord(Code.getModuleInlineAsm(), Add);
  for (const Function &Each : Code)
    for (const Instruction &Step : instructions(Each))
      if (const auto *Call = dyn_cast<CallBase>(&Step))
        if (const auto *Assembly =
                dyn_cast<InlineAsm>(Call->getCalledOperand()))
          forEachWord(Assembly->getAsmString(), Add);
}

class ExportTest {
public:
  ExportTest(const Module &Code, Exports::Extent Scope, StringSet<> Known)
      : Scope(Scope), Names(std::move(Known)), Library(Code.getTargetTriple()) {
    Names.insert("main");
    addAssemblyWords(Code, Names);
  }

  bool operator()(const GlobalValue &Symbol) const {
    if (Symbol.hasLocalLinkage())
      return false;
    if (Scope == Exports::All ||
        (Scope == Exports::Visible && !Symbol.hasHiddenVisibility()))
      return true;
    StringRef Name = GlobalValue::dropLLVMManglingEscape(Symbol.getName());
    // Linker scripts find vector tables and the like by their section. For a
    // variable of the accelerator's, a section only chooses the memory.
    return Names.contains(Name) ||
           (Symbol.hasSection() && !isOffloadSymbol(Symbol)) ||
           isLibraryCall(Symbol);
  }

private:
  /// Whether later passes may add calls to it, as to a user's own memcpy.
  bool isLibraryCall(const GlobalValue &Symbol) const {
    const auto *Definition = dyn_cast<Function>(&Symbol);
    LibFunc Known{};
    return Definition &&
           (TargetLibraryInfo(Library).getLibFunc(*Definition, Known) ||
            !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(Symbol.getName())
                 .empty());
  }

  Exports::Extent Scope;
  StringSet<> Names;
  TargetLibraryInfoImpl Library;
};

void hide(Module &Code, const ExportTest &IsExported) {
  internalizeModule(Code, [&](const GlobalValue &Symbol) {
    return isOffloadSymbol(Symbol) || IsExported(Symbol);
  });
}

} // namespace

void hideUnexported(Unit &Whole, Exports Visible) {
  ExportTest OnMain(*Whole.Main.Code, Visible.Scope, std::move(Visible.Names));
  if (Visible.Scope != Exports::All)
    hide(*Whole.Main.Code, OnMain);
  if (!Whole.Device.Code)
    return;
  // The accelerator's image is closed even inside a shared library.
  ExportTest OnDevice(*Whole.Device.Code,
                      Visible.Scope == Exports::All ? Exports::All
                                                    : Exports::Named,
                      std::move(Visible.DeviceNames));
  if (Visible.Scope != Exports::All)
    hide(*Whole.Device.Code, OnDevice);
  markExportedVariables(
      *Whole.Main.Code, *Whole.Device.Code,
      [&](const GlobalValue &Host, const GlobalValue &Device) {
        return OnMain(Host) || OnDevice(Device);
      });
}

void forEachWord(StringRef Text, function_ref<void(StringRef)> Visit) {
  while (!Text.empty()) {
    StringRef Word = Text.take_while([](char Letter) {
      return isAlnum(Letter) || Letter == '_' || Letter == '.';
    });
    if (!Word.empty())
      Visit(Word);
    Text = Text.drop_front(std::max<size_t>(1, Word.size()));
  }
}

} // namespace taffo::driver
