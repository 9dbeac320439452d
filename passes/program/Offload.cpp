#include "program/Offload.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Frontend/Offloading/Utility.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr StringLiteral InfoName = "omp_offload.info";

/// One operand of Clang's InfoName: a target region or a variable.
class Entry {
public:
  explicit Entry(const MDNode *Node) : Node(Node) {}

  bool isRegion() const { return number(Kind) == 0; }
  StringRef variable() const { return text(1); }

  /// Clang's name for the region's function.
  std::string kernel(const ParentNames &Parents) const {
    std::string Name = (KernelPrefix + utohexstr(number(Disk), true) + "_" +
                        utohexstr(number(Inode), true) + "_" + parent(Parents) +
                        "_l" + utostr(number(Line)))
                           .str();
    return number(Count) ? Name + "_" + utostr(number(Count)) : Name;
  }

  MDNode *renamed(const ParentNames &Parents) const {
    SmallVector<Metadata *> Operands(Node->operands());
    if (isRegion())
      Operands[Parent] = MDString::get(Node->getContext(), parent(Parents));
    return MDTuple::get(Node->getContext(), Operands);
  }

private:
  enum Field : uint8_t { Kind, Disk, Inode, Parent, Line, Count };

  uint64_t number(unsigned Index) const {
    return mdconst::extract<ConstantInt>(Node->getOperand(Index))
        ->getZExtValue();
  }
  StringRef text(unsigned Index) const {
    return cast<MDString>(Node->getOperand(Index))->getString();
  }
  std::string parent(const ParentNames &Parents) const {
    auto Found = Parents.find(text(Parent));
    return Found == Parents.end() ? text(Parent).str() : Found->second;
  }

  const MDNode *Node;
};

std::vector<Entry> entriesOf(const Module &Code) {
  std::vector<Entry> Entries;
  if (const NamedMDNode *Info = Code.getNamedMetadata(InfoName))
    for (const MDNode *Node : Info->operands())
      Entries.emplace_back(Node);
  return Entries;
}

/// Clang's names hold the source's disk and inode, which no binary may show.
std::string withoutInode(StringRef Name) {
  if (!Name.contains(KernelPrefix))
    return Name.str();
  return Regex((KernelPrefix + "[0-9a-f]+_[0-9a-f]+_").str())
      .sub(KernelPrefix, Name);
}

void removeInodes(Module &Code) {
  constexpr unsigned NameOperand = 2;
  for (GlobalValue &Symbol : Code.global_values()) {
    if (!Symbol.getName().contains(KernelPrefix))
      continue;
    Symbol.setName(withoutInode(Symbol.getName()));
    auto *Definition = dyn_cast<Function>(&Symbol);
    if (DISubprogram *Info =
            Definition ? Definition->getSubprogram() : nullptr) {
      Info->replaceOperandWith(
          NameOperand, MDString::get(Code.getContext(), Symbol.getName()));
      Info->replaceLinkageName(nullptr);
    }
  }
}

/// Clang's tables would make every shared variable look escaped.
void removeTables(Module &Code) {
  for (StringRef Name :
       {StringRef(InfoName), StringRef("llvm.offloading.symbols")})
    if (NamedMDNode *Node = Code.getNamedMetadata(Name))
      Node->eraseFromParent();
  auto IsKeeper = [](const Constant *Symbol) {
    return Symbol->getName().starts_with(".") &&
           Symbol->getName().ends_with(".ref");
  };
  removeFromUsedLists(Code, IsKeeper);
  for (StringRef Section : {"llvm_offload_entries", ".llvm.rodata.offloading"})
    for (GlobalVariable &Each : make_early_inc_range(Code.globals())) {
      Each.removeDeadConstantUsers();
      if (Each.use_empty() && (Each.getSection() == Section || IsKeeper(&Each)))
        Each.eraseFromParent();
    }
}

/// Under this flag LLVM optimises for a GPU: slowly, and as if the runtime and
/// the other cores couldn't see what a kernel does.
void removeGpuFlag(Module &Device) {
  NamedMDNode *Flags = Device.getOrInsertModuleFlagsMetadata();
  SmallVector<MDNode *> Old(Flags->operands());
  Flags->clearOperands();
  for (MDNode *Flag : Old)
    if (!Flag->getOperand(1).equalsStr("openmp-device"))
      Flags->addOperand(Flag);
}

/// The accelerator has no vectors, and a fallback is built for size, so LLVM
/// would warn about every `simd` loop.
void removeVectorHints(Module &Code, StringRef Prefix) {
  DenseMap<MDNode *, MDNode *> Plain;
  for (Function &Each : Code)
    if (Each.getName().starts_with(Prefix))
      for (Instruction &Step : instructions(Each))
        if (MDNode *Hints = Step.getMetadata(LLVMContext::MD_loop)) {
          MDNode *&Own = Plain[Hints];
          if (!Own)
            Own = makePostTransformationMetadata(Code.getContext(), Hints,
                                                 {"llvm.loop.vectorize."}, {});
          Step.setMetadata(LLVMContext::MD_loop, Own);
        }
}

/// Makes an external function that calls \p Callee, which becomes internal,
/// with the arguments that \p MakeArgs builds.
Function *
wrap(Function &Callee, StringRef Name, ArrayRef<Type *> Params,
     function_ref<SmallVector<Value *>(IRBuilder<> &, Function &)> MakeArgs) {
  Module &Code = *Callee.getParent();
  LLVMContext &Context = Code.getContext();
  Function *Caller = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), Params, false),
      GlobalValue::ExternalLinkage, Name, Code);
  Caller->setDSOLocal(true);
  Caller->setDoesNotThrow();
  for (Attribute Each : Callee.getAttributes().getFnAttrs())
    if (Each.isStringAttribute())
      Caller->addFnAttr(Each);
  Callee.setComdat(nullptr);
  Callee.setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> Builder(BasicBlock::Create(Context, "", Caller));
  // Without a scope of its own it would lose the lines of what it inlines.
  if (DISubprogram *Inner = Callee.getSubprogram()) {
    DIBuilder Debug(Code, false, Inner->getUnit());
    DISubprogram *Scope = Debug.createFunction(
        Inner->getFile(), Name, "", Inner->getFile(), Inner->getLine(),
        Debug.createSubroutineType(Debug.getOrCreateTypeArray({})),
        Inner->getLine(), DINode::FlagArtificial,
        DISubprogram::SPFlagDefinition);
    Caller->setSubprogram(Scope);
    Builder.SetCurrentDebugLocation(
        DILocation::get(Context, Inner->getLine(), 0, Scope));
  }
  Builder.CreateCall(&Callee, MakeArgs(Builder, *Caller))
      ->setCallingConv(Callee.getCallingConv());
  Builder.CreateRetVoid();
  return Caller;
}

/// The host passes up to 8 bytes by value, and the device only up to 4.
Value *bridge(IRBuilder<> &Builder, Value *FromHost, Type *Wanted) {
  if (FromHost->getType() == Wanted)
    return FromHost;
  if (Wanted->isIntegerTy())
    return Builder.CreateTrunc(FromHost, Wanted);
  Value *Slot = Builder.CreateAlloca(FromHost->getType());
  Builder.CreateStore(FromHost, Slot);
  return Slot;
}

Error regionError(const Function &Fallback, const Twine &Message) {
  const DISubprogram *Info = Fallback.getSubprogram();
  return createStringError(Info->getFilename() + ":" + Twine(Info->getLine()) +
                           ": this target region " + Message +
                           "; keep it the same under every #if");
}

Error pairRegion(Function &Fallback, Function *Kernel,
                 const std::string &Name) {
  if (!Kernel || Kernel->isDeclaration())
    return regionError(Fallback,
                       "has no counterpart in the accelerator's code");
  // The device's first parameter is for the launch's environment.
  ArrayRef<Type *> Params = Fallback.getFunctionType()->params();
  ArrayRef<Type *> Wanted = Kernel->getFunctionType()->params().drop_front();
  if (!equal(Params, Wanted, [](const Type *OnHost, const Type *OnDevice) {
        return OnHost->isIntegerTy() || OnDevice->isPointerTy();
      }))
    return regionError(Fallback, "uses other variables on the accelerator");
  wrap(*Kernel, Name, Params, [&](IRBuilder<> &Builder, Function &Caller) {
    SmallVector<Value *> Args = {ConstantPointerNull::get(Builder.getPtrTy())};
    for (auto [Param, Kind] : zip(Caller.args(), Wanted))
      Args.push_back(bridge(Builder, &Param, Kind));
    return Args;
  })->addFnAttr(KernelAttribute, Name);

  Fallback.removeFnAttr(Attribute::AlwaysInline);
  Fallback.addFnAttr(Attribute::NoInline);
  Fallback.addFnAttr(KernelAttribute, Name);
  Module &Host = *Fallback.getParent();
  GlobalVariable *Id =
      Host.getNamedGlobal(("." + Fallback.getName() + ".region_id").str());
  if (!Id)
    return Error::success();
  Id->replaceAllUsesWith(
      IRBuilder<>(Host.getContext())
          .CreateGlobalString(Name, "taffo.kernel", 0, &Host));
  Id->eraseFromParent();
  return Error::success();
}

/// Each side keeps a constant for itself, so there is nothing to share.
void pairVariable(GlobalVariable *OnHost, GlobalVariable *OnDevice,
                  StringRef UnitId) {
  if (!OnHost || !OnDevice || OnHost->isDeclaration() ||
      OnDevice->isDeclaration() || OnHost->isConstant())
    return;
  bool IsStatic = OnHost->hasLocalLinkage();
  std::string Name =
      OnHost->getName().str() + (IsStatic ? "." + UnitId.str() : "");
  for (GlobalVariable *Copy : {OnHost, OnDevice}) {
    Copy->setName(Name);
    Copy->addAttribute(SharedAttribute, Name);
    if (IsStatic) {
      Copy->setLinkage(GlobalValue::ExternalLinkage);
      Copy->setVisibility(GlobalValue::HiddenVisibility);
    }
  }
}

/// Each shared variable, as its copies on the host and on the device.
std::vector<std::pair<GlobalVariable *, GlobalVariable *>>
sharedVariables(Module &Host, Module &Device) {
  std::vector<std::pair<GlobalVariable *, GlobalVariable *>> Pairs;
  for (GlobalVariable &OnHost : Host.globals())
    if (OnHost.hasAttribute(SharedAttribute))
      if (GlobalVariable *OnDevice = Device.getNamedGlobal(OnHost.getName()))
        Pairs.emplace_back(&OnHost, OnDevice);
  return Pairs;
}

/// The runtime copies as many bytes as the host's variable has, which for a
/// pointer or a long is more than the device's.
GlobalVariable *padTo(GlobalVariable &Variable, uint64_t Bytes) {
  uint64_t Own =
      Variable.getDataLayout().getTypeAllocSize(Variable.getValueType());
  if (Own < Bytes)
    Variable.replaceInitializer(ConstantStruct::getAnon(
        {Variable.getInitializer(),
         Constant::getNullValue(ArrayType::get(
             Type::getInt8Ty(Variable.getContext()), Bytes - Own))}));
  return &Variable;
}

Function *createEntry(Function &Kernel) {
  std::string Name =
      Kernel.getFnAttribute(KernelAttribute).getValueAsString().str();
  Kernel.removeFnAttr(KernelAttribute);
  Kernel.setName(Name + ".body");
  Type *Pointer = PointerType::getUnqual(Kernel.getContext());
  return wrap(
      Kernel, Name, Pointer, [&](IRBuilder<> &Builder, Function &Caller) {
        SmallVector<Value *> Args;
        // Little-endian, so an address is the first half of its slot.
        for (const Argument &Param : Kernel.args())
          Args.push_back(Builder.CreateLoad(
              Param.getType(),
              Builder.CreateConstInBoundsGEP1_32(
                  Builder.getInt64Ty(), Caller.getArg(0), Param.getArgNo())));
        return Args;
      });
}

std::vector<Function *> kernelsOf(Module &Code) {
  std::vector<Function *> Kernels;
  for (Function &Each : Code)
    if (Each.hasFnAttribute(KernelAttribute))
      Kernels.push_back(&Each);
  return Kernels;
}

} // namespace

std::unique_ptr<Module> listOffloads(const Module &Host,
                                     const ParentNames &Parents) {
  auto List = std::make_unique<Module>("offloads", Host.getContext());
  for (Entry Each : entriesOf(Host))
    List->getOrInsertNamedMetadata(InfoName)->addOperand(Each.renamed(Parents));
  return List;
}

/// Clang describes a strided `target update` by its dimensions, which overwrite
/// the address of its first element and aren't enough to find it again. The
/// last dimension's offset is unused, so the runtime gets the address there.
static void keepStridedBegins(Module &Host) {
  for (Function &Each : Host)
    for (Instruction &Step : instructions(Each)) {
      auto *Store = dyn_cast<StoreInst>(&Step);
      auto *Dims =
          Store ? dyn_cast<AllocaInst>(Store->getValueOperand()) : nullptr;
      auto *Array =
          Dims ? dyn_cast<ArrayType>(Dims->getAllocatedType()) : nullptr;
      auto *Dim =
          Array ? dyn_cast<StructType>(Array->getElementType()) : nullptr;
      if (!Dim || !Dim->hasName() ||
          !Dim->getName().starts_with("struct.descriptor_dim"))
        continue;
      IRBuilder<> B(Store);
      B.CreateStore(
          B.CreateLoad(B.getPtrTy(), Store->getPointerOperand()),
          B.CreateConstGEP2_64(Array, Dims, 0, Array->getNumElements() - 1));
    }
}

Error pairOffloads(Module &Host, Module &Device, const ParentNames &Parents,
                   StringRef UnitId) {
  std::vector<Entry> Entries = entriesOf(Host);
  removeTables(Host);
  removeTables(Device);
  removeGpuFlag(Device);
  removeVectorHints(Device, "");
  removeVectorHints(Host, KernelPrefix);
  keepStridedBegins(Host);
  for (auto [Index, Each] : enumerate(Entries)) {
    if (!Each.isRegion()) {
      pairVariable(Host.getNamedGlobal(Each.variable()),
                   Device.getNamedGlobal(Each.variable()), UnitId);
    } else if (Function *Fallback = Host.getFunction(Each.kernel({}))) {
      std::string Name =
          ("taffo.target." +
           withoutInode(Fallback->getName()).substr(KernelPrefix.size()) + "." +
           UnitId + "." + Twine(Index))
              .str();
      if (Error Problem = pairRegion(
              *Fallback, Device.getFunction(Each.kernel(Parents)), Name))
        return Problem;
    }
  }
  removeInodes(Host);
  removeInodes(Device);
  return Error::success();
}

bool isOffloadSymbol(const GlobalValue &Symbol) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(&Symbol))
    return Variable->hasAttribute(SharedAttribute);
  const auto *Definition = dyn_cast<Function>(&Symbol);
  return Definition && Definition->hasFnAttribute(KernelAttribute);
}

void markExportedVariables(
    Module &Host, Module &Device,
    function_ref<bool(const GlobalValue &, const GlobalValue &)> IsExported) {
  for (auto [OnHost, OnDevice] : sharedVariables(Host, Device))
    if (IsExported(*OnHost, *OnDevice)) {
      OnHost->addAttribute(ExportedAttribute);
      OnDevice->addAttribute(ExportedAttribute);
    }
}

void dropUnlaunchedKernels(const Module &Host, Module &Device) {
  StringSet<> Strings;
  for (const GlobalVariable &Each : Host.globals()) {
    const auto *Text = dyn_cast_or_null<ConstantDataArray>(
        Each.hasInitializer() ? Each.getInitializer() : nullptr);
    if (Text && Text->isCString() && !Each.use_empty())
      Strings.insert(Text->getAsCString());
  }
  for (Function *Kernel : kernelsOf(Device))
    if (Kernel->use_empty() &&
        !Strings.contains(
            Kernel->getFnAttribute(KernelAttribute).getValueAsString()))
      Kernel->eraseFromParent();
}

void finishOffloads(Module &Host, Module &Device) {
  dropUnlaunchedKernels(Host, Device);
  // The runtime finds these by name, so no linker may collect them.
  std::vector<GlobalValue *> KeptOnHost;
  std::vector<GlobalValue *> KeptOnDevice;
  for (Function *Kernel : kernelsOf(Device))
    KeptOnDevice.push_back(createEntry(*Kernel));
  for (auto [OnHost, OnDevice] : sharedVariables(Host, Device)) {
    uint64_t Bytes =
        Host.getDataLayout().getTypeAllocSize(OnHost->getValueType());
    KeptOnDevice.push_back(padTo(*OnDevice, Bytes));
    KeptOnHost.push_back(offloading::emitOffloadingEntry(
        Host, object::OFK_OpenMP, OnHost, OnDevice->getName(), Bytes, 0, 0));
  }
  appendToUsed(Host, KeptOnHost);
  appendToUsed(Device, KeptOnDevice);
  // A fallback runs only when the program turns offloading off.
  for (Function *Fallback : kernelsOf(Host))
    if (!Fallback->hasOptNone())
      Fallback->addFnAttr(Attribute::OptimizeForSize);
}

} // namespace taffo
