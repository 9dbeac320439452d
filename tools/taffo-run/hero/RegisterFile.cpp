#include "hero/RegisterFile.h"
#include "program/Failure.h"

using namespace llvm;
using taffo::hero::Notice;
using taffo::hero::Register;

namespace taffo::run {

RegisterFile::RegisterFile(const ClusterParts &Parts, Console Print)
    : Parts(Parts), Print(std::move(Print)), Own(Parts.Board.Cores) {
  const MemoryRange &L1 = Parts.Board.L1;
  if (const Symbol *Stacks = Parts.Image.symbol("__hero_stacks"))
    L1Static = Stacks->Address - L1.Origin;
  if (const Symbol *Heap = Parts.Image.symbol("__hero_l1_heap"))
    L1HeapBytes = L1.Origin + L1.Bytes - Heap->Address;
  Parts.Counter.setL1Use(L1Static);
}

void RegisterFile::postKernel(uint32_t Entry, uint32_t Arguments,
                              uint64_t Now) {
  Kernel = Entry;
  KernelArguments = Arguments;
  OffloadStart = Now;
}

/// An address in the call of the runtime function that is running.
uint32_t RegisterFile::caller() const {
  return Parts.Engine.read(Parts.Engine.convention().ReturnAddress) - 1;
}

// The bytes move at once. Nobody can tell, since touching them before the
// job's time is up is a fault.
void RegisterFile::startDma(Core &Which, uint32_t Bytes) {
  PerCore &Mine = Own[Which.Id];
  Mine.DmaJob = 0;
  if (!Bytes)
    return;
  DmaJob Job = {{Parts.Memory.canonical(Mine.DmaSource), Bytes},
                {Parts.Memory.canonical(Mine.DmaDestination), Bytes},
                caller()};
  for (bool IsWrite : {false, true}) {
    uint32_t Address = (IsWrite ? Job.Destination : Job.Source).Origin;
    if (const char *Why = Parts.Memory.refusal(Address, Bytes, IsWrite))
      return Parts.Cpu.faultAt(Job.Caller,
                               text("DMA of {0} bytes {1} {2:x8}, {3}", Bytes,
                                    IsWrite ? "to" : "from", Address, Why));
  }
  memmove(Parts.Engine.memory(Job.Destination.Origin, Bytes),
          Parts.Engine.memory(Job.Source.Origin, Bytes), Bytes);
  // The clock already includes the runtime's instructions after this store.
  constexpr unsigned RestOfBlock = 4;
  Parts.Dma.submit(Job, Which.Clock - RestOfBlock);
  Parts.Timeline.add(Which.Id, "DMA queue full", Which.Clock, Job.AcceptedAt);
  Parts.Timeline.add(
      Trace::DmaTrack,
      Parts.Board.L1.contains(Job.Destination.Origin) ? "DMA in" : "DMA out",
      Job.StartsAt, Job.DoneAt, Bytes);
  Which.Clock = std::max(Which.Clock, Job.AcceptedAt);
  Which.Done.DmaBytes += Bytes;
  Mine.DmaJob = Job.Id;
}

void RegisterFile::waitForDma(Core &Which, uint32_t Id) {
  std::optional<uint64_t> DoneAt = Parts.Dma.wait(Id);
  if (!DoneAt)
    return Parts.Cpu.faultAt(
        caller(),
        text("deadlock: hero_dma_wait for job {0}, which was never started",
             Id));
  Parts.Timeline.add(Which.Id, "DMA wait", Which.Clock, *DoneAt);
  Which.Clock = std::max(Which.Clock, *DoneAt);
}

void RegisterFile::print(Core &Which, int Stream, char Letter) {
  constexpr size_t LongestLine = 4096;
  std::string &Line = Own[Which.Id].Lines[Stream - 1];
  Line += Letter;
  if (Letter == '\n' || Line.size() == LongestLine)
    Print(Stream, std::exchange(Line, {}));
}

void RegisterFile::flushOutput() {
  for (PerCore &Each : Own)
    for (int Stream : {1, 2})
      if (std::string &Line = Each.Lines[Stream - 1]; !Line.empty())
        Print(Stream, std::exchange(Line, {}));
}

void RegisterFile::notify(Core &Which, Notice What) {
  uint32_t Value = Own[Which.Id].NoticeValue;
  uint32_t Caller = Own[Which.Id].NoticeCaller - 1;
  // A program may cope with NULL, so a failed allocation doesn't stop it.
  auto Warn = [&](const std::string &Reason) {
    if (WarnedCallers.insert(Caller).second)
      Print(2,
            text("taffo: warning: {0}: allocating {1} bytes gives NULL: {2}\n",
                 Parts.Cpu.describe(Which, Caller), Value, Reason));
  };
  switch (What) {
  case Notice::Abort:
    return Parts.Cpu.faultAt(Caller, "aborted");
  case Notice::L1InUse:
    L1Allocated = Value;
    return Parts.Counter.setL1Use(L1Static + Value);
  case Notice::L1Exhausted:
    return Warn(text("L1 is exhausted, with {0} of the heap's {1} bytes in use",
                     L1Allocated, L1HeapBytes));
  case Notice::L2Exhausted:
    return Warn("L2 is exhausted");
  case Notice::L3Unavailable:
    return Warn("only the host can allocate in L3");
  case Notice::BadFree:
    return Parts.Cpu.faultAt(
        Caller, text("bad free of {0:x8}: it isn't from this heap, is already "
                     "free, or the block before it was overrun",
                     Value));
  case Notice::TooManyCaptures:
    return Parts.Cpu.faultAt(
        Caller, text("a parallel region uses more than {0} outer variables; "
                     "gather some in a struct",
                     Value));
  }
}

void RegisterFile::updateCounters(Core &Which) {
  const AccessCounts &Access = Parts.Memory.counts(Which);
  // In the order of hero_perf_event_t.
  EventCounts Now = {Which.wakingCycles(), Which.Done.Instructions,
                     Access.Loads,         Access.Stores,
                     Access.ExternalLoads, Access.ExternalStores,
                     Access.LoadStalls};
  PerCore &Mine = Own[Which.Id];
  for (unsigned Event = 0; Event != Now.size(); ++Event)
    if (Mine.CountersRunning >> Event & 1)
      Mine.Counters[Event] += Now[Event] - Mine.EventsSeen[Event];
  Mine.EventsSeen = Now;
}

uint32_t RegisterFile::read(Core &Which, uint32_t Offset) {
  ++Accesses;
  unsigned Event = Offset / 4 - static_cast<unsigned>(Register::FirstCounter);
  if (Event < hero::CounterEvents) {
    updateCounters(Which);
    return Own[Which.Id].Counters[Event];
  }
  switch (static_cast<Register>(Offset / 4)) {
  case Register::Kernel:
    return Kernel;
  case Register::KernelArguments:
    return KernelArguments;
  case Register::DmaJob:
    return Own[Which.Id].DmaJob;
  case Register::OffloadCycles:
    return Which.Clock - OffloadStart;
  case Register::CyclesLow:
    return Which.Clock;
  case Register::CyclesHigh:
    return Which.Clock >> 32;
  case Register::ClockHz:
    return Parts.Board.ClockHz;
  case Register::CountersRunning:
    return Own[Which.Id].CountersRunning;
  default:
    refuse(Offset);
    return 0;
  }
}

void RegisterFile::refuse(uint32_t Offset) {
  uint32_t Address = hero::PeripheralBase + Offset;
  Parts.Cpu.faultOnAccess(
      Address, text("access to {0:x8}, a register that the virtual board "
                    "doesn't have; use hero-target.h",
                    Address));
}

/// Returns false for the other registers.
bool RegisterFile::writeEvent(Core &Which, Register Target, uint32_t Value) {
  switch (Target) {
  case Register::StartTeam:
    Parts.Events.startTeam(Which, Value);
    // The new cores are now the earliest.
    Parts.Cpu.pause();
    return true;
  case Register::Barrier:
    Parts.Events.arrive(Which, Awaited::Barrier);
    return true;
  case Register::LeaveTeam:
    Parts.Events.arrive(Which, Awaited::Team);
    return true;
  case Register::AwaitTeam:
    Parts.Events.await(Which, Awaited::Team);
    return true;
  case Register::AwaitKernel:
    Parts.Events.await(Which, Awaited::Kernel);
    return true;
  default:
    return false;
  }
}

void RegisterFile::write(Core &Which, uint32_t Offset, uint32_t Value) {
  ++Accesses;
  PerCore &Mine = Own[Which.Id];
  switch (auto Target = static_cast<Register>(Offset / 4)) {
  case Register::DmaSource:
    Mine.DmaSource = Value;
    break;
  case Register::DmaDestination:
    Mine.DmaDestination = Value;
    break;
  case Register::DmaBytes:
    return startDma(Which, Value);
  case Register::DmaWait:
    return waitForDma(Which, Value);
  case Register::Stdout:
    return print(Which, 1, static_cast<char>(Value));
  case Register::Stderr:
    return print(Which, 2, static_cast<char>(Value));
  case Register::Exit:
    ExitStatus = Value & 0xFF;
    break;
  case Register::NoticeValue:
    Mine.NoticeValue = Value;
    break;
  case Register::NoticeCaller:
    Mine.NoticeCaller = Value;
    break;
  case Register::Notify:
    return notify(Which, static_cast<Notice>(Value));
  case Register::CountersRunning:
    updateCounters(Which);
    Mine.CountersRunning = Value;
    break;
  case Register::CountersReset:
    updateCounters(Which);
    for (unsigned Event = 0; Event != hero::CounterEvents; ++Event)
      if (Value >> Event & 1)
        Mine.Counters[Event] = 0;
    break;
  default:
    if (!writeEvent(Which, Target, Value))
      refuse(Offset);
  }
}

} // namespace taffo::run
