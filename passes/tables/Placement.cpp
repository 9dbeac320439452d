#include "tables/Placement.h"

#include "numeric/MathFunction.h"
#include "program/Offload.h"
#include "tables/L1Budget.h"
#include "tables/Stay.h"
#include "tables/TableMark.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace taffo {
namespace {

/// A core stalls this long for each word of L2.
constexpr double L2LoadCycles = 17;
/// With less than this, L1 holds no useful set of tables.
constexpr uint64_t LeastUsefulBytes = 1024;
/// Leaves room for several tables of the widest rows.
constexpr uint64_t BytesPerRowGranted = 64;
/// The argument of __tgt_target_kernel that names the kernel.
constexpr unsigned RegionArgument = 4;

uint64_t bytesOf(const GlobalVariable &Table) {
  return Table.getDataLayout().getTypeAllocSize(Table.getValueType());
}

/// Whether the integer code for \p I may have a curve in it.
bool mayNeedTable(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return I.getOpcode() == Instruction::FDiv &&
           !isa<Constant>(I.getOperand(1));
  StringRef Name = Callee->getName();
  if (Name.consume_front("llvm."))
    Name = Name.split('.').first;
  return findMathFunction(Name).has_value();
}

/// The tables of each module, small ones first so that the most get a place.
SmallVector<GlobalVariable *> tablesOf(Module &Code) {
  SmallVector<GlobalVariable *> Tables;
  for (GlobalVariable &Global : Code.globals())
    if (markOf(Global) && !Global.use_empty())
      Tables.push_back(&Global);
  sort(Tables, [](const GlobalVariable *A, const GlobalVariable *B) {
    return std::pair(bytesOf(*A), A->getName()) <
           std::pair(bytesOf(*B), B->getName());
  });
  return Tables;
}

TableReport describe(const GlobalVariable &Table, const char *Place) {
  TableMark Mark = markOf(Table).value_or(TableMark());
  return {Mark.Function,
          static_cast<unsigned>(Table.getValueType()->getArrayNumElements()),
          static_cast<unsigned>(bytesOf(Table)), Place, Mark.Error};
}

/// Where the address of a table is needed for \p U.
Instruction *placeOf(const Use &U) {
  auto *Phi = dyn_cast<PHINode>(U.getUser());
  return Phi ? Phi->getIncomingBlock(U)->getTerminator()
             : dyn_cast<Instruction>(U.getUser());
}

/// The tables that one kernel gets from the host.
struct Cargo {
  SmallVector<GlobalVariable *> Tables;
  InstructionSet Uses;
  uint64_t Bytes = 0;
};

class Shipper {
public:
  Shipper(Module &Host, Module &Device, const Core &Accelerator)
      : Host(Host), Device(Device), Room(Device, Accelerator) {}
  /// Takes \p Table on, if every kernel that needs it has room for it.
  bool admit(GlobalVariable &Table);
  void ship();

private:
  void passFromHost(const Function &Kernel, Constant *Contents);
  void loadInKernel(Function &Kernel, const Cargo &Own, StructType *Layout);

  Module &Host;
  Module &Device;
  L1Room Room;
  MapVector<Function *, Cargo> Cargoes;
  /// The variable that says where each table is at present.
  MapVector<GlobalVariable *, GlobalVariable *> Addresses;
  SmallSetVector<Function *, 8> Readers;
};

bool Shipper::admit(GlobalVariable &Table) {
  convertUsersOfConstantsToInstructions({&Table});
  SmallVector<Instruction *> Uses(map_range(Table.uses(), placeOf));
  if (is_contained(Uses, nullptr))
    return false;
  Reach From(Uses);
  MapVector<Function *, Cargo> Grown = Cargoes;
  for (auto &[Kernel, Steps] : From.Kernels) {
    Cargo &Own = Grown[Kernel];
    Own.Tables.push_back(&Table);
    Own.Uses.insert_range(Steps);
    Own.Bytes += alignTo(bytesOf(Table), 4);
    if (!Kernel->use_empty() ||
        Own.Bytes > Room.spareDuring(Stay(Own.Uses).Inside))
      return false;
  }
  if (From.IsOpen || From.Kernels.empty())
    return false;
  Cargoes = std::move(Grown);
  Readers.insert_range(From.Functions);
  Addresses[&Table] = nullptr;
  return true;
}

void Shipper::passFromHost(const Function &Kernel, Constant *Contents) {
  Function *Plain = Host.getFunction("__tgt_target_kernel");
  if (!Plain)
    return;
  auto *Stored =
      new GlobalVariable(Host, Contents->getType(), true,
                         GlobalValue::PrivateLinkage, Contents, "taffo.tables");
  for (User *Each : make_early_inc_range(Plain->users())) {
    auto *Launch = cast<CallInst>(Each);
    StringRef Region;
    if (!getConstantStringInfo(Launch->getArgOperand(RegionArgument), Region) ||
        Region != Kernel.getFnAttribute(KernelAttribute).getValueAsString())
      continue;
    IRBuilder<> Builder(Launch);
    SmallVector<Value *> Arguments(Launch->args());
    Arguments.append({Stored, Builder.getInt64(bytesOf(*Stored))});
    SmallVector<Type *> Types(
        map_range(Arguments, std::mem_fn(&Value::getType)));
    Launch->replaceAllUsesWith(Builder.CreateCall(
        Host.getOrInsertFunction(
            "__taffo_target_kernel",
            FunctionType::get(Launch->getType(), Types, false)),
        Arguments));
    Launch->eraseFromParent();
  }
}

/// \p Kernel with a pointer as one more parameter, which is returned.
Argument *addParameter(Function &Kernel) {
  SmallVector<Type *> Types(Kernel.getFunctionType()->params());
  Types.push_back(PointerType::getUnqual(Kernel.getContext()));
  Function *Longer =
      Function::Create(FunctionType::get(Kernel.getReturnType(), Types, false),
                       Kernel.getLinkage(), "", Kernel.getParent());
  Longer->copyAttributesFrom(&Kernel);
  Longer->copyMetadata(&Kernel, 0);
  Longer->takeName(&Kernel);
  Longer->splice(Longer->begin(), &Kernel);
  for (auto [Before, After] : zip(Kernel.args(), Longer->args()))
    Before.replaceAllUsesWith(&After);
  Kernel.eraseFromParent();
  return Longer->getArg(Longer->arg_size() - 1);
}

void Shipper::loadInKernel(Function &Kernel, const Cargo &Own,
                           StructType *Layout) {
  Stay Span(Own.Uses);
  Argument *Source = addParameter(Kernel);
  IRBuilder<> Builder(Span.Begin);
  Type *Pointer = Builder.getPtrTy();
  Value *Copy = Builder.CreateCall(
      Device.getOrInsertFunction(LoadTablesName, Pointer, Pointer,
                                 Builder.getInt32Ty()),
      {Source,
       Builder.getInt32(Device.getDataLayout().getTypeAllocSize(Layout))});
  for (auto [Index, Table] : enumerate(Own.Tables))
    Builder.CreateStore(Builder.CreateStructGEP(Layout, Copy, Index),
                        Addresses[Table]);
  for (auto [Before, After] : Span.Exits)
    Span.Ends.push_back(
        SplitBlockPredecessors(After, Before, "")->getTerminator());
  for (Instruction *End : Span.Ends) {
    Builder.SetInsertPoint(End);
    Builder.CreateCall(Device.getOrInsertFunction("__hero_free_tables",
                                                  Builder.getVoidTy(), Pointer,
                                                  Pointer),
                       {Copy, Source});
  }
}

/// Lets LLVM hoist and share the loads from \p Table as it does for a constant,
/// in code that only parallel regions run: none of that can move past a copy.
void markInvariant(GlobalVariable &Table,
                   const SmallSetVector<Function *, 8> &Serial) {
  SmallVector<User *> Pending(Table.users());
  while (!Pending.empty()) {
    auto *I = cast<Instruction>(Pending.pop_back_val());
    if (isa<GetElementPtrInst>(I))
      append_range(Pending, I->users());
    else if (isa<LoadInst>(I) && !Serial.contains(I->getFunction()))
      I->setMetadata(LLVMContext::MD_invariant_load,
                     MDNode::get(I->getContext(), {}));
  }
}

void Shipper::ship() {
  SmallSetVector<Function *, 8> Serial(from_range, make_first_range(Cargoes));
  for (size_t Next = 0; Next < Serial.size(); ++Next)
    for (Instruction &I : instructions(*Serial[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Serial.insert(Call->getCalledFunction());
  for (GlobalVariable *Table : make_first_range(Addresses))
    markInvariant(*Table, Serial);
  // What read only constants now reads memory, and must not move past the copy.
  for (Function *F : Readers) {
    F->removeFnAttr(Attribute::Memory);
    F->removeFnAttr(Attribute::Speculatable);
    F->removeFnAttr(Attribute::NoFree);
    F->removeFnAttr(Attribute::NoSync);
    for (User *Each : F->users())
      cast<CallBase>(Each)->removeFnAttr(Attribute::Memory);
  }
  auto *Pointer = PointerType::getUnqual(Device.getContext());
  for (auto &[Table, Address] : Addresses) {
    Address = new GlobalVariable(
        Device, Pointer, false, GlobalValue::InternalLinkage,
        Constant::getNullValue(Pointer), Table->getName() + ".address");
    Address->setSection(".bss_l1.tables");
  }
  for (auto &[Kernel, Own] : Cargoes) {
    Constant *Contents = ConstantStruct::getAnon(
        to_vector(map_range(Own.Tables, [](GlobalVariable *Table) {
          return Table->getInitializer();
        })));
    passFromHost(*Kernel, Contents);
    loadInKernel(*Kernel, Own, cast<StructType>(Contents->getType()));
  }
  for (auto [Table, Address] : Addresses) {
    DenseMap<Instruction *, Value *> Loaded;
    for (Use &U : make_early_inc_range(Table->uses())) {
      Value *&Known = Loaded[placeOf(U)];
      Known =
          Known ? Known : IRBuilder<>(placeOf(U)).CreateLoad(Pointer, Address);
      U.set(Known);
    }
    Table->eraseFromParent();
  }
}

} // namespace

Core withRoomForTables(Module &Device, Core Accelerator) {
  SmallVector<Instruction *> Calls;
  for (Function &F : Device)
    for (Instruction &I : instructions(F))
      if (mayNeedTable(I))
        Calls.push_back(&I);
  Reach From(Calls);
  L1Room Room(Device, Accelerator);
  uint64_t Spare = From.IsOpen ? 0 : Room.spareDuring({});
  for (auto &[Kernel, Steps] : From.Kernels)
    Spare = std::min(Spare, Room.spareDuring(Stay(Steps).Inside));
  if (Spare < LeastUsefulBytes)
    Accelerator.Cycles.TableLoad = L2LoadCycles;
  else
    Accelerator.TableRows = Spare / BytesPerRowGranted + 1;
  return Accelerator;
}

std::vector<TableReport> placeTables(Module &Main, Module *Device,
                                     const Board &Profile) {
  std::vector<TableReport> Reports;
  for (GlobalVariable *Table : tablesOf(Main))
    Reports.push_back(
        describe(*Table, Profile.Main.isBareMetal() ? "flash" : "memory"));
  if (!Device || !Profile.Accelerator)
    return Reports;
  Shipper Plan(Main, *Device, *Profile.Accelerator);
  for (GlobalVariable *Table : tablesOf(*Device))
    Reports.push_back(describe(*Table, Plan.admit(*Table) ? "L1" : "L2"));
  Plan.ship();
  return Reports;
}

} // namespace taffo
