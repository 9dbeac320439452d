#include "Carried.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace taffo::driver {
namespace {

constexpr StringLiteral CarriedKey = "taffo.annotations";
constexpr StringLiteral GlobalTable = "llvm.global.annotations";

/// The operands of an annotation, in a call and in the table alike.
enum Operand : uint8_t { Annotated, Text, File, Line };

StringRef stringOf(const Value *Pointer) {
  StringRef Result;
  getConstantStringInfo(Pointer, Result);
  return Result;
}

/// Two files may reach one header by different paths.
std::string placeKey(StringRef Path, uint64_t Number) {
  return (sys::path::filename(Path) + ":" + Twine(Number)).str();
}

std::vector<CarriedAnnotation> takeCarried(Module &Code) {
  std::vector<CarriedAnnotation> Carried;
  NamedMDNode *List = Code.getNamedMetadata(CarriedKey);
  if (!List)
    return Carried;
  for (const MDNode *Node :
       SetVector<const MDNode *>(List->op_begin(), List->op_end())) {
    auto String = [&](unsigned Index) {
      return cast<MDString>(Node->getOperand(Index))->getString().str();
    };
    auto Number = [&](unsigned Index) -> unsigned {
      return mdconst::extract<ConstantInt>(Node->getOperand(Index))
          ->getZExtValue();
    };
    Carried.push_back({String(0), String(1), String(2), Number(3), String(4),
                       Number(5), Number(6) != 0});
  }
  List->eraseFromParent();
  return Carried;
}

/// The record that says where a parameter lives.
DbgVariableRecord *findParameter(Function &Owner, unsigned Number) {
  for (Instruction &Step : instructions(Owner))
    for (DbgVariableRecord &Record : filterDbgVars(Step.getDbgRecordRange()))
      if (Record.isDbgDeclare() && Record.getVariable()->getArg() == Number)
        return &Record;
  return nullptr;
}

class Delivery {
public:
  Delivery(Module &Code, StringSet<> &FieldsInUse, bool WholeProgram)
      : Code(Code), WholeProgram(WholeProgram), FieldsInUse(FieldsInUse) {
    if (GlobalVariable *Table = Code.getNamedGlobal(GlobalTable))
      for (Value *Row : Table->getInitializer()->operand_values()) {
        Rows.push_back(cast<Constant>(Row));
        remember(*Rows.back());
      }
    OldRows = Rows.size();
    for (const Function &Callee : Code)
      for (const User *Call : Callee.users())
        if (Callee.getIntrinsicID() == Intrinsic::var_annotation)
          remember(*Call);
        else if (Callee.getIntrinsicID() == Intrinsic::ptr_annotation)
          FieldsInUse.insert(placeKey(
              stringOf(Call->getOperand(File)),
              cast<ConstantInt>(Call->getOperand(Line))->getZExtValue()));
  }

  void deliver(ArrayRef<CarriedAnnotation> Carried) {
    for (bool FromType : {false, true})
      for (const CarriedAnnotation &Each : Carried)
        if (Each.FromType == FromType)
          deliverOne(Each);
    if (Rows.size() != OldRows)
      rewriteTable();
  }

private:
  void deliverOne(const CarriedAnnotation &Each) {
    if (Each.Parameter)
      deliverToParameter(Each);
    else if (!Each.Symbol.empty())
      deliverToVariable(Each);
    else if (!FieldsInUse.contains(placeKey(Each.File, Each.Line)))
      noEffect(Each, "the program never names this field; annotate the "
                     "variable that holds it with struct[...]");
  }

  void remember(const User &Annotation) {
    if (StringRef Written = stringOf(Annotation.getOperand(Text));
        mayBeOurs(Written))
      Present[Annotation.getOperand(Annotated)] = Written;
  }

  void report(const CarriedAnnotation &Each, DiagnosticSeverity Severity,
              const Twine &Reason) const {
    if (!Each.FromType)
      Code.getContext().diagnose(DiagnosticInfoGeneric(
          Each.File + ":" + Twine(Each.Line) + ": the annotation of '" +
              Each.Name + "' has no effect: " + Reason,
          Severity));
  }

  void noEffect(const CarriedAnnotation &Each, const Twine &Reason) const {
    if (WholeProgram)
      report(Each, DS_Note, Reason);
  }

  /// The operands that annotate \p Subject, or none if it is annotated already.
  SmallVector<Value *> claim(Value *Subject, const CarriedAnnotation &Each) {
    auto [Entry, IsNew] = Present.try_emplace(Subject, Each.Text);
    if (!IsNew) {
      if (Entry->second != Each.Text)
        report(Each, DS_Warning,
               "it is also annotated \"" + Entry->second +
                   "\"; make the two agree");
      return {};
    }
    IRBuilder<> Builder(Code.getContext());
    auto String = [&](StringRef Contents) {
      GlobalVariable *Result =
          Builder.CreateGlobalString(Contents, ".str", 0, &Code);
      Result->setSection("llvm.metadata");
      return Result;
    };
    return {Subject, String(Each.Text), String(Each.File),
            Builder.getInt32(Each.Line),
            ConstantPointerNull::get(Builder.getPtrTy())};
  }

  void deliverToVariable(const CarriedAnnotation &Each) {
    GlobalVariable *Variable = Code.getNamedGlobal(Each.Symbol);
    if (!Variable)
      return;
    SmallVector<Value *> Operands = claim(Variable, Each);
    if (!Operands.empty())
      Rows.push_back(ConstantStruct::getAnon(
          to_vector(map_range(Operands, CastTo<Constant>))));
  }

  void deliverToParameter(const CarriedAnnotation &Each) {
    Function *Owner = Code.getFunction(Each.Symbol);
    if (!Owner)
      return;
    DbgVariableRecord *Home = findParameter(*Owner, Each.Parameter);
    if (!Home) {
      noEffect(Each,
               "its function is compiled apart from this program; compile "
               "that file with -flto, or annotate the argument");
      return;
    }
    SmallVector<Value *> Operands = claim(Home->getAddress(), Each);
    if (Operands.empty())
      return;
    IRBuilder<> Builder(Home->getMarker()->MarkedInstr);
    Builder.SetCurrentDebugLocation(Home->getDebugLoc());
    Builder.CreateIntrinsic(Intrinsic::var_annotation,
                            {Builder.getPtrTy(), Builder.getPtrTy()}, Operands);
  }

  void rewriteTable() {
    if (GlobalVariable *Old = Code.getNamedGlobal(GlobalTable))
      Old->eraseFromParent();
    Constant *Contents = ConstantArray::get(
        ArrayType::get(Rows[0]->getType(), Rows.size()), Rows);
    auto *Table = new GlobalVariable(Code, Contents->getType(), false,
                                     GlobalValue::AppendingLinkage, Contents,
                                     GlobalTable);
    Table->setSection("llvm.metadata");
  }

  Module &Code;
  bool WholeProgram;
  StringSet<> &FieldsInUse;
  DenseMap<const Value *, std::string> Present;
  std::vector<Constant *> Rows;
  size_t OldRows = 0;
};

} // namespace

bool mayBeOurs(StringRef Annotation) {
  constexpr StringLiteral Signs[] = {"scal", "struct", "range", "target",
                                     "taffo"};
  return any_of(Signs, [&](StringRef Word) {
    return Annotation.contains_insensitive(Word);
  });
}

void storeCarried(Module &Code, ArrayRef<CarriedAnnotation> Carried) {
  LLVMContext &Context = Code.getContext();
  auto String = [&](StringRef Contents) {
    return MDString::get(Context, Contents);
  };
  auto Number = [&](unsigned Contents) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt32Ty(Context), Contents));
  };
  for (const CarriedAnnotation &Each : Carried)
    Code.getOrInsertNamedMetadata(CarriedKey)
        ->addOperand(MDTuple::get(
            Context, {String(Each.Text), String(Each.Name), String(Each.File),
                      Number(Each.Line), String(Each.Symbol),
                      Number(Each.Parameter), Number(Each.FromType)}));
}

void deliverCarried(ArrayRef<Module *> Modules, bool WholeProgram) {
  // A field counts as used if any processor names it.
  StringSet<> FieldsInUse;
  std::vector<Delivery> Deliveries;
  for (Module *Code : Modules)
    Deliveries.emplace_back(*Code, FieldsInUse, WholeProgram);
  for (auto [Each, Code] : zip(Deliveries, Modules))
    Each.deliver(takeCarried(*Code));
}

} // namespace taffo::driver
