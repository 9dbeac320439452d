// No instruction gets a flag that could make poison, and a shift that might is
// frozen: a result computed from operands out of range is merely meaningless.

#include "convert/arithmetic/Emit.h"

#include "recipes/Schedule.h"
#include "tables/TableMark.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace taffo {
namespace {

using recipes::Op;
using recipes::Recipe;
using recipes::Schedule;
using recipes::Step;
using recipes::Table;

/// Names a function or a table by its contents.
class Fingerprint {
public:
  void add(int64_t Value) { Data.push_back(Value); }
  void add(const Table &Contents) {
    for (const Table::Column &Column : Contents.Columns) {
      add(Column.Bits);
      Data.insert(Data.end(), Column.Values.begin(), Column.Values.end());
    }
  }
  std::string str() const {
    return utohexstr(
        xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(Data.data()),
                             Data.size() * sizeof(int64_t))),
        true, 16);
  }

private:
  std::vector<int64_t> Data;
};

GlobalVariable *globalFor(Module &M, const Table &Data) {
  Fingerprint Print;
  Print.add(Data);
  std::string Name = "taffo.table." + Print.str();
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  SmallVector<Type *> Fields;
  for (const Table::Column &Column : Data.Columns)
    Fields.push_back(Type::getIntNTy(M.getContext(), Column.Bits));
  auto *RowType = StructType::get(M.getContext(), Fields);
  std::vector<Constant *> Rows;
  for (size_t Row = 0; Row < Data.rows(); ++Row) {
    SmallVector<Constant *> Values;
    for (auto [Field, Column] : zip(Fields, Data.Columns))
      Values.push_back(ConstantInt::getSigned(Field, Column.Values[Row]));
    Rows.push_back(ConstantStruct::get(RowType, Values));
  }
  auto *Type = ArrayType::get(RowType, Rows.size());
  auto *Global = new GlobalVariable(M, Type, true, GlobalValue::InternalLinkage,
                                    ConstantArray::get(Type, Rows), Name);
  Global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  Global->setAlignment(Align(4));
  markTable(*Global, {Data.Function, Data.Error});
  return Global;
}

Value *emitLoad(IRBuilderBase &B, const Recipe &Code, const Step &S,
                Value *Row) {
  const Table &Data = Code.tableOf(S);
  GlobalVariable *Global = globalFor(*B.GetInsertBlock()->getModule(), Data);
  unsigned Column = S.Immediate % recipes::MaxColumns;
  unsigned Bits = Data.Columns[Column].Bits;
  Value *Address = B.CreateInBoundsGEP(
      Global->getValueType(), Global, {B.getInt32(0), Row, B.getInt32(Column)});
  return B.CreateIntCast(B.CreateLoad(B.getIntNTy(Bits), Address),
                         B.getInt32Ty(), Bits > 8);
}

Value *emitProduct(IRBuilderBase &B, const Step &S, Value *X, Value *Y) {
  Value *WideX = B.CreateIntCast(X, B.getInt64Ty(), S.Immediate & 1);
  Value *WideY = B.CreateIntCast(Y, B.getInt64Ty(), S.Immediate & 2);
  Value *Product = B.CreateMul(WideX, WideY);
  if (S.Does == Op::MulWide)
    return Product;
  return B.CreateTrunc(B.CreateLShr(Product, 32), B.getInt32Ty());
}

bool mayShiftTooFar(const Recipe &Code, const Step &S) {
  return (S.Does == Op::Shl || S.Does == Op::LShr || S.Does == Op::AShr) &&
         Code.steps()[S.Operands[1]].Possible.getUnsignedMax().uge(S.Width);
}

Value *emitOperation(IRBuilderBase &B, const Recipe &Code, const Step &S,
                     ArrayRef<Value *> In) {
  Value *X = In.front();
  Value *Y = In.back();
  switch (S.Does) {
  case Op::Add:
    return B.CreateAdd(X, Y);
  case Op::Sub:
    return B.CreateSub(X, Y);
  case Op::Mul:
    return B.CreateMul(X, Y);
  case Op::And:
    return B.CreateAnd(X, Y);
  case Op::Or:
    return B.CreateOr(X, Y);
  case Op::Xor:
    return B.CreateXor(X, Y);
  case Op::Shl:
    return B.CreateShl(X, Y);
  case Op::LShr:
    return B.CreateLShr(X, Y);
  case Op::AShr:
    return B.CreateAShr(X, Y);
  case Op::SMin:
    return B.CreateBinaryIntrinsic(Intrinsic::smin, X, Y);
  case Op::SMax:
    return B.CreateBinaryIntrinsic(Intrinsic::smax, X, Y);
  case Op::UMin:
    return B.CreateBinaryIntrinsic(Intrinsic::umin, X, Y);
  case Op::Abs:
    return B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse());
  case Op::Fold:
    return B.CreateXor(X, B.CreateAShr(X, S.Width - 1));
  case Op::LeadingZeros:
    return B.CreateBinaryIntrinsic(Intrinsic::ctlz, X, B.getFalse());
  case Op::SExt:
  case Op::ZExt:
  case Op::Trunc:
    return B.CreateIntCast(X, B.getIntNTy(S.Width), S.Does == Op::SExt);
  case Op::Equal:
    return B.CreateICmpEQ(X, Y);
  case Op::Less:
    return B.CreateICmpSLT(X, Y);
  case Op::Below:
    return B.CreateICmpULT(X, Y);
  case Op::Select:
    return B.CreateSelect(X, In[1], Y);
  case Op::MulWide:
  case Op::MulHigh:
    return emitProduct(B, S, X, Y);
  case Op::Load:
    return emitLoad(B, Code, S, X);
  default:
    return X;
  }
}

/// A call takes about as much room as anything shorter.
constexpr size_t LongInRareCode = 12;

class Emitter {
public:
  Emitter(IRBuilderBase &Builder, ArrayRef<Value *> Inputs,
          ArrayRef<recipes::Word> Results, bool IsCompact)
      : Builder(Builder), Code(Results.front().recipe()), IsCompact(IsCompact),
        Used(Code.stepsFor(Results)), Values(Used.size()),
        LastUse(Used.size()) {
    bool NeedsDefinedBits = false;
    for (auto [Index, S] : enumerate(Code.steps())) {
      if (!Used[Index])
        continue;
      NeedsDefinedBits |= S.Does == Op::Load || S.Branch;
      for (unsigned Operand : S.Operands)
        LastUse[Operand] = Index;
    }
    for (recipes::Word Result : Results)
      if (Result)
        LastUse[Result.index()] = Used.size();
    for (auto [Index, S] : enumerate(Code.steps()))
      if (S.Does == Op::Constant)
        Values[Index] =
            ConstantInt::getSigned(Builder.getIntNTy(S.Width), S.Immediate);
      else if (S.Does == Op::Input && Used[Index])
        // An uninitialized operand must not decide an index or a branch.
        Values[Index] = NeedsDefinedBits
                            ? Builder.CreateFreeze(Inputs[S.Immediate])
                            : Inputs[S.Immediate];
  }

  /// Emits the steps from \p Begin up to \p End.
  void emitStage(size_t Begin, size_t End, StringRef Name) {
    SmallVector<unsigned> Stage;
    size_t Length = 0;
    bool Branches = false;
    for (size_t Index = Begin; Index < End; ++Index)
      if (Used[Index] && !Values[Index]) {
        Stage.push_back(Index);
        Length += Code.steps()[Index].Does != Op::Assume;
        Branches |= Code.steps()[Index].Branch.has_value();
      }
    if (Length < (IsCompact ? LongInRareCode : recipes::LongRecipe) &&
        !Branches)
      emitSteps(Builder, Stage, Values);
    else
      emitCall(Stage, End, Name);
  }

  Value *valueOf(recipes::Word X) const {
    return X ? Values[X.index()] : nullptr;
  }

private:
  void emitSteps(IRBuilderBase &B, ArrayRef<unsigned> Stage,
                 std::vector<Value *> &Known) const {
    for (unsigned Index : Stage) {
      const Step &S = Code.steps()[Index];
      SmallVector<Value *, 3> In;
      for (unsigned Operand : S.Operands)
        In.push_back(Known[Operand]);
      Value *Result = emitOperation(B, Code, S, In);
      Known[Index] = mayShiftTooFar(Code, S) ? B.CreateFreeze(Result) : Result;
    }
  }

  void emitRegion(IRBuilderBase &B, const Schedule &Plan,
                  const Schedule::Region &Part,
                  std::vector<Value *> &Known) const {
    for (ArrayRef<unsigned> Rest = Part.Steps; !Rest.empty();) {
      std::optional<unsigned> Branch = Code.steps()[Rest.front()].Branch;
      ArrayRef<unsigned> Run = Rest.take_while(
          [&](unsigned Index) { return Code.steps()[Index].Branch == Branch; });
      if (Branch)
        emitBranch(B, Plan, Run, Known);
      else
        emitSteps(B, Run, Known);
      Rest = Rest.drop_front(Run.size());
    }
  }

  void emitBranch(IRBuilderBase &B, const Schedule &Plan,
                  ArrayRef<unsigned> Selections,
                  std::vector<Value *> &Known) const {
    const Step &First = Code.steps()[Selections.front()];
    auto NewBlock = [&] {
      return BasicBlock::Create(B.getContext(), "",
                                B.GetInsertBlock()->getParent());
    };
    std::array Arms{NewBlock(), NewBlock()};
    BasicBlock *Join = NewBlock();
    constexpr uint32_t Runs = 1 << 12;
    // Only a strong hint moves the unlikely arm out of the way.
    double Share =
        recipes::shareOf(static_cast<recipes::Odds>(First.Immediate));
    auto Taken =
        static_cast<uint32_t>(Runs * (Share < 0.5 ? Share / 4 : Share));
    B.CreateCondBr(
        Known[First.Operands[0]], Arms[0], Arms[1],
        MDBuilder(B.getContext()).createBranchWeights(Taken, Runs - Taken));
    for (auto [Number, Arm] : enumerate(Arms)) {
      B.SetInsertPoint(Arm);
      emitRegion(B, Plan, Plan.armOf(First, Number + 1), Known);
      B.CreateBr(Join);
      Arm = B.GetInsertBlock();
    }
    B.SetInsertPoint(Join);
    for (unsigned Index : Selections) {
      const Step &S = Code.steps()[Index];
      PHINode *Phi = B.CreatePHI(B.getIntNTy(S.Width), 2);
      for (auto [Number, Arm] : enumerate(Arms))
        Phi->addIncoming(Known[S.Operands[Number + 1]], Arm);
      Known[Index] = Phi;
    }
  }

  std::string fingerprint(ArrayRef<unsigned> Stage, ArrayRef<unsigned> In,
                          ArrayRef<unsigned> Out) const {
    Fingerprint Print;
    auto AddOperand = [&](unsigned Index) {
      const Step &S = Code.steps()[Index];
      Print.add(S.Width);
      Print.add(S.Does == Op::Constant && !is_contained(In, Index) ? S.Immediate
                                                                   : 0);
      Print.add(find(In, Index) - In.begin());
      Print.add(find(Stage, Index) - Stage.begin());
    };
    for (unsigned Index : Stage) {
      const Step &S = Code.steps()[Index];
      Print.add(static_cast<int64_t>(S.Does));
      Print.add(S.Width);
      Print.add(mayShiftTooFar(Code, S));
      Print.add(S.Immediate % recipes::MaxColumns);
      for_each(S.Operands, AddOperand);
      if (S.Does == Op::Load)
        Print.add(Code.tableOf(S));
    }
    for_each(Out, AddOperand);
    return Print.str();
  }

  Function *define(const std::string &Name, ArrayRef<unsigned> Stage,
                   ArrayRef<unsigned> In, ArrayRef<unsigned> Out) const {
    auto TypesOf = [&](ArrayRef<unsigned> Steps) {
      SmallVector<Type *> Types;
      for (unsigned Index : Steps)
        Types.push_back(Builder.getIntNTy(Code.steps()[Index].Width));
      return Types;
    };
    Function *Caller = Builder.GetInsertBlock()->getParent();
    Type *Returned = Out.size() == 1
                         ? TypesOf(Out).front()
                         : StructType::get(Builder.getContext(), TypesOf(Out));
    Function *F = Function::Create(
        FunctionType::get(Returned, TypesOf(In), false),
        GlobalValue::InternalLinkage, Name, Caller->getParent());
    F->setDoesNotAccessMemory();
    for (Attribute::AttrKind Kind :
         {Attribute::NoUnwind, Attribute::WillReturn, Attribute::Speculatable,
          Attribute::NoSync, Attribute::NoFree, Attribute::NoRecurse})
      F->addFnAttr(Kind);
    inheritTarget(*F, *Caller);

    IRBuilder<> Body(BasicBlock::Create(F->getContext(), "", F));
    std::vector<Value *> Known = Values;
    for (auto [Index, Parameter] : zip(In, F->args()))
      Known[Index] = &Parameter;
    Schedule Plan(Code, Out, Stage.front());
    emitRegion(Body, Plan, Plan.regions().front(), Known);
    Value *Result =
        Out.size() == 1 ? Known[Out.front()] : PoisonValue::get(Returned);
    if (Out.size() > 1)
      for (auto [Position, Index] : enumerate(Out))
        Result = Body.CreateInsertValue(Result, Known[Index], Position);
    Body.CreateRet(Result);
    return F;
  }

  void emitCall(ArrayRef<unsigned> Stage, size_t End, StringRef Name) {
    SmallVector<unsigned> In;
    SmallVector<unsigned> Out;
    SmallVector<Value *> Arguments;
    for (unsigned Index : Stage) {
      // With the factor as an argument, products by any constant share their
      // code.
      bool PassesConstants = IsCompact &&
                             (Name == "multiply" || Name == "divide") &&
                             is_contained({Op::Mul, Op::MulWide, Op::MulHigh},
                                          Code.steps()[Index].Does);
      for (unsigned Operand : Code.steps()[Index].Operands)
        if (Values[Operand] &&
            (Code.steps()[Operand].Does != Op::Constant || PassesConstants) &&
            !is_contained(In, Operand)) {
          In.push_back(Operand);
          Arguments.push_back(Values[Operand]);
        }
      if (LastUse[Index] >= End)
        Out.push_back(Index);
    }
    std::string FullName =
        ("taffo." + Name + "." + fingerprint(Stage, In, Out)).str();
    Function *F = Builder.GetInsertBlock()->getModule()->getFunction(FullName);
    CallInst *Call =
        Builder.CreateCall(F ? F : define(FullName, Stage, In, Out), Arguments);
    if (IsCompact)
      Call->setIsNoInline();
    for (auto [Position, Index] : enumerate(Out))
      Values[Index] =
          Out.size() == 1 ? Call : Builder.CreateExtractValue(Call, Position);
  }

  IRBuilderBase &Builder;
  const Recipe &Code;
  bool IsCompact;
  std::vector<bool> Used;
  std::vector<Value *> Values;
  /// The last step that reads each step; past the end for a result.
  std::vector<size_t> LastUse;
};

} // namespace

void inheritTarget(Function &Helper, const Function &Caller) {
  for (StringRef Key : {"target-cpu", "target-features", "tune-cpu"})
    if (Caller.hasFnAttribute(Key))
      Helper.addFnAttr(Caller.getFnAttribute(Key));
}

SmallVector<Value *, 2> emit(IRBuilderBase &Builder, StringRef Name,
                             ArrayRef<Value *> Inputs,
                             ArrayRef<recipes::Word> Results, bool IsCompact) {
  const Recipe &Code = Results.front().recipe();
  Emitter Out(Builder, Inputs, Results, IsCompact);
  size_t Begin = 0;
  // Inside another operation, a reciprocal has nothing to be shared with.
  if (Name == "divide")
    for (size_t End : Code.stageEnds()) {
      Out.emitStage(Begin, End, "reciprocal");
      Begin = End;
    }
  Out.emitStage(Begin, Code.steps().size(), Name);
  SmallVector<Value *, 2> Emitted;
  for (recipes::Word Result : Results)
    Emitted.push_back(Out.valueOf(Result));
  return Emitted;
}

} // namespace taffo
