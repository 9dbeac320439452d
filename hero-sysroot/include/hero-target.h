/* HERO's API for memory, DMA, counters and atomics. Every function exists on
 * the device and on the host, so a target region can also run on the host.
 * Sizes and strides are in bytes. */

#ifndef HERO_TARGET_H
#define HERO_TARGET_H

#include "hero_64.h"
#include <stdbool.h>
#include <stdint.h>

/* HERO's programs use the OpenMP functions without including their header. */
#ifdef _OPENMP
#include <omp.h>
#endif

/* Numbers for the device clause. */
#define BIGPULP_SVM (0)
#define BIGPULP_MEMCPY (1)
#define HOST (2)

/* Errors, which are returned negated. */
#define HERO_ENOMEM 12
#define HERO_EBUSY 16
#define HERO_ENODEV 19
#define HERO_EINVAL 22
#define HERO_EOVERFLOW 75
#define HERO_EALREADY 114

#define DEVICE_VOID_PTR __device void *
#define DEVICE_PTR __device int32_t *
#define DEVICE_PTR_CONST __device int32_t *const
#define CONST_DEVICE_PTR_CONST __device const int32_t *const
#define HOST_VOID_PTR __host void *
#define HOST_PTR __host int32_t *
#define HOST_PTR_CONST __host int32_t *const
#define CONST_HOST_PTR_CONST __host const int32_t *const

/* These put a global in L1; otherwise it is in L2. */
#define HERO_L1_DATA __attribute__((section(".data_l1")))
#define HERO_L1_BSS __attribute__((section(".bss_l1")))

#ifdef __cplusplus
extern "C" {
#endif

/* Memory, aligned to 8 bytes, or NULL if there isn't enough. The device can't
 * allocate in L3. On the host all three use malloc. */
DEVICE_VOID_PTR hero_l1malloc(int32_t size);
DEVICE_VOID_PTR hero_l2malloc(int32_t size);
HOST_VOID_PTR hero_l3malloc(int32_t size);
void hero_l1free(DEVICE_VOID_PTR memory);
void hero_l2free(DEVICE_VOID_PTR memory);
void hero_l3free(HOST_VOID_PTR memory);

/* Copies that are complete when they return. */
void hero_memcpy_host2dev(DEVICE_VOID_PTR dst, const HOST_VOID_PTR src,
                          uint32_t size);
void hero_memcpy_dev2host(HOST_VOID_PTR dst, const DEVICE_VOID_PTR src,
                          uint32_t size);

/* The same for `rows` rows of `row_size` bytes each. */
void hero_memcpy2d_host2dev(DEVICE_VOID_PTR dst, const HOST_VOID_PTR src,
                            uint32_t row_size, uint32_t dst_stride,
                            uint32_t src_stride, uint32_t rows);
void hero_memcpy2d_dev2host(HOST_VOID_PTR dst, const DEVICE_VOID_PTR src,
                            uint32_t row_size, uint32_t dst_stride,
                            uint32_t src_stride, uint32_t rows);

typedef struct {
  uint32_t id;
} hero_dma_job_t;

/* Copies in the background. Wait for the job before using the destination or
 * changing the source. */
hero_dma_job_t hero_memcpy_host2dev_async(DEVICE_VOID_PTR dst,
                                          const HOST_VOID_PTR src,
                                          uint32_t size);
hero_dma_job_t hero_memcpy_dev2host_async(HOST_VOID_PTR dst,
                                          const DEVICE_VOID_PTR src,
                                          uint32_t size);
void hero_dma_wait(hero_dma_job_t job);

/* The core's number; on the host, the OpenMP thread's. */
int32_t hero_rt_core_id(void);

/* Cycles since the offload began; 0 on the host. */
int32_t hero_get_clk_counter(void);

/* What each core can count. The first two have a counter each, and the rest
 * share two. The host has no counters. */
typedef enum {
  hero_perf_event_cycle, /* not counted while the core sleeps */
  hero_perf_event_instr_retired,
  hero_perf_event_load,
  hero_perf_event_store,
  hero_perf_event_load_external, /* from outside L1 */
  hero_perf_event_store_external,
  hero_perf_event_stall_load
} hero_perf_event_t;

int hero_perf_init(void);
void hero_perf_deinit(void);
/* A new counter is zero and paused. */
int hero_perf_alloc(hero_perf_event_t event);
int hero_perf_dealloc(hero_perf_event_t event);
int hero_perf_reset(hero_perf_event_t event);
int hero_perf_pause(hero_perf_event_t event);
int hero_perf_continue(hero_perf_event_t event);
void hero_perf_reset_all(void);
void hero_perf_pause_all(void);
void hero_perf_continue_all(void);
int64_t hero_perf_read(hero_perf_event_t event);

/* Each returns the value from before the operation. */
int32_t hero_atomic_swap(DEVICE_PTR_CONST place, int32_t value);
int32_t hero_atomic_add(DEVICE_PTR_CONST place, int32_t value);
int32_t hero_atomic_and(DEVICE_PTR_CONST place, int32_t value);
int32_t hero_atomic_or(DEVICE_PTR_CONST place, int32_t value);
int32_t hero_atomic_xor(DEVICE_PTR_CONST place, int32_t value);
int32_t hero_atomic_max(DEVICE_PTR_CONST place, int32_t value);
int32_t hero_atomic_min(DEVICE_PTR_CONST place, int32_t value);
uint32_t hero_atomic_maxu(DEVICE_PTR_CONST place, uint32_t value);
uint32_t hero_atomic_minu(DEVICE_PTR_CONST place, uint32_t value);

#ifdef __cplusplus
}
#endif

#endif /* HERO_TARGET_H */
