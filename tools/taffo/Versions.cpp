#include "Versions.h"
#include "Carried.h"
#include "Compiler.h"
#include "Diagnostics.h"
#include "versions/Signature.h"
#include "versions/Version.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <cmath>

using namespace llvm;

namespace taffo::driver {
namespace {

using autotune::detail::Field;
using autotune::detail::MaxRanges;

struct ListedClass {
  std::vector<ClassRange> Ranges;
  /// The name of its version; empty if float serves it.
  std::string Entry{};
};

uint64_t bitOf(const Signature &Kernel, const KernelVariable &Each) {
  return uint64_t{1} << (&Each - Kernel.Variables.data());
}

Expected<ListedClass> parseClass(StringRef Text, const Signature &Kernel) {
  auto Refuse = [&](const Twine &Why) {
    return createStringError("--class '" + Text + "': " + Why);
  };
  std::vector<std::string> Names;
  for (const KernelVariable &Each : Kernel.Variables)
    Names.push_back(Each.Name);
  SmallVector<StringRef> Items;
  SplitString(Text, Items, " \t\r\n,");
  if (Items.empty() || Items.size() > MaxRanges)
    return Refuse("expected 1 to " + Twine(MaxRanges) +
                  " ranges, such as samples=-10:10");
  ListedClass Result;
  for (StringRef Item : Items) {
    auto [Name, Ends] = Item.split('=');
    double Lo = 0, Hi = 0;
    if (!to_float(Ends.split(':').first, Lo) ||
        !to_float(Ends.split(':').second, Hi) || Ends.starts_with(":") ||
        Ends.split(':').second.empty() || !std::isfinite(Lo) ||
        !std::isfinite(Hi) || Lo > Hi)
      return Refuse(
          "expected NAME=LOW:HIGH with finite ends in order, found '" + Item +
          "'");
    if (!is_contained(Names, Name))
      return Refuse("the kernel has no variable '" + Name + "'; it has " +
                    join(Names, ", "));
    if (any_of(Result.Ranges, [Name = Name](const ClassRange &Earlier) {
          return Earlier.Name == Name;
        }))
      return Refuse("'" + Name + "' is given twice");
    Result.Ranges.push_back(
        {Name.str(), Interval::between(Lo, Hi), autotune::detail::ListedSlack});
  }
  return Result;
}

/// The tuner's warnings would tell the user to hide the kernel's arguments from
/// its callers, once for each class.
class Silence {
public:
  explicit Silence(LLVMContext &Context)
      : Context(Context), Before(Context.getDiagnosticHandler()) {
    handleDiagnostics(Context, {"-w"});
  }
  ~Silence() {
    Before->HasErrors |= Context.getDiagHandlerPtr()->HasErrors;
    Context.setDiagnosticHandler(std::move(Before));
  }

private:
  LLVMContext &Context;
  std::unique_ptr<DiagnosticHandler> Before;
};

/// Writes the structs of taffo/kernel.h.
class Describer {
public:
  explicit Describer(Module &Code) : Code(Code), Builder(Code.getContext()) {}

  Constant *word(uint64_t N) { return Builder.getInt32(N); }
  Constant *text(StringRef Bytes) {
    return place(ConstantDataArray::getString(Code.getContext(), Bytes));
  }
  Constant *none() { return ConstantPointerNull::get(Builder.getPtrTy()); }

  Constant *variables(const Signature &Kernel) {
    return table(Kernel.Variables, [&](const KernelVariable &Each) {
      Constant *Fields = table(Each.Fields, [&](const Field &Of) {
        return ConstantStruct::getAnon({word(Of.Is), word(Of.NumberBytes),
                                        word(Of.Count), word(Of.Offset),
                                        word(Of.ElementBytes)});
      });
      return ConstantStruct::getAnon({text(Each.Name), Fields,
                                      word(Each.Fields.size()),
                                      word(Each.Parameter)});
    });
  }

  /// Also hides the entries, which nothing else refers to.
  Constant *versions(const std::vector<ListedClass> &Classes) {
    return table(Classes, [&](const ListedClass &Each) {
      Constant *Ranges = table(Each.Ranges, [&](const ClassRange &Of) {
        return ConstantStruct::getAnon(
            {text(Of.Name),
             ConstantFP::get(Builder.getDoubleTy(), Of.Range.lo()),
             ConstantFP::get(Builder.getDoubleTy(), Of.Range.hi())});
      });
      Function *Entry = Code.getFunction(Each.Entry);
      if (Entry)
        Entry->setLinkage(GlobalValue::InternalLinkage);
      return ConstantStruct::getAnon(
          {Entry ? Entry : none(), Ranges, word(Each.Ranges.size())});
    });
  }

private:
  Constant *place(Constant *Contents) {
    auto *Holder = new GlobalVariable(Code, Contents->getType(), true,
                                      GlobalValue::PrivateLinkage, Contents);
    // Bitcode is read by the word.
    Holder->setAlignment(Align(sizeof(double)));
    return Holder;
  }
  template <class Items, class Rower>
  Constant *table(const Items &All, Rower RowOf) {
    SmallVector<Constant *> Rows;
    for (const auto &Each : All)
      Rows.push_back(RowOf(Each));
    return Rows.empty() ? none() : place(ConstantStruct::getAnon(Rows));
  }

  Module &Code;
  IRBuilder<> Builder;
};

class KernelBuilder {
public:
  KernelBuilder(Session &Run, Module &Code, TargetMachine &Machine)
      : Run(Run), Name(Run.Command.Kernel), Code(Code), Machine(Machine) {}
  Expected<Report> run();

private:
  Error isolate();
  Error suggestInputs();
  Error makeListed(const Module &Source);
  void describe(StringRef Bitcode);

  Session &Run;
  const std::string &Name;
  Module &Code;
  TargetMachine &Machine;
  Signature Shape;
  uint64_t Chosen = 0;
  std::vector<ListedClass> Classes;
  Report First;
};

/// Makes the kernel all that is exported, with an annotation on each parameter.
Error KernelBuilder::isolate() {
  Function *Kernel = Code.getFunction(Name);
  if (!Kernel || Kernel->isDeclaration() || !Kernel->hasExternalLinkage())
    return createStringError("--kernel: the sources define no function '" +
                             Name +
                             "'; it must be neither static nor inline, and in "
                             "C++ it must be extern \"C\"");
  auto Blanks = blankAnnotations(*Kernel);
  if (!Blanks)
    return Blanks.takeError();
  // As if they came with the types, they yield to the user's own.
  const DISubprogram &Source = *Kernel->getSubprogram();
  for (auto [Index, Each] : enumerate(*Blanks))
    storeCarried(
        Code, CarriedAnnotation{Each.Text, Each.Name,
                                Source.getFilename().str(), Source.getLine(),
                                Name, static_cast<unsigned>(Index + 1), true});
  deliverCarried(&Code, false);
  internalizeModule(Code,
                    [&](const GlobalValue &Each) { return &Each == Kernel; });
  return readSignature({CloneModule(Code).get(), &Machine}, Name, Run.Profile)
      .moveInto(Shape);
}

/// A real without a range needs a class in any case. For the rest, the analysis
/// needs some range to start from.
Error KernelBuilder::suggestInputs() {
  const Interval SomeReals = Interval::between(1, 2);
  const Interval SomeIntegers = Interval::between(1, 100);
  std::vector<ClassRange> Trial;
  for (const KernelVariable &Each : Shape.Variables)
    if (!Each.Fields.empty() && !Each.HasRange)
      Trial.push_back({Each.Name, Each.IsInteger ? SomeIntegers : SomeReals});
  Silence Quiet(Code.getContext());
  auto Sensitive = findSensitiveVariables({CloneModule(Code).get(), &Machine},
                                          Name, Trial, Run.Profile);
  if (!Sensitive)
    return Sensitive.takeError();

  uint64_t Suggested = 0;
  for (bool HasRange : {false, true})
    for (const KernelVariable &Each : Shape.Variables) {
      bool IsNeeded = !Each.HasRange && !Each.IsInteger;
      if (Each.Fields.empty() || Each.HasRange != HasRange ||
          popcount(Suggested) == MaxRanges ||
          (!IsNeeded && !is_contained(*Sensitive, Each.Name)))
        continue;
      Suggested |= bitOf(Shape, Each);
      if (Run.Command.SuggestsInputs)
        outs() << Each.Name << ": "
               << (IsNeeded ? "has no range"
                            : "feeds an operation that changes a range tenfold")
               << '\n';
    }
  if (Run.Command.Classes.empty())
    Chosen = Suggested;
  return Error::success();
}

Error KernelBuilder::makeListed(const Module &Source) {
  for (const std::string &Text : Run.Command.Classes) {
    if (Error Problem =
            parseClass(Text, Shape).moveInto(Classes.emplace_back()))
      return Problem;
    ListedClass &New = Classes.back();
    for (const KernelVariable &Each : Shape.Variables)
      for (const ClassRange &Given : New.Ranges)
        Chosen |= Given.Name == Each.Name && !Each.Fields.empty()
                      ? bitOf(Shape, Each)
                      : 0;
    if (popcount(Chosen) > static_cast<int>(MaxRanges))
      return createStringError("--class: the classes may name at most " +
                               Twine(MaxRanges) + " inputs in all");
    if (!Run.Command.Tune)
      continue;

    std::unique_ptr<Module> Copy = CloneModule(Source);
    bool Reports = Classes.size() == 1 && (!Run.Command.Reports.empty() ||
                                           !Run.Command.ErrorOutput.empty());
    auto Made = [&] {
      Silence Quiet(Code.getContext());
      return makeVersion({Copy.get(), &Machine}, Name, New.Ranges, Run.Profile,
                         Reports);
    }();
    if (!Made) {
      Code.getContext().diagnose(DiagnosticInfoGeneric(
          "float will serve the class '" + Text + "' of '" + Name +
              "': " + toString(Made.takeError()),
          DS_Warning));
      continue;
    }
    if (Reports)
      First = std::move(Made->Decisions);
    New.Entry = Name + ".version." + utostr(Classes.size());
    Made->Entry->setName(New.Entry);
    if (Linker::linkModules(Code, std::move(Copy)))
      return alreadyReported();
  }
  return Error::success();
}

void KernelBuilder::describe(StringRef Bitcode) {
  Function &Kernel = *Code.getFunction(Name);
  // One copy of the float code is enough.
  Kernel.removeFnAttr(Attribute::AlwaysInline);
  Kernel.addFnAttr(Attribute::NoInline);
  Function *Float = addEntry(Kernel);
  Float->setLinkage(GlobalValue::InternalLinkage);
  Describer Write(Code);
  Constant *Description = ConstantStruct::getAnon(
      {Write.text(Name), Float, Write.variables(Shape), Write.versions(Classes),
       Bitcode.empty() ? Write.none() : Write.text(Bitcode),
       Bitcode.empty() ? Write.none() : Write.text(Run.Profile.Resolved),
       ConstantInt::get(Type::getInt64Ty(Code.getContext()), Chosen),
       Write.word(Kernel.arg_size()), Write.word(Shape.Variables.size()),
       Write.word(Classes.size()), Write.word(Bitcode.size())});
  cast<GlobalVariable>(
      Code.getOrInsertGlobal("taffo_kernel_" + Name, Description->getType()))
      ->setInitializer(Description);
  Code.getNamedGlobal("taffo_kernel_" + Name)->setConstant(true);
}

Expected<Report> KernelBuilder::run() {
  if (Error Problem = isolate())
    return Problem;
  bool IsEmbedded = Run.Command.Classes.empty() && Run.Command.Tune;
  if (IsEmbedded || Run.Command.SuggestsInputs)
    if (Error Problem = suggestInputs())
      return Problem;
  std::string Bitcode = IsEmbedded ? toBitcode(Code) : "";
  if (Error Problem = makeListed(*CloneModule(Code)))
    return Problem;
  describe(Bitcode);
  First.BoardName = Run.Profile.Name;
  if (Error Problem = checkDiagnostics(Code.getContext()))
    return Problem;
  return First;
}

} // namespace

Expected<Report> addVersions(Session &Run, Unit &Whole) {
  const CommandLine &Command = Run.Command;
  if (Run.Profile.Accelerator || Command.DeviceOnly)
    return createStringError("--kernel needs a board without an accelerator");
  if (Command.Classes.empty() && Run.Profile.Main.Runtime != "host" &&
      !Command.SuggestsInputs)
    return createStringError(
        "board '" + Run.Profile.Name +
        "' has no compiler to make versions; list the kernel's classes with "
        "--class, or CLASSES in CMake");
  if (Command.Classes.empty() && !Command.Reports.empty())
    return createStringError("--report needs ranges; give them with --class");
  auto Machine = createTargetMachine(Whole.Main);
  if (!Machine)
    return Machine.takeError();
  return KernelBuilder(Run, *Whole.Main.Code, **Machine).run();
}

} // namespace taffo::driver
