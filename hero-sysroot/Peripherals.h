// The cluster's registers: all that the device runtime knows of the hardware,
// and what taffo-run models. They have the roles of HERO's event unit, DMA
// engine, timer and mailbox, in a layout of their own.

#ifndef TAFFO_HERO_PERIPHERALS_H
#define TAFFO_HERO_PERIPHERALS_H

#include <stdint.h>

namespace taffo::hero {

constexpr uint32_t PeripheralBase = 0x1B204000;
constexpr uint32_t L1AliasBase = 0x1B000000;

/// Each is a word, and each core has its own set.
enum class Register : uint16_t {
  /// Write N: wakes cores 1 to N-1, and makes barriers wait for N cores.
  StartTeam,
  /// After writing one of the next four, a core executes wfi.
  /// Sleeps until the whole team has arrived.
  Barrier,
  /// Arrives at the barrier, then sleeps until the next team.
  LeaveTeam,
  /// Sleeps until the next team.
  AwaitTeam,
  /// Tells the host that the kernel is done, and sleeps until the next.
  AwaitKernel,

  /// The host's request.
  Kernel,
  KernelArguments,

  DmaSource,
  DmaDestination,
  /// Writing starts a job, and stalls while the queue is full.
  DmaBytes,
  /// The id of this core's last job.
  DmaJob,
  /// Writing an id stalls until that job, and so each earlier one, is done.
  DmaWait,

  /// Cycles since the offload began, and since reset.
  OffloadCycles,
  CyclesLow,
  CyclesHigh,
  ClockHz,

  /// Write a character.
  Stdout,
  Stderr,
  /// Write a status to end the program.
  Exit,

  /// Writing a Notice reports it, with a value and the address of the caller.
  NoticeValue,
  NoticeCaller,
  Notify,

  /// Masks of hero_perf_event_t, and one count for each event.
  CountersRunning,
  CountersReset,
  FirstCounter
};

constexpr unsigned CounterEvents = 7;

enum class Notice : uint8_t {
  Abort,
  /// The value is the bytes now allocated.
  L1InUse,
  /// The value is the bytes asked for.
  L1Exhausted,
  L2Exhausted,
  L3Unavailable,
  /// The value is the pointer.
  BadFree,
  /// The value is the limit.
  TooManyCaptures
};

#ifdef __riscv

inline volatile uint32_t &peripheral(Register Which, unsigned Offset = 0) {
  return reinterpret_cast<volatile uint32_t *>(
      PeripheralBase)[static_cast<unsigned>(Which) + Offset];
}

/// Keeps the compiler from moving memory accesses across a register's.
inline void orderAccesses() { __asm__ volatile("" ::: "memory"); }

inline void sleepOn(Register Event) {
  orderAccesses();
  peripheral(Event) = 0;
  __asm__ volatile("wfi" ::: "memory");
}

inline void notify(Notice What, uintptr_t Value, const void *Caller) {
  peripheral(Register::NoticeValue) = Value;
  peripheral(Register::NoticeCaller) = reinterpret_cast<uintptr_t>(Caller);
  peripheral(Register::Notify) = static_cast<uint32_t>(What);
}

/// The value of a constant that is defined at the link.
inline uint32_t linkedValue(const char *Symbol) {
  return reinterpret_cast<uintptr_t>(Symbol);
}

#endif

} // namespace taffo::hero

#endif // TAFFO_HERO_PERIPHERALS_H
