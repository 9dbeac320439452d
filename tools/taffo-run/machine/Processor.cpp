#include "machine/Processor.h"
#include "program/Failure.h"
#include "llvm/Support/Regex.h"
#include <bit>

using namespace llvm;

namespace taffo::run {

Processor::Processor(Emulator &Engine, const Program &Image, CoreModel Model,
                     Meter &Counter, const std::vector<Symbol> &Measured)
    : Engine(Engine), Image(Image), Counter(Counter),
      Timing(Pipeline::create(Model)) {
  for (const Symbol &Function : Measured)
    MeasuredEntries.insert(Function.Address);
  // libgcc's names, and those of Arm's run-time ABI.
  Regex SoftFloat(
      "^__((add|sub|mul|div|neg|cmp|unord|eq|ne|ge|gt|le|lt)[sdt]f[23]"
      "|taffo_(add|multiply)32"
      "|(fix|float|extend|trunc)[a-z]*[sdt][fi]2?"
      "|aeabi_(c?[fd]r?(add|sub|mul|div|neg|cmp|2).*|u?[il]2[fd]))$");
  for (const Symbol &Function : Image.functions())
    if (Function.Name.starts_with("__") && SoftFloat.match(Function.Name))
      SoftFloatEntries.insert(Function.Address);

  hookInstructions();
  Engine.hook(
      UC_HOOK_BLOCK,
      +[](uc_engine *, uint64_t Address, uint32_t Bytes, void *Self) {
        static_cast<Processor *>(Self)->enter(Address, Bytes);
      },
      this);
  Engine.hook(
      UC_HOOK_MEM_INVALID,
      +[](uc_engine *, uc_mem_type Kind, uint64_t Address, int, int64_t,
          void *Self) {
        static_cast<Processor *>(Self)->onInvalidAccess(Kind, Address);
        return false;
      },
      this);
}

/// Hooks the few instructions whose effect isn't known from their bytes. A
/// match in data, or in the middle of an instruction, is never executed.
void Processor::hookInstructions() {
  constexpr uint64_t MaxCodeBytes = 64 << 20;
  auto Hook = +[](uc_engine *, uint64_t Address, uint32_t, void *Self) {
    static_cast<Processor *>(Self)->onInstruction(Address);
  };
  for (const Segment &Part : Image.segments()) {
    if (!Part.IsCode)
      continue;
    // The segments are sorted by address, and code lies in one memory.
    if (BlockAt.empty())
      CodeBegin = Part.LoadAddress;
    uint64_t Bytes = Part.LoadAddress + Part.Contents.size() - CodeBegin;
    if (Bytes > MaxCodeBytes)
      continue;
    BlockAt.resize(Bytes / 2);
    for (size_t Offset = 0; Offset < Part.Contents.size(); Offset += 2) {
      StringRef Code = Part.Contents.substr(Offset);
      uint64_t Address = Part.LoadAddress + Offset;
      if (Timing->isDivision(Code) || Timing->counterRead(Code) ||
          Timing->reservationBase(Code))
        Engine.hook(UC_HOOK_CODE, Hook, this, Address, Address);
    }
  }
}

void Processor::watch(MemoryTiming &Model, int Kinds,
                      std::optional<MemoryRange> Range) {
  Memories = &Model;
  auto Hook = +[](uc_engine *, uc_mem_type Kind, uint64_t Address, int Bytes,
                  int64_t Value, void *Data) {
    auto &Self = *static_cast<Processor *>(Data);
    Self.Memories->access(*Self.Running, Address, Bytes,
                          Kind == UC_MEM_WRITE ? std::optional<uint32_t>(Value)
                                               : std::nullopt);
  };
  if (Range)
    Engine.hook(Kinds, Hook, this, Range->Origin,
                Range->Origin + Range->Bytes - 1);
  else
    Engine.hook(Kinds, Hook, this);
}

void Processor::reset(Core &Which, uint32_t Entry) const {
  Which.Current = &Nothing;
  Which.ResumeAt = Entry;
}

StringRef Processor::codeAt(uint32_t Address, uint32_t Bytes) const {
  const char *Code = Engine.memory(Address, Bytes);
  return Code ? StringRef(Code, Bytes) : StringRef();
}

Block *Processor::translate(uint32_t Address, uint32_t Bytes) {
  size_t Index = (Address - CodeBegin) / 2;
  if (Index >= BlockAt.size()) {
    onInvalidAccess(UC_MEM_FETCH_PROT, Address);
    return nullptr;
  }
  Block &New = Blocks.emplace_back();
  New.Address = Address;
  New.TranslatedBytes = Bytes;
  New.Cost = Timing->cost(codeAt(Address, Bytes), Address);
  New.End = Address + New.Cost.Bytes;
  New.Function = Image.functionAt(Address);
  New.StartsMeasured = MeasuredEntries.contains(Address);
  New.StartsSoftFloat = SoftFloatEntries.contains(Address);
  New.InSoftFloat =
      New.Function && SoftFloatEntries.contains(New.Function->Address);
  New.StartsFallback = New.Function && New.Function->Address == Address &&
                       New.Function->Name == "__taffo_fall_back";
  New.IsSpecial = New.StartsMeasured || New.StartsFallback ||
                  New.StartsSoftFloat || New.Cost.Synchronises ||
                  Counter.profiles();
  return BlockAt[Index] = &New;
}

// This runs for every block, so all that is rare is kept out of it.
inline void Processor::enter(uint32_t Address, uint32_t Bytes) {
  size_t Index = (Address - CodeBegin) / 2;
  Block *Next = Index < BlockAt.size() ? BlockAt[Index] : nullptr;
  if (!Next || Next->TranslatedBytes != Bytes) [[unlikely]] {
    Next = translate(Address, Bytes);
    if (!Next)
      return;
  }
  Core &Self = *Running;
  const Block &Previous = *Self.Current;
  bool Branched = Address != Previous.End;
  unsigned Leaving = Branched ? Previous.Cost.LeavingCycles : 0;
  if (Next->IsSpecial || Previous.Cost.MovesStack || Self.Clock > Deadline ||
      Address == Self.MeasuredCall.ReturnAddress) [[unlikely]] {
    if (!enterSpecial(*Next, std::exchange(Leaving, 0)))
      return;
  }
  Self.Current = Next;
  Self.Clock += Leaving + (Branched ? Next->Cost.ArrivingCycles : 0);
  if (Memories)
    Self.Clock += Memories->fetch(Self, *Next, Branched);
  Self.Clock += Next->Cost.Cycles;
  Self.Done.Instructions += Next->Cost.Instructions;
  StoringBlocks += Next->Cost.Stores;
}

bool Processor::leavesMeasuredCall(const Block &Next) const {
  const CallSite &Call = Running->MeasuredCall;
  if (Call.StackPointer == UINT32_MAX || (Next.Address != Call.ReturnAddress &&
                                          !Running->Current->Cost.MovesStack))
    return false;
  // An exception or a longjmp lands elsewhere in the caller, or further up.
  uint32_t Top = Engine.stackPointer();
  bool InCaller =
      Next.Address == Call.ReturnAddress ||
      (Next.Function && Next.Function->contains(Call.ReturnAddress - 1));
  return Top > Call.StackPointer || (Top == Call.StackPointer && InCaller);
}

/// Returns false if the block must not run now.
bool Processor::enterSpecial(Block &Next, unsigned LeavingCycles) {
  Core &Self = *Running;
  const Block &Previous = *Self.Current;
  if (Self.Clock > Deadline ||
      (Next.Cost.Synchronises && Self.Clock > OthersAt)) {
    IsPaused = true;
    Self.ResumeAt = Next.Address;
    Engine.stop();
    return false;
  }
  Self.Clock += LeavingCycles;
  if (Previous.Cost.MovesStack && !checkStack())
    return false;
  if (leavesMeasuredCall(Next))
    Counter.stop(Self);
  if (Next.StartsMeasured && !Self.IsMeasured) {
    Counter.start(Self);
    Self.MeasuredCall = {Engine.read(Engine.convention().ReturnAddress) & ~1U,
                         Engine.stackPointer()};
  }
  Self.Done.SoftFloatCalls += Next.StartsSoftFloat && !Previous.InSoftFloat;
  Self.Done.Fallbacks += Next.StartsFallback;
  if (Counter.profiles() && Self.IsMeasured &&
      Next.Function != Previous.Function) {
    Counter.chargeCurrentFunction(Self);
    if (Next.Function && Next.Function->Address == Next.Address)
      Counter.countCall(Next.Function);
  }
  return true;
}

bool Processor::checkStack() {
  Core &Self = *Running;
  uint32_t Top = Engine.stackPointer();
  if (!Self.StackLimit || Top >= *Self.StackLimit)
    return true;
  faultAt(Self.Current->Address,
          text("stack overflow, by {0} bytes; use smaller local variables, or "
               "give the board's profile more stack",
               *Self.StackLimit - Top));
  return false;
}

void Processor::onInstruction(uint32_t Address) {
  StringRef Code = codeAt(Address, 4);
  if (Timing->isDivision(Code)) {
    Running->Clock += Timing->divisionCycles(
        Code, [&](unsigned Register) { return Engine.read(Register); });
  } else if (std::optional<CounterRead> Read = Timing->counterRead(Code)) {
    // The emulator would give this machine's time.
    uint64_t Count = Read->CountsInstructions ? Running->Done.Instructions
                                              : Running->wakingCycles();
    if (Read->Register)
      Engine.write(Read->Register, Read->HighWord ? Count >> 32 : Count);
    Engine.jump(Address + 4);
  } else if (auto Base = Timing->reservationBase(Code); Base && Memories) {
    Memories->reserve(Address, Engine.read(*Base));
  }
}

void Processor::onInvalidAccess(uc_mem_type Kind, uint32_t Address) {
  const Block &Current = *Running->Current;
  if (Current.Cost.MovesStack && !checkStack())
    return;
  if (Kind == UC_MEM_FETCH_UNMAPPED || Kind == UC_MEM_FETCH_PROT)
    faultAt(Current.lastInstruction(),
            text("jump to {0:x8}, where there is no code", Address));
  else if (Kind == UC_MEM_WRITE_PROT)
    faultOnAccess(Address,
                  text("write to read-only memory at {0:x8}", Address));
  else
    faultOnAccess(Address,
                  text("{0} {1:x8}, outside mapped memory",
                       Kind == UC_MEM_WRITE_UNMAPPED ? "write to" : "read from",
                       Address));
}

std::string Processor::describe(const Core &Which, uint32_t Address) const {
  return text("core {0} in {1}", Which.Id, Image.describe(Address));
}

void Processor::faultAt(uint32_t Address, const std::string &What) {
  if (Fault.empty())
    Fault = describe(*Running, Address) + ": " + What;
  Engine.stop();
}

void Processor::faultOnAccess(uint32_t Target, const std::string &What) {
  const Block &Current = *Running->Current;
  unsigned Offset = Timing->findAccess(
      codeAt(Current.Address, Current.Cost.Bytes), Target,
      [&](unsigned Register) { return Engine.read(Register); });
  faultAt(Current.Address + Offset, What);
}

Stop Processor::run(Core &Which, uint64_t Until, uint64_t Others) {
  Running = &Which;
  Deadline = Until;
  OthersAt = Others;
  IsPaused = false;
  uc_err Problem = Engine.run(Which.ResumeAt);
  if (!Fault.empty())
    return Stop::Fault;
  if (IsPaused)
    return Stop::Paused;

  const Block &Last = *Which.Current;
  Which.ResumeAt = Last.End;
  if (Last.Cost.Ending == Request::Breakpoint)
    return Stop::Breakpoint;
  if (Last.Cost.Ending == Request::Sleep && Problem == UC_ERR_OK)
    return Stop::Asleep;
  faultAt(Last.lastInstruction(),
          "illegal instruction, trap or misaligned access");
  return Stop::Fault;
}

void SpinDetector::observe(const Emulator &Engine, const Core &Which,
                           uint64_t Changes) {
  if (std::exchange(LastChanges, Changes) != Changes) {
    QuietPauses = 0;
    Repeated = false;
  }
  constexpr uint64_t Patience = 64;
  if (++QuietPauses < Patience || Repeated)
    return;
  std::vector<uint64_t> Now = Engine.registers();
  Now.push_back(Which.ResumeAt);
  // Brent's method: a snapshot at each power of two finds a cycle of any
  // length.
  if (std::has_single_bit(QuietPauses))
    Snapshot = std::move(Now);
  else
    Repeated = Now == Snapshot;
}

} // namespace taffo::run
