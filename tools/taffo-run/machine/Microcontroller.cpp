#include "machine/Microcontroller.h"
#include "machine/Processor.h"
#include "machine/Semihosting.h"
#include "program/Failure.h"

using namespace llvm;

namespace taffo::run {
namespace {

/// Flash with wait states, as on an STM32. Prefetching hides them in
/// straight-line code, so they show on branches and on reads of constants,
/// unless an accelerator has kept the line.
class SlowFlash final : public MemoryTiming {
public:
  explicit SlowFlash(const MemoryRange &Flash)
      : WaitStates(Flash.WaitStates), HasCache(Flash.CacheLines != 0),
        Code(1, Flash.CacheLines), Constants(1, Flash.CacheLines / 8) {}

  unsigned fetch(Core &Which, Block &Next, bool Branched) override {
    unsigned Miss = Branched ? WaitStates : 0;
    if (!HasCache)
      return Miss;
    return Code.read(Next.Address, Next.End, Which.Clock, Miss, 0,
                     Next.Residence);
  }

  void access(Core &Which, uint32_t Address, unsigned Bytes,
              std::optional<uint32_t>) override {
    LineCache::Residence Unknown;
    Which.Clock += Constants.read(Address, Address + Bytes, Which.Clock,
                                  WaitStates, WaitStates, Unknown);
  }

private:
  unsigned WaitStates;
  bool HasCache;
  LineCache Code, Constants;
};

Error addMemories(Emulator &Engine, const Program &Image,
                  const Hardware &Board) {
  if (Error E = Engine.addMemory(Board.Flash, UC_PROT_READ | UC_PROT_EXEC))
    return E;
  if (Error E = Engine.addMemory(Board.Ram, UC_PROT_READ | UC_PROT_WRITE))
    return E;
  // Start-up code writes to Arm's system control space. Here it has no effect.
  constexpr MemoryRange SystemControl = {0xE000E000, 4096};
  if (Image.architecture() == Architecture::Arm)
    if (Error E = Engine.addMemory(SystemControl, UC_PROT_READ | UC_PROT_WRITE))
      return E;
  return Engine.load(Image);
}

/// The stack may grow down to the heap, or without one to the static data.
const uint32_t *findStackLimit(const Emulator &Engine, const Program &Image,
                               uint32_t &StaticEnd) {
  if (const Symbol *Top = Image.symbol("__taffo_heap_top"))
    return reinterpret_cast<uint32_t *>(Engine.memory(Top->Address, 4));
  if (const Symbol *Start = Image.symbol("__heap_start"))
    StaticEnd = Start->Address;
  return &StaticEnd;
}

/// Tells a semihosting call from the breakpoint that a trap compiles to.
bool isSemihostingCall(const Emulator &Engine, const Program &Image,
                       uint32_t Breakpoint) {
  auto HasCode = [&](uint32_t Address, StringRef Bytes) {
    const char *Code = Engine.memory(Address, Bytes.size());
    return Code && StringRef(Code, Bytes.size()) == Bytes;
  };
  if (Image.architecture() == Architecture::Arm)
    return HasCode(Breakpoint, "\xAB\xBE");
  return HasCode(Breakpoint - 4, "\x13\x10\xF0\x01");
}

/// Runs until the program exits. An error is a fault on the board.
Expected<int> execute(Processor &Cpu, Core &Only, Emulator &Engine,
                      const Program &Image, Semihosting &Host, Meter &Counter) {
  constexpr uint64_t SliceCycles = 50000;
  SpinDetector Spin;
  for (uint64_t Calls = 0;; Counter.settle()) {
    Stop Why = Cpu.run(Only, Only.Clock + SliceCycles);
    uint32_t Last = Only.Current->lastInstruction();
    auto Fault = [&](StringRef What) {
      return failure("{0}: {1}", Cpu.describe(Only, Last), What);
    };
    switch (Why) {
    case Stop::Fault:
      return failure("{0}", Cpu.fault());
    case Stop::Asleep:
      return Fault("deadlock: the core sleeps, and nothing can wake it");
    case Stop::Paused:
      Spin.observe(Engine, Only, Cpu.storingBlocks() + Calls);
      if (Spin.isSpinning(Cpu.storingBlocks() + Calls))
        return Fault("deadlock: the core is in a loop that can never end");
      break;
    case Stop::Breakpoint:
      if (!isSemihostingCall(Engine, Image, Last))
        return Fault("breakpoint or trap");
      ++Calls;
      if (Error E = Host.serve(Only.Clock))
        return Fault(toString(std::move(E)));
      if (std::optional<int> Status = Host.exitStatus())
        return *Status;
    }
  }
}

} // namespace

Expected<int> runMicrocontroller(const Program &Image, const Hardware &Board,
                                 const RunOptions &Options) {
  if (!Options.TracePath.empty())
    return failure("--trace needs a board with a cluster; try --profile");
  std::vector<Symbol> Measured;
  if (!Options.Measure.empty()) {
    Measured = Image.copiesOf(Options.Measure);
    if (Measured.empty())
      return measuredFunctionMissing(Options);
  }
  std::string CommandLine = Semihosting::commandLine(Options.Command);
  if (CommandLine.size() > Semihosting::MaxCommandLine)
    return failure("the command line has {0} bytes, and a board takes {1}",
                   CommandLine.size(), Semihosting::MaxCommandLine);

  Emulator Engine(Board.Model);
  if (Error E = addMemories(Engine, Image, Board))
    return E;
  Meter Counter(Options.Profile);
  Processor Cpu(Engine, Image, Board.Model, Counter, Measured);
  SlowFlash Flash(Board.Flash);
  if (Board.Flash.WaitStates)
    Cpu.watch(Flash, UC_HOOK_MEM_READ, Board.Flash);
  Semihosting Host(Engine, CommandLine, Board.ClockHz);

  Core Only;
  uint32_t StaticEnd = 0;
  Only.StackLimit = findStackLimit(Engine, Image, StaticEnd);
  Cpu.reset(Only, Image.entry());
  Engine.write(Engine.convention().StackPointer,
               Board.Ram.Origin + Board.Ram.Bytes);
  if (Measured.empty())
    Counter.start(Only);
  Expected<int> Status = execute(Cpu, Only, Engine, Image, Host, Counter);
  if (!Status) {
    report("fault", toString(Status.takeError()));
    return FaultStatus;
  }
  Counter.stop(Only);
  if (Error E = writeResults(Counter, Options))
    return E;
  return Status;
}

} // namespace taffo::run
