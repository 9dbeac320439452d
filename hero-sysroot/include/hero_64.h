/* HERO's address spaces, and its accesses through 64-bit host addresses.
 *
 * Mapped data is copied to memory that the device addresses with 32 bits. So
 * both kinds of pointer are plain pointers, and each access is a plain one. */

#ifndef HERO_64_H
#define HERO_64_H

/* HERO's examples carry a header of this name, written for its own compiler.
 * This is that one's guard. */
#define __HERO_64_H__

#include <stdint.h>

#ifndef __host
#define __host
#endif
#ifndef __device
#define __device
#endif

/* Defines hero_load_uintN and hero_store_uintN, and their _noblock forms,
 * which return 0, or 1 for an address that is out of reach. */
#define HERO_DEFINE_ACCESSES(bits)                                             \
  static __inline__ int hero_load_uint##bits##_noblock(                        \
      uint64_t address, uint##bits##_t *value) {                               \
    if (address != (uintptr_t)address)                                         \
      return 1;                                                                \
    *value = *(volatile uint##bits##_t *)(uintptr_t)address;                   \
    return 0;                                                                  \
  }                                                                            \
  static __inline__ int hero_store_uint##bits##_noblock(                       \
      uint64_t address, uint##bits##_t value) {                                \
    if (address != (uintptr_t)address)                                         \
      return 1;                                                                \
    *(volatile uint##bits##_t *)(uintptr_t)address = value;                    \
    return 0;                                                                  \
  }                                                                            \
  static __inline__ uint##bits##_t hero_load_uint##bits(uint64_t address) {    \
    uint##bits##_t value;                                                      \
    if (hero_load_uint##bits##_noblock(address, &value))                       \
      __builtin_trap();                                                        \
    return value;                                                              \
  }                                                                            \
  static __inline__ void hero_store_uint##bits(uint64_t address,               \
                                               uint##bits##_t value) {         \
    if (hero_store_uint##bits##_noblock(address, value))                       \
      __builtin_trap();                                                        \
  }

HERO_DEFINE_ACCESSES(8)
HERO_DEFINE_ACCESSES(16)
HERO_DEFINE_ACCESSES(32)
HERO_DEFINE_ACCESSES(64)

#undef HERO_DEFINE_ACCESSES

#endif /* HERO_64_H */
