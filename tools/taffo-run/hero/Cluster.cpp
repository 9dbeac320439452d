#include "hero/Cluster.h"
#include "program/Failure.h"
#include <unistd.h>

using namespace llvm;

namespace taffo::run {

Cluster::Cluster(Program Parsed, Hardware Described, const RunOptions &Options,
                 ClusterPorts Connected)
    : Image(std::move(Parsed)), Board(std::move(Described)),
      Ports(std::move(Connected)), Cores(Board.Cores), Engine(Board.Model),
      Cpu(Engine, Image, Board.Model, Ports.Counter,
          Image.copiesOf(Options.Measure)),
      Timeline(!Options.TracePath.empty()), Dma(Board),
      Memory(Board, Image, Engine, Cpu, Dma),
      Events(Cores, Ports.Counter, Timeline),
      Registers({Board, Image, Engine, Cpu, Ports.Counter, Timeline, Memory,
                 Dma, Events},
                Ports.Print),
      StackLimits(Board.Cores), Spins(Board.Cores) {
  const Symbol *Stacks = Image.symbol("__hero_stacks");
  const Symbol *StackSize = Image.symbol("__hero_stack_size");
  for (unsigned Id = 0; Id != Board.Cores; ++Id) {
    if (Stacks && StackSize)
      StackLimits[Id] = Stacks->Address + Id * StackSize->Address;
    Cores[Id].Id = Id;
    Cores[Id].StackLimit = &StackLimits[Id];
    Cpu.reset(Cores[Id], Image.entry());
    Engine.write(Engine.convention().FirstArgument, Id);
    Contexts.push_back(Engine.newContext());
  }
  Loaded = &Cores.back();
}

Error Cluster::addMemories() {
  constexpr uint32_t Data = UC_PROT_READ | UC_PROT_WRITE;
  if (Ports.L3File < 0)
    l3().allocateAll();
  else if (ftruncate(Ports.L3File, alignTo(Board.L3.Bytes, 4096)))
    return failure("can't make room for L3: {0}", strerror(errno));
  if (Error E = Engine.addMemory(Board.L1, Data))
    return E;
  if (Error E = Engine.addMemory(Board.L2, UC_PROT_ALL))
    return E;
  if (Error E = Engine.addMemory(Board.L3, Data, Ports.L3File))
    return E;
  if (Error E = Engine.addAlias({hero::L1AliasBase, aliasedBytes(Board)},
                                Board.L1.Origin))
    return E;
  return Engine.addRegisters(
      {hero::PeripheralBase, PeripheralBytes},
      [](uc_engine *, uint64_t Offset, unsigned, void *Data) -> uint64_t {
        auto &Self = *static_cast<Cluster *>(Data);
        return Self.Registers.read(*Self.Loaded, Offset);
      },
      [](uc_engine *, uint64_t Offset, unsigned, uint64_t Value, void *Data) {
        auto &Self = *static_cast<Cluster *>(Data);
        Self.Registers.write(*Self.Loaded, Offset, Value);
      },
      this);
}

Expected<std::unique_ptr<Cluster>>
Cluster::create(Program Image, const RunOptions &Options, ClusterPorts Ports) {
  Expected<Hardware> Board = Image.hardware();
  if (!Board)
    return Board.takeError();
  if (!Board->IsCluster)
    return failure("{0}: board '{1}' has no accelerator", Image.name(),
                   Board->Name);
  std::unique_ptr<Cluster> New(
      new Cluster(std::move(Image), *Board, Options, std::move(Ports)));
  if (Error E = New->addMemories())
    return E;
  if (Error E = New->Engine.load(New->Image))
    return E;
  return New;
}

Error Cluster::deadlock() const {
  std::string Message = "deadlock:";
  for (const Core &Each : Cores) {
    const char *State = "spins";
    if (Events.awaited(Each) == Awaited::Barrier)
      State = "waits at a barrier";
    else if (Events.awaited(Each) != Awaited::Nothing)
      continue;
    else if (Events.isAsleep(Each))
      State = "sleeps";
    Message +=
        text("\n  {0} {1}", Cpu.describe(Each, Each.Current->Address), State);
    // The runtime's waiting functions are leaves, so this is the user's line.
    const Symbol *Function = Each.Current->Function;
    if (Function && (Function->Name.starts_with("__kmpc_") ||
                     Function->Name.starts_with("omp_"))) {
      uint32_t Call =
          Engine.read(Contexts[Each.Id], Engine.convention().ReturnAddress) - 1;
      if (Image.functionAt(Call) != Function)
        Message += ", called from " + Image.describe(Call);
    }
  }
  return failure("{0}", Message);
}

Error Cluster::runSlice(Core &Which, uint64_t OthersAt) {
  constexpr uint64_t SliceCycles = 1000, SliceCyclesAlone = 50000;
  if (Loaded != &Which) {
    Engine.save(Contexts[Loaded->Id]);
    Engine.restore(Contexts[Which.Id]);
    Loaded = &Which;
  }
  Dma.retire(Which.Clock);
  uint64_t Deadline = OthersAt == UINT64_MAX ? Which.Clock + SliceCyclesAlone
                                             : OthersAt + SliceCycles;
  switch (Cpu.run(Which, Deadline, OthersAt)) {
  case Stop::Paused:
    Spins[Which.Id].observe(Engine, Which, changes());
    return Error::success();
  case Stop::Asleep:
    Events.sleep(Which);
    return Error::success();
  case Stop::Breakpoint:
    Cpu.faultAt(Which.Current->lastInstruction(), "breakpoint or trap");
    break;
  case Stop::Fault:
    break;
  }
  return failure("{0}", Cpu.fault());
}

Error Cluster::runUntilIdle() {
  for (uint64_t Slices = 1; !exitStatus(); ++Slices) {
    Core *Earliest = nullptr;
    uint64_t OthersAt = UINT64_MAX;
    bool CanProgress = false;
    for (Core &Each : Cores) {
      if (Events.isAsleep(Each))
        continue;
      CanProgress |= !Spins[Each.Id].isSpinning(changes());
      Core *Later = &Each;
      if (!Earliest || Each.Clock < Earliest->Clock)
        std::swap(Earliest, Later);
      if (Later)
        OthersAt = std::min(OthersAt, Later->Clock);
    }
    if (!Earliest && Events.awaited(Cores.front()) == Awaited::Kernel)
      break;
    if (!CanProgress) {
      Engine.save(Contexts[Loaded->Id]);
      return deadlock();
    }
    if (Slices % 4096 == 0 && Ports.IsHostGone())
      return failure("the host has gone");
    if (Error E = runSlice(*Earliest, OthersAt))
      return E;
  }
  return Error::success();
}

Error Cluster::boot() {
  Error Outcome = runUntilIdle();
  Registers.flushOutput();
  return Outcome;
}

Error Cluster::launch(uint32_t Kernel, uint32_t Arguments, bool IsMeasured) {
  Core &First = Cores.front();
  const Symbol *Function = Image.functionAt(Kernel);
  Events.startKernel(Function ? Function->Name : "kernel");
  Registers.postKernel(Kernel, Arguments, First.Clock);
  if (IsMeasured) {
    Ports.Counter.start(First);
    Ports.Counter.countOffload();
  }
  Error Outcome = runUntilIdle();
  Registers.flushOutput();
  for (Core &Each : Cores)
    Ports.Counter.stop(Each);
  Ports.Counter.settle();
  if (Outcome || exitStatus())
    return Outcome;
  // The host is about to read its results.
  if (const DmaJob *Job =
          Dma.conflict(Board.L3.Origin, Board.L3.Bytes, false, First.Clock))
    return failure("the offload ended while a DMA transfer, started in {0}, is "
                   "still in flight; call hero_dma_wait first",
                   Image.describe(Job->Caller));
  return Error::success();
}

} // namespace taffo::run
