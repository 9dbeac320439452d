// hero-target.h on the host, where a target region runs when it isn't
// offloaded: every memory is the heap, and every copy is done at once.

#include <cstdlib>
#include <cstring>
#include <hero-target.h>
#include <omp.h>

void *hero_l3malloc(int32_t Size) { return Size < 0 ? nullptr : malloc(Size); }
void *hero_l2malloc(int32_t Size) { return hero_l3malloc(Size); }
void *hero_l1malloc(int32_t Size) { return hero_l3malloc(Size); }
void hero_l3free(void *Memory) { free(Memory); }
void hero_l2free(void *Memory) { free(Memory); }
void hero_l1free(void *Memory) { free(Memory); }

void hero_memcpy_host2dev(void *To, const void *From, uint32_t Bytes) {
  memcpy(To, From, Bytes);
}

void hero_memcpy_dev2host(void *To, const void *From, uint32_t Bytes) {
  memcpy(To, From, Bytes);
}

hero_dma_job_t hero_memcpy_host2dev_async(void *To, const void *From,
                                          uint32_t Bytes) {
  memcpy(To, From, Bytes);
  return {0};
}

hero_dma_job_t hero_memcpy_dev2host_async(void *To, const void *From,
                                          uint32_t Bytes) {
  return hero_memcpy_host2dev_async(To, From, Bytes);
}

void hero_dma_wait(hero_dma_job_t) {}

void hero_memcpy2d_host2dev(void *To, const void *From, uint32_t Bytes,
                            uint32_t ToStride, uint32_t FromStride,
                            uint32_t Rows) {
  for (size_t Row = 0; Row != Rows; ++Row)
    memcpy(static_cast<char *>(To) + Row * ToStride,
           static_cast<const char *>(From) + Row * FromStride, Bytes);
}

void hero_memcpy2d_dev2host(void *To, const void *From, uint32_t Bytes,
                            uint32_t ToStride, uint32_t FromStride,
                            uint32_t Rows) {
  hero_memcpy2d_host2dev(To, From, Bytes, ToStride, FromStride, Rows);
}

int32_t hero_rt_core_id() { return omp_get_thread_num(); }
int32_t hero_get_clk_counter() { return 0; }

// The host has no counters to allocate.
int hero_perf_init() { return 0; }
void hero_perf_deinit() {}
int hero_perf_alloc(hero_perf_event_t) { return -HERO_ENODEV; }
int hero_perf_dealloc(hero_perf_event_t) { return -HERO_ENODEV; }
int hero_perf_reset(hero_perf_event_t) { return -HERO_EINVAL; }
int hero_perf_pause(hero_perf_event_t) { return -HERO_EINVAL; }
int hero_perf_continue(hero_perf_event_t) { return -HERO_EINVAL; }
void hero_perf_reset_all() {}
void hero_perf_pause_all() {}
void hero_perf_continue_all() {}
int64_t hero_perf_read(hero_perf_event_t) { return -HERO_EINVAL; }
