// hero_memcpy_*, in the mode that the profile's `dma` key chose at the link.

#include "Peripherals.h"
#include <hero-target.h>
#include <string.h>

using namespace taffo::hero;

extern "C" char __hero_dma[];

namespace {

enum class Mode : uint8_t { Async = 1, Sync, Off };

bool modeIs(Mode Which) {
  return linkedValue(__hero_dma) == static_cast<uint32_t>(Which);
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
    memcpy(To, From, Bytes);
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
