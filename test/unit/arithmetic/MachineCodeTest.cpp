// What the optimizer and each back end make of the emitted IR.

#include "Harness.h"

#include "tables/TableMark.h"

#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace taffo::test {
namespace {

/// A module of functions that each do one operation.
class Unit {
public:
  explicit Unit(Board Settings)
      : Profile(std::move(Settings)), Code("test", Context), B(Context),
        Math(B, Profile.Main, Profile) {
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    Triple Target(Profile.Main.Triple);
    std::string Problem;
    Machine.reset(TargetRegistry::lookupTarget(Target, Problem)
                      ->createTargetMachine(Target, "",
                                            Target.isRISCV() ? "+m,+c" : "", {},
                                            std::nullopt));
    Code.setTargetTriple(Target);
    Code.setDataLayout(Machine->createDataLayout());
  }

  void add(Operand X, Operand Y,
           function_ref<Number(Arithmetic &, Number, Number)> Emit) {
    auto *Type = FunctionType::get(B.getVoidTy(),
                                   {B.getPtrTy(), B.getIntNTy(X.Form.Bits),
                                    B.getIntNTy(Y.Form.Bits), B.getInt32Ty(),
                                    B.getInt32Ty()},
                                   false);
    Function *F =
        Function::Create(Type, GlobalValue::ExternalLinkage, "f", Code);
    F->setDoesNotThrow();
    B.SetInsertPoint(BasicBlock::Create(Context, "", F));
    Number Result = Emit(Math, {X.Form, F->getArg(1), F->getArg(3), X.Range},
                         {Y.Form, F->getArg(2), F->getArg(4), Y.Range});
    for (Value *Part : {Result.Bits, Result.Exponent})
      if (Part)
        B.CreateStore(Part, F->getArg(0), true);
    B.CreateRetVoid();
  }

  /// The mnemonics and operands of the optimized code.
  std::vector<std::string> instructions() {
    LoopAnalysisManager Loops;
    FunctionAnalysisManager Functions;
    CGSCCAnalysisManager Groups;
    ModuleAnalysisManager Modules;
    PassBuilder Passes(Machine.get());
    Passes.registerModuleAnalyses(Modules);
    Passes.registerCGSCCAnalyses(Groups);
    Passes.registerFunctionAnalyses(Functions);
    Passes.registerLoopAnalyses(Loops);
    Passes.crossRegisterProxies(Loops, Functions, Groups, Modules);
    Passes.buildPerModuleDefaultPipeline(OptimizationLevel::O3)
        .run(Code, Modules);

    SmallString<0> Text;
    raw_svector_ostream Out(Text);
    legacy::PassManager Backend;
    Machine->addPassesToEmitFile(Backend, Out, nullptr,
                                 CodeGenFileType::AssemblyFile);
    Backend.run(Code);
    std::vector<std::string> Lines;
    for (StringRef Line : split(Text, '\n'))
      if (Line.consume_front("\t") && !Line.empty() && isAlpha(Line.front()))
        Lines.push_back(Line.str());
    return Lines;
  }

  std::vector<const GlobalVariable *> tables() const {
    std::vector<const GlobalVariable *> Tables;
    for (const GlobalVariable &Global : Code.globals())
      if (markOf(Global))
        Tables.push_back(&Global);
    return Tables;
  }

private:
  Board Profile;
  LLVMContext Context;
  Module Code;
  IRBuilder<> B;
  Arithmetic Math;
  std::unique_ptr<TargetMachine> Machine;
};

const Operand Q28{Format::fixed(32, 28), Interval::between(-7, 7)};

TEST(MachineCode, CallsNoLibrary) {
  for (const char *Name : {"cv32e40p", "cortex-m0plus", "cortex-m3"}) {
    Board Profile = boardNamed(Name);
    Unit Code(Profile);
    Draw Random(1);
    for (int Case = 0; Case < 100; ++Case) {
      Operand X = Random.operand();
      Operand Y = Random.operand();
      Rounding Mode = Random.rounding();
      Code.add(X, Y, [&](Arithmetic &Math, Number A, Number B) {
        return Math.multiply(A, B, Random.formatFor(A.Range * B.Range), Mode);
      });
      Code.add(X, Y, [&](Arithmetic &Math, Number A, Number B) {
        return Case % 2
                   ? Math.divide(A, B, Random.formatFor(A.Range / B.Range))
                   : Math.add(A, B, Random.formatFor(A.Range + B.Range), Mode);
      });
      auto Function = static_cast<MathFunction>(
          Case % (static_cast<int>(MathFunction::Copysign) + 1));
      std::array Arguments{X, Y};
      Operand To{Format::scaled(), Interval::unbounded()};
      Accuracy Wanted{1e-6, Case % 3 == 0};
      if (priceCall(Profile.Main, Profile, Function,
                    std::span(Arguments).first(arityOf(Function)), To, Wanted))
        Code.add(X, Y, [&](Arithmetic &Math, Number A, Number B) {
          return Math.call(Function,
                           ArrayRef({A, B}).take_front(arityOf(Function)),
                           To.Form, Wanted);
        });
    }
    std::vector<std::string> Lines = Code.instructions();
    EXPECT_GT(Lines.size(), 5000U);
    for (const std::string &Line : Lines)
      EXPECT_FALSE(StringRef(Line).contains("__")) << Name << ": " << Line;
  }
}

TEST(MachineCode, AHighWordIsOneMultiply) {
  for (auto [Name, Mnemonic] :
       {std::pair("cv32e40p", "mulh\t"), std::pair("cortex-m3", "smull\t")})
    for (Interval Factor :
         {Q28.Range, Interval::point(4.321), Interval::point(-4.321)}) {
      Unit Code(boardNamed(Name));
      Code.add(
          Q28, {Q28.Form, Factor}, [](Arithmetic &Math, Number A, Number B) {
            return Math.multiply(A, B, Format::fixed(32, 24), Rounding::Down);
          });
      std::vector<std::string> Lines = Code.instructions();
      erase_if(Lines, [](StringRef Line) {
        return !Regex("mul|mla|^s[lr]|^[al]s[lr]").match(Line);
      });
      ASSERT_EQ(Lines.size(), 1U) << Name;
      EXPECT_TRUE(Lines[0].starts_with(Mnemonic)) << Lines[0];
    }
}

void addCall(Unit &Code, MathFunction Function, Operand X, double Error) {
  Code.add(X, X, [&](Arithmetic &Math, Number A, Number) {
    return Math.call(Function, A, Format::fixed(32, 24), {Error});
  });
}

TEST(MachineCode, SineAndCosineShareATable) {
  Unit Code(boardNamed("cv32e40p"));
  addCall(Code, MathFunction::Sin, Q28, 1e-6);
  addCall(Code, MathFunction::Cos, Q28, 1e-6);
  addCall(Code, MathFunction::Sin,
          {Format::fixed(32, 26), Interval::between(0, 20)}, 1e-6);
  EXPECT_EQ(Code.tables().size(), 1U);
}

TEST(MachineCode, TablesKeepToTheProfilesLimit) {
  for (unsigned Limit : {0U, 16U, 64U, 4096U}) {
    Board Profile = boardNamed("cv32e40p");
    Profile.LutEntries = Limit;
    Unit Code(Profile);
    for (MathFunction Function :
         {MathFunction::Sin, MathFunction::Sqrt, MathFunction::Atan})
      addCall(Code, Function, Q28, 1e-6);
    uint64_t Largest = 0;
    for (const GlobalVariable *Table : Code.tables())
      Largest = std::max(Largest, Table->getValueType()->getArrayNumElements());
    EXPECT_LE(Largest, Limit);
    EXPECT_GE(Largest, Limit / 8);
  }
}

} // namespace
} // namespace taffo::test
