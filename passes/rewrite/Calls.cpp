// Passes a buffer to fread, fwrite, read, write, scanf and C++'s >>, so that
// the program's own array is seen by no other code.
//
// Each call goes through a function of its own, which copies between the two.
// Only what the call really delivered is copied, and so checked.

#include "rewrite/Shadows.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace taffo {
namespace {

constexpr uint64_t BareMetalBufferBytes = 64;
constexpr uint64_t HostedBufferBytes = 4096;

enum class Transfer : uint8_t {
  None,
  ReadStream,
  WriteStream,
  ReadFile,
  WriteFile,
  Scan,
  Extract,
};

Transfer transferOf(const CallBase &Site) {
  const Function *Callee = Site.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Site.isMustTailCall())
    return Transfer::None;
  StringRef Name = Callee->getName();
  if (Name.starts_with("__isoc"))
    Name = Name.rsplit('_').second;
  // A program may declare one of these names with a meaning of its own.
  auto Takes = [&](StringRef Kinds) {
    return Site.getType()->isIntegerTy() &&
           equal(Site.args(), Kinds, [&](const Use &Passed, char Kind) {
             Type *Ty = Passed->getType();
             return Kind == 'p'   ? Ty->isPointerTy()
                    : Kind == 'n' ? Ty == Site.getType()
                                  : Ty->isIntegerTy();
           });
  };
  if ((Name == "fread" || Name == "fwrite") && Takes("pnnp"))
    return Name == "fread" ? Transfer::ReadStream : Transfer::WriteStream;
  if ((Name == "read" || Name == "write") && Takes("ipn"))
    return Name == "read" ? Transfer::ReadFile : Transfer::WriteFile;
  return StringSwitch<Transfer>(Name)
      .Cases({"scanf", "fscanf", "sscanf"},
             Callee->isVarArg() && Callee->arg_size() != 0 ? Transfer::Scan
                                                           : Transfer::None)
      .Cases({"_ZNSirsERf", "_ZNSi10_M_extractIfEERSiRT_", "_ZNSirsERd",
              "_ZNSi10_M_extractIdEERSiRT_"},
             Transfer::Extract)
      .Default(Transfer::None);
}

/// The float or double that each argument of a scanf or a >> receives, or null.
SmallVector<Type *> scannedTypes(const CallBase &Site) {
  LLVMContext &Context = Site.getContext();
  const Function &Callee = *Site.getCalledFunction();
  if (transferOf(Site) == Transfer::Extract)
    return {nullptr, Callee.getName().contains('f')
                         ? Type::getFloatTy(Context)
                         : Type::getDoubleTy(Context)};
  SmallVector<Type *> Types(Callee.arg_size());
  StringRef Format;
  if (!getConstantStringInfo(Site.getArgOperand(Types.size() - 1), Format) ||
      Format.contains('$'))
    return {};
  while (Format.contains('%')) {
    Format = Format.split('%').second;
    bool IsSkipped = Format.consume_front("*");
    Format = Format.ltrim("0123456789");
    StringRef Size = Format.take_front(Format.find_first_not_of("hlLqjztm"));
    Format = Format.drop_front(Size.size());
    if (Format.empty())
      break;
    char Conversion = Format.front();
    Format = Format.drop_front();
    // A set may start with its own closing bracket.
    if (Conversion == '[')
      Format = Format.substr(Format.starts_with("^") ? 2 : 1).split(']').second;
    if (IsSkipped || Conversion == '%')
      continue;
    bool IsReal = StringRef("aefgAEFG").contains(Conversion);
    Types.push_back(IsReal && Size.empty()  ? Type::getFloatTy(Context)
                    : IsReal && Size == "l" ? Type::getDoubleTy(Context)
                                            : nullptr);
  }
  return Types;
}

bool holdsOnly(Type *Ty, Type *Real) {
  return Ty == Real || ((Ty->isArrayTy() || Ty->isStructTy()) &&
                        all_of(Ty->subtypes(), [&](Type *Member) {
                          return holdsOnly(Member, Real);
                        }));
}

uint64_t bytesOf(Type *Real) { return Real->getPrimitiveSizeInBits() / 8; }

/// The type of all the bytes of the object behind \p Place, if they are numbers
/// of one kind and \p Place is the start of one.
Type *elementsAt(const Survey &From, const Pointer &Place, bool NeedsRange) {
  const Object &Target = From.Memory.pointers().object(Place.Target);
  SmallVector<SlotId> Slots =
      From.Memory.slotsIn(Place.Target, {Offsets::at(0), Endless});
  if (Slots.empty() || Target.Is == Object::Foreign)
    return nullptr;
  Type *Real = From.Memory.slot(Slots.front()).Ty;
  bool MayLackRange = !NeedsRange && Slots.size() == 1;
  if (!isReal(Real) || !all_of(Slots, [&](SlotId Id) {
        return From.Memory.slot(Id).Ty == Real &&
               From.SlotParts[Id] == From.SlotParts[Slots.front()] &&
               (MayLackRange || From.hasRange(Id));
      }))
    return nullptr;
  auto Bytes = static_cast<int64_t>(bytesOf(Real));
  if ((Place.At.First | Place.At.Stride | Place.At.Period) % Bytes != 0)
    return nullptr;

  Type *Declared = Target.Element;
  if (auto *Global = dyn_cast<GlobalVariable>(Target.Origin))
    Declared = Global->getValueType();
  else if (auto *Local = dyn_cast<AllocaInst>(Target.Origin))
    Declared = Local->getAllocatedType();
  // A lone number gains nothing, and its program may want to validate it.
  if (Declared)
    return holdsOnly(Declared, Real) &&
                   (Declared != Real ||
                    (Target.Is == Object::Local &&
                     cast<AllocaInst>(Target.Origin)->isArrayAllocation()))
               ? Real
               : nullptr;
  // An allocation might start with a header that the program skips.
  bool IsWalked = any_of(Slots, [&](SlotId Id) {
    return any_of(From.Memory.slot(Id).Loads, [&](Instruction *Load) {
      return is_contained(
          From.Memory.pointers().of(accessOf(*Load).first),
          Pointer{Place.Target, Offsets::at(0).repeatedEvery(Bytes)});
    });
  });
  return IsWalked || !NeedsRange ? Real : nullptr;
}

/// Builds the function that stands in for one call.
class Wrapper {
public:
  Wrapper(CallBase &Site, const Core &Processor);

  void wrapStream(Type *Real, bool Reads);
  void wrapFile(Type *Real, bool Reads);
  void wrapScan(ArrayRef<Type *> Buffered);
  Shadow install();

private:
  Value *callOriginal(ArrayRef<Value *> Passed);
  Value *callLibrary(StringRef Name, Type *Result, Value *Argument);
  void enterIf(Value *Condition);
  void copy(Type *Real, Value *Array, Value *Buffer, Value *Count, bool Reads);

  CallBase &Site;
  const Core &Processor;
  Function *New;
  IRBuilder<> Builder;
  /// The function's parameters, or the call's own constants.
  SmallVector<Value *> Arguments;
  ReturnInst *Return;
  Shadow Result;
};

Wrapper::Wrapper(CallBase &Site, const Core &Processor)
    : Site(Site), Processor(Processor), Builder(Site.getContext()) {
  SmallVector<Type *> Types;
  for (Value *Passed : Site.args())
    Types.push_back(Passed->getType());
  New = Function::Create(FunctionType::get(Site.getType(), Types, false),
                         GlobalValue::InternalLinkage,
                         Site.getCalledFunction()->getName() + ".buffered",
                         Site.getModule());
  for (Attribute Each : Site.getFunction()->getAttributes().getFnAttrs())
    if ((Each.isStringAttribute() &&
         !Each.getKindAsString().starts_with("taffo")) ||
        Each.hasAttribute(Attribute::UWTable))
      New->addFnAttr(Each);
  // Its buffer should take stack only during the call.
  New->addFnAttr(Attribute::NoInline);
  New->setCallingConv(Site.getCallingConv());
  for (auto [Passed, Parameter] : zip(Site.args(), New->args()))
    Arguments.push_back(isa<ConstantInt>(Passed) ? Passed.get() : &Parameter);
  Builder.SetInsertPoint(BasicBlock::Create(Site.getContext(), "", New));
  Return = Builder.CreateRet(PoisonValue::get(Site.getType()));
  Builder.SetInsertPoint(Return);
}

Value *Wrapper::callOriginal(ArrayRef<Value *> Passed) {
  CallInst *Call = Builder.CreateCall(Site.getCalledFunction(), Passed);
  Call->setCallingConv(Site.getCallingConv());
  return Call;
}

Value *Wrapper::callLibrary(StringRef Name, Type *Returned, Value *Argument) {
  return Builder.CreateCall(New->getParent()->getOrInsertFunction(
                                Name, Returned, Argument->getType()),
                            Argument);
}

void Wrapper::enterIf(Value *Condition) {
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Condition, Builder.GetInsertPoint(), false));
}

void Wrapper::copy(Type *Real, Value *Array, Value *Buffer, Value *Count,
                   bool Reads) {
  Instruction *Next = &*Builder.GetInsertPoint();
  enterIf(Builder.CreateIsNotNull(Count));
  auto [Body, Index] =
      SplitBlockAndInsertSimpleForLoop(Count, Builder.GetInsertPoint());
  Builder.SetInsertPoint(Body);
  Value *Own = Builder.CreateInBoundsGEP(Real, Array, Index);
  Value *Seen = Builder.CreateInBoundsGEP(Real, Buffer, Index);
  Instruction *Load = Builder.CreateLoad(Real, Reads ? Seen : Own);
  Instruction *Store = Builder.CreateStore(Load, Reads ? Own : Seen);
  Result.Accesses.push_back(Reads ? Store : Load);
  Builder.SetInsertPoint(Next);
}

/// A stream is passed a buffer at a time, until one falls short.
void Wrapper::wrapStream(Type *Real, bool Reads) {
  Value *Array = Arguments[0], *Size = Arguments[1], *Stream = Arguments[3];
  auto Number = [&](uint64_t Of) {
    return ConstantInt::get(Size->getType(), Of);
  };
  auto Least = [&](Value *A, Value *B) {
    return Builder.CreateBinaryIntrinsic(Intrinsic::umin, A, B);
  };
  bool IsHosted = !Processor.isBareMetal();
  uint64_t Room =
      (IsHosted ? HostedBufferBytes : BareMetalBufferBytes) / bytesOf(Real);
  Value *Width = Number(bytesOf(Real));
  Value *Buffer = Builder.CreateAlloca(ArrayType::get(Real, Room));
  Value *Total =
      Builder.CreateUDiv(Builder.CreateMul(Size, Arguments[2]), Width);
  // Other threads must not get between the parts.
  if (IsHosted)
    callLibrary("flockfile", Builder.getVoidTy(), Stream);

  BasicBlock *Entry = Builder.GetInsertBlock();
  BasicBlock *Header = SplitBlock(Entry, Return);
  BasicBlock *Exit = SplitBlock(Header, Return);
  Instruction *Latch = Header->getTerminator();
  Builder.SetInsertPoint(Latch);
  PHINode *Done = Builder.CreatePHI(Size->getType(), 2);
  Value *Wanted = Least(Builder.CreateSub(Total, Done), Number(Room));
  Value *Part = Builder.CreateInBoundsGEP(Real, Array, Done);
  if (!Reads)
    copy(Real, Part, Buffer, Wanted, false);
  Value *Bytes = callOriginal(
      {Buffer, Number(1), Builder.CreateMul(Wanted, Width), Stream});
  Value *Moved = Least(Builder.CreateUDiv(Bytes, Width), Wanted);
  if (Reads)
    copy(Real, Part, Buffer, Moved, true);
  Value *Next = Builder.CreateNUWAdd(Done, Number(Room));
  Builder.CreateCondBr(Builder.CreateAnd(Builder.CreateICmpEQ(Moved, Wanted),
                                         Builder.CreateICmpULT(Next, Total)),
                       Header, Exit);
  Done->addIncoming(Number(0), Entry);
  Done->addIncoming(Next, Latch->getParent());
  Latch->eraseFromParent();

  Builder.SetInsertPoint(Return);
  if (IsHosted)
    callLibrary("funlockfile", Builder.getVoidTy(), Stream);
  Return->setOperand(
      0, Builder.CreateUDiv(
             Builder.CreateAdd(Builder.CreateMul(Done, Width), Bytes),
             Builder.CreateBinaryIntrinsic(Intrinsic::umax, Size, Number(1))));
}

/// A pipe or a socket would notice several calls, so this buffer holds it all.
/// Without the memory for it the call fails, with malloc's errno.
void Wrapper::wrapFile(Type *Real, bool Reads) {
  Value *Array = Arguments[1], *Bytes = Arguments[2];
  Type *Size = Bytes->getType();
  Value *Width = ConstantInt::get(Size, bytesOf(Real));
  Value *Buffer =
      callLibrary("malloc", Builder.getPtrTy(), Builder.CreateOr(Bytes, 1));
  BasicBlock *Failed = Builder.GetInsertBlock();
  enterIf(Builder.CreateIsNotNull(Buffer));
  if (!Reads)
    copy(Real, Array, Buffer, Builder.CreateUDiv(Bytes, Width), false);
  Value *Moved = callOriginal({Arguments[0], Buffer, Bytes});
  if (Reads) {
    Value *Got = Builder.CreateBinaryIntrinsic(Intrinsic::smax, Moved,
                                               ConstantInt::get(Size, 0));
    Got = Builder.CreateBinaryIntrinsic(Intrinsic::umin, Got, Bytes);
    copy(Real, Array, Buffer, Builder.CreateUDiv(Got, Width), true);
  }
  callLibrary("free", Builder.getVoidTy(), Buffer);
  BasicBlock *Last = Builder.GetInsertBlock();
  Builder.SetInsertPoint(Return);
  PHINode *Either = Builder.CreatePHI(Size, 2);
  Either->addIncoming(Constant::getAllOnesValue(Size), Failed);
  Either->addIncoming(Moved, Last);
  Return->setOperand(0, Either);
}

/// No text is read as a signalling NaN, so one shows what was left unassigned.
void Wrapper::wrapScan(ArrayRef<Type *> Buffered) {
  auto Untouched = [&](Type *Real) {
    return Builder.getInt(
        APFloat::getSNaN(Real->getFltSemantics()).bitcastToAPInt());
  };
  SmallVector<Value *> Passed = Arguments;
  for (auto [Real, Buffer] : zip(Buffered, Passed))
    if (Real) {
      Buffer = Builder.CreateAlloca(Real);
      Builder.CreateStore(Untouched(Real), Buffer);
    }
  Return->setOperand(0, callOriginal(Passed));
  for (auto [Real, Buffer, Own] : zip(Buffered, Passed, Arguments))
    if (Real) {
      Constant *Before = Untouched(Real);
      Builder.SetInsertPoint(Return);
      enterIf(Builder.CreateICmpNE(
          Builder.CreateLoad(Before->getType(), Buffer), Before));
      Result.Accesses.push_back(
          Builder.CreateStore(Builder.CreateLoad(Real, Buffer), Own));
    }
}

Shadow Wrapper::install() {
  Result.Remove = [Call = &Site, Original = Site.getCalledFunction(),
                   Own = New] {
    Call->setCalledFunction(Original);
    Own->eraseFromParent();
  };
  Site.setCalledFunction(New);
  return std::move(Result);
}

class Bufferer {
public:
  Bufferer(const Survey &From, const Board &Profile)
      : From(From), Profile(Profile) {}
  std::optional<Shadow> bufferBlock(CallBase &Site) const;
  std::optional<Shadow> bufferScan(CallBase &Site) const;

private:
  /// With a unit for \p Real, a kernel would seldom win back the conversions.
  bool mayPay(Type *Real) const {
    return Profile.Accelerator || Profile.MaxBits < 32 ||
           isSlow(Profile.Main, Real);
  }

  const Survey &From;
  const Board &Profile;
};

std::optional<Shadow> Bufferer::bufferBlock(CallBase &Site) const {
  Transfer Is = transferOf(Site);
  bool IsStream = Is == Transfer::ReadStream || Is == Transfer::WriteStream;
  bool Reads = Is == Transfer::ReadStream || Is == Transfer::ReadFile;
  SmallVector<Type *> Types;
  for (const Pointer &Place :
       From.Memory.pointers().of(Site.getArgOperand(IsStream ? 0 : 1)))
    Types.push_back(elementsAt(From, Place, Reads));
  if (Types.empty() || !all_equal(Types) || !Types.front() ||
      !mayPay(Types.front()) || (!IsStream && Profile.Main.isBareMetal()))
    return std::nullopt;

  auto ZerosOf = [&](unsigned Index) {
    return computeKnownBits(Site.getArgOperand(Index), Site.getDataLayout())
        .countMinTrailingZeros();
  };
  if (ZerosOf(2) + (IsStream ? ZerosOf(1) : 0) <
      Log2_64(bytesOf(Types.front())))
    return std::nullopt;
  Wrapper New(Site, Profile.Main);
  if (IsStream)
    New.wrapStream(Types.front(), Reads);
  else
    New.wrapFile(Types.front(), Reads);
  return New.install();
}

std::optional<Shadow> Bufferer::bufferScan(CallBase &Site) const {
  SmallVector<Type *> Types = scannedTypes(Site);
  Types.resize(Site.arg_size());
  for (auto [Real, Passed] : zip(Types, Site.args())) {
    if (!Real)
      continue;
    PointerSet Places = From.Memory.pointers().of(Passed);
    auto IsElement = [&, Real = Real](const Pointer &Place) {
      SmallVector<SlotId> Slots = From.Memory.slotsIn(
          Place.Target, {Place.At, static_cast<int64_t>(bytesOf(Real))});
      return From.Memory.pointers().object(Place.Target).Is !=
                 Object::Foreign &&
             all_of(Slots, [&](SlotId Id) {
               return From.Memory.slot(Id).Ty == Real && From.hasRange(Id);
             });
    };
    // A lone number gains nothing, and its program may want to validate it.
    if (!mayPay(Real) || !all_of(Places, IsElement) ||
        all_of(Places, [](const Pointer &P) { return P.At.isSingle(); }))
      Real = nullptr;
  }
  if (count(Types, nullptr) == std::ssize(Types))
    return std::nullopt;
  Wrapper New(Site, Profile.Main);
  New.wrapScan(Types);
  return New.install();
}

} // namespace

bool isBufferable(const CallBase &Site) {
  return transferOf(Site) != Transfer::None;
}

std::vector<Shadow> bufferCalls(const Survey &From, const Board &Profile) {
  Bufferer Buffers(From, Profile);
  std::vector<Shadow> All;
  for (Function *F : From.Whole.functions()) {
    if (F->getParent() != From.Whole.modules().front() ||
        !From.Memory.pointers().mayRun(*F))
      continue;
    for (Instruction &I : instructions(*F)) {
      auto *Site = dyn_cast<CallBase>(&I);
      if (!Site || !isBufferable(*Site))
        continue;
      if (std::optional<Shadow> New = transferOf(*Site) >= Transfer::Scan
                                          ? Buffers.bufferScan(*Site)
                                          : Buffers.bufferBlock(*Site))
        All.push_back(std::move(*New));
    }
  }
  return All;
}

} // namespace taffo
