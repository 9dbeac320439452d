// hero_memcpy_*, in the mode that the profile's `dma` key chose at the link.

#include "Peripherals.h"
#include <hero-target.h>

using namespace taffo::hero;

extern "C" char __hero_dma[];

namespace {

enum class Mode : uint8_t { Async = 1, Sync, Off };

bool modeIs(Mode Which) {
  return linkedValue(__hero_dma) == static_cast<uint32_t>(Which);
}

template <typename Unit>
void copyUnits(char *&To, const char *&From, const char *End) {
  using Raw [[gnu::may_alias]] = Unit;
  for (; End - From >= static_cast<int>(sizeof(Unit));
       To += sizeof(Unit), From += sizeof(Unit))
    *reinterpret_cast<Raw *>(To) = *reinterpret_cast<const Raw *>(From);
}

// By words, which the core may access at any address. picolibc's memcpy goes
// by bytes, and would wait for L3 four times as often.
[[gnu::noinline]] void copyByCore(void *Destination, const void *Source,
                                  uint32_t Bytes) {
  auto *To = static_cast<char *>(Destination);
  const auto *From = static_cast<const char *>(Source), *End = From + Bytes;
  copyUnits<uint32_t>(To, From, End);
  copyUnits<uint8_t>(To, From, End);
}

hero_dma_job_t start(void *To, const void *From, uint32_t Bytes) {
  // The engine must see what this core has stored.
  __asm__ volatile("fence" ::: "memory");
  peripheral(Register::DmaSource) = reinterpret_cast<uintptr_t>(From);
  peripheral(Register::DmaDestination) = reinterpret_cast<uintptr_t>(To);
  peripheral(Register::DmaBytes) = Bytes;
  return {peripheral(Register::DmaJob)};
}

[[gnu::always_inline]] inline void copy(void *To, const void *From,
                                        uint32_t Bytes) {
  if (modeIs(Mode::Off)) [[unlikely]]
    copyByCore(To, From, Bytes);
  else
    hero_dma_wait(start(To, From, Bytes));
}

[[gnu::always_inline]] inline hero_dma_job_t
copyInBackground(void *To, const void *From, uint32_t Bytes) {
  if (modeIs(Mode::Async)) [[likely]]
    return start(To, From, Bytes);
  copy(To, From, Bytes);
  return {0};
}

[[gnu::always_inline]] inline void copyRows(void *To, const void *From,
                                            uint32_t Bytes, uint32_t ToStride,
                                            uint32_t FromStride,
                                            uint32_t Rows) {
  hero_dma_job_t Last = {0};
  for (uint32_t Row = 0; Row != Rows; ++Row)
    Last = copyInBackground(static_cast<char *>(To) + Row * ToStride,
                            static_cast<const char *>(From) + Row * FromStride,
                            Bytes);
  hero_dma_wait(Last);
}

} // namespace

void hero_dma_wait(hero_dma_job_t Job) {
  peripheral(Register::DmaWait) = Job.id;
  orderAccesses();
}

void hero_memcpy_host2dev(void *To, const void *From, uint32_t Bytes) {
  copy(To, From, Bytes);
}

void hero_memcpy_dev2host(void *To, const void *From, uint32_t Bytes) {
  copy(To, From, Bytes);
}

hero_dma_job_t hero_memcpy_host2dev_async(void *To, const void *From,
                                          uint32_t Bytes) {
  return copyInBackground(To, From, Bytes);
}

hero_dma_job_t hero_memcpy_dev2host_async(void *To, const void *From,
                                          uint32_t Bytes) {
  return copyInBackground(To, From, Bytes);
}

void hero_memcpy2d_host2dev(void *To, const void *From, uint32_t Bytes,
                            uint32_t ToStride, uint32_t FromStride,
                            uint32_t Rows) {
  copyRows(To, From, Bytes, ToStride, FromStride, Rows);
}

void hero_memcpy2d_dev2host(void *To, const void *From, uint32_t Bytes,
                            uint32_t ToStride, uint32_t FromStride,
                            uint32_t Rows) {
  copyRows(To, From, Bytes, ToStride, FromStride, Rows);
}
