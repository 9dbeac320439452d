// Unicorn, with the board's memories and one interface to both architectures.

#ifndef TAFFO_RUN_MACHINE_EMULATOR_H
#define TAFFO_RUN_MACHINE_EMULATOR_H

#include "program/Program.h"
#include <span>
#include <unicorn/unicorn.h>

namespace taffo::run {

/// The numbers of the general registers that the calling convention names.
struct Convention {
  unsigned FirstArgument, ReturnAddress, StackPointer;
};

class Emulator {
public:
  using Context = std::unique_ptr<uc_context, uc_err (*)(uc_context *)>;

  explicit Emulator(CoreModel Model);
  ~Emulator();
  Emulator(const Emulator &) = delete;
  Emulator &operator=(const Emulator &) = delete;

  /// Adds zeroed memory, or that of SharedFile if one is given.
  llvm::Error addMemory(const MemoryRange &Range, uint32_t Permissions,
                        int SharedFile = -1);
  /// Shows the memory at Original in Range as well.
  llvm::Error addAlias(const MemoryRange &Range, uint32_t Original);
  llvm::Error load(const Program &Image);
  /// The bytes at an address, or null unless they are all in one memory.
  char *memory(uint64_t Address, uint64_t Bytes) const;

  const Convention &convention() const { return Roles; }
  uint32_t read(unsigned Register) const;
  uint32_t read(const Context &From, unsigned Register) const;
  void write(unsigned Register, uint32_t Value);
  uint32_t stackPointer() const { return read(Roles.StackPointer); }
  /// Every register that a computation can depend on.
  std::vector<uint64_t> registers() const;

  Context newContext() const;
  void save(const Context &Into) const;
  void restore(const Context &From);

  /// Hooks the addresses First to Last; by default, all.
  template <typename Callback>
  void hook(int Kinds, Callback *Function, void *Data, uint64_t First = 1,
            uint64_t Last = 0) {
    uc_hook Handle = 0;
    uc_hook_add(Engine, &Handle, Kinds, reinterpret_cast<void *>(Function),
                Data, First, Last);
  }
  llvm::Error addRegisters(const MemoryRange &Range, uc_cb_mmio_read_t Read,
                           uc_cb_mmio_write_t Write, void *Data);

  uc_err run(uint32_t Address);
  void stop() { uc_emu_stop(Engine); }
  /// From a code hook: continues at Address.
  void jump(uint32_t Address);

private:
  struct Memory {
    MemoryRange Range;
    std::span<char> Pages;
  };

  int unicornRegister(unsigned Register) const;

  bool IsArm;
  Convention Roles;
  uc_engine *Engine = nullptr;
  std::vector<Memory> Memories;
};

} // namespace taffo::run

#endif // TAFFO_RUN_MACHINE_EMULATOR_H
