#include "machine/Emulator.h"
#include "program/Failure.h"
#include <sys/mman.h>

using namespace llvm;

namespace taffo::run {

constexpr uint64_t PageBytes = 4096;

static std::optional<uc_cpu_arm> cortexFor(CoreModel Model) {
  switch (Model) {
  case CoreModel::CortexM0Plus:
    return UC_CPU_ARM_CORTEX_M0;
  case CoreModel::CortexM3:
    return UC_CPU_ARM_CORTEX_M3;
  case CoreModel::CortexM4:
    return UC_CPU_ARM_CORTEX_M4;
  default:
    return std::nullopt;
  }
}

Emulator::Emulator(CoreModel Model)
    : IsArm(cortexFor(Model).has_value()),
      Roles(IsArm ? Convention{0, 14, 13} : Convention{10, 1, 2}) {
  // UC_MODE_MCLASS would override the model with a Cortex-M33.
  if (uc_err Problem = IsArm ? uc_open(UC_ARCH_ARM, UC_MODE_THUMB, &Engine)
                             : uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &Engine))
    reportFatalUsageError(Twine("can't start Unicorn: ") +
                          uc_strerror(Problem));
  if (std::optional<uc_cpu_arm> Cortex = cortexFor(Model))
    uc_ctl_set_cpu_model(Engine, *Cortex);
  // With no exits listed, Unicorn keeps its translations between runs.
  uc_ctl_exits_enable(Engine);
}

Emulator::~Emulator() {
  uc_close(Engine);
  for (const Memory &Each : Memories)
    munmap(Each.Pages.data(), Each.Pages.size());
}

static Error mappingFailure(const MemoryRange &Range, uc_err Problem) {
  if (Problem == UC_ERR_OK)
    return Error::success();
  return failure("can't map {0} bytes at {1:x8}; memories must be aligned to "
                 "4 KiB and must not overlap ({2})",
                 Range.Bytes, Range.Origin, uc_strerror(Problem));
}

Error Emulator::addMemory(const MemoryRange &Range, uint32_t Permissions,
                          int SharedFile) {
  size_t Bytes = alignTo(Range.Bytes, PageBytes);
  int Kind =
      SharedFile < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  void *Pages =
      mmap(nullptr, Bytes, PROT_READ | PROT_WRITE, Kind, SharedFile, 0);
  if (Pages == MAP_FAILED)
    return mappingFailure(Range, UC_ERR_NOMEM);
  Memories.push_back({Range, {static_cast<char *>(Pages), Bytes}});
  return mappingFailure(
      Range, uc_mem_map_ptr(Engine, Range.Origin, Bytes, Permissions, Pages));
}

Error Emulator::addAlias(const MemoryRange &Range, uint32_t Original) {
  return mappingFailure(Range, uc_mem_map_ptr(Engine, Range.Origin,
                                              alignTo(Range.Bytes, PageBytes),
                                              UC_PROT_READ | UC_PROT_WRITE,
                                              memory(Original, Range.Bytes)));
}

Error Emulator::addRegisters(const MemoryRange &Range, uc_cb_mmio_read_t Read,
                             uc_cb_mmio_write_t Write, void *Data) {
  return mappingFailure(Range, uc_mmio_map(Engine, Range.Origin, Range.Bytes,
                                           Read, Data, Write, Data));
}

Error Emulator::load(const Program &Image) {
  for (const Segment &Part : Image.segments()) {
    char *Place = memory(Part.LoadAddress, Part.Contents.size());
    if (!Place)
      return failure("{0}: {1} bytes at {2:x8} lie outside the board's memory",
                     Image.name(), Part.Contents.size(), Part.LoadAddress);
    copy(Part.Contents, Place);
  }
  return Error::success();
}

char *Emulator::memory(uint64_t Address, uint64_t Bytes) const {
  for (const Memory &Each : Memories)
    if (Each.Range.contains(Address, Bytes))
      return &Each.Pages[Address - Each.Range.Origin];
  return nullptr;
}

int Emulator::unicornRegister(unsigned Register) const {
  if (!IsArm)
    return static_cast<int>(UC_RISCV_REG_X0 + Register);
  constexpr int Named[] = {UC_ARM_REG_SP, UC_ARM_REG_LR, UC_ARM_REG_PC};
  return Register < 13 ? static_cast<int>(UC_ARM_REG_R0 + Register)
                       : Named[Register - 13];
}

uint32_t Emulator::read(unsigned Register) const {
  uint32_t Value = 0;
  uc_reg_read(Engine, unicornRegister(Register), &Value);
  return Value;
}

uint32_t Emulator::read(const Context &From, unsigned Register) const {
  uint32_t Value = 0;
  uc_context_reg_read(From.get(), unicornRegister(Register), &Value);
  return Value;
}

void Emulator::write(unsigned Register, uint32_t Value) {
  uc_reg_write(Engine, unicornRegister(Register), &Value);
}

std::vector<uint64_t> Emulator::registers() const {
  std::vector<uint64_t> Values;
  for (unsigned Register = 0; Register != (IsArm ? 15 : 32); ++Register)
    Values.push_back(read(Register));
  int FirstFloat = IsArm ? int{UC_ARM_REG_S0} : int{UC_RISCV_REG_F0};
  for (int Index = 0; Index != 32; ++Index)
    uc_reg_read(Engine, FirstFloat + Index, &Values.emplace_back());
  return Values;
}

Emulator::Context Emulator::newContext() const {
  uc_context *Raw = nullptr;
  uc_context_alloc(Engine, &Raw);
  Context Result(Raw, uc_context_free);
  save(Result);
  return Result;
}

void Emulator::save(const Context &Into) const {
  uc_context_save(Engine, Into.get());
}

void Emulator::restore(const Context &From) {
  uc_context_restore(Engine, From.get());
}

uc_err Emulator::run(uint32_t Address) {
  return uc_emu_start(Engine, Address | IsArm, 0, 0, 0);
}

void Emulator::jump(uint32_t Address) {
  Address |= IsArm;
  uc_reg_write(Engine, IsArm ? int{UC_ARM_REG_PC} : int{UC_RISCV_REG_PC},
               &Address);
}

} // namespace taffo::run
