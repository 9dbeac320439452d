// The library calls behind atomic operations that a core has no instruction
// for. All of them go through one lock, so they are atomic against each other.

#include "freestanding/SpinLock.h"
#include <stddef.h>
#include <stdint.h>
#include <string.h>

namespace {

#ifdef __riscv
taffo::SpinLock Lock;

struct Exclusive {
  taffo::ScopedLock Scope{Lock};
};
#else
struct Exclusive {
  uint32_t Mask;
  Exclusive() {
    __asm__ volatile("mrs %0, primask; cpsid i" : "=r"(Mask)::"memory");
  }
  ~Exclusive() { __asm__ volatile("msr primask, %0" ::"r"(Mask) : "memory"); }
};
#endif

/// Replaces a value with a function of it, and returns the old one.
template <typename T, typename Function> T update(T *Place, Function Change) {
  Exclusive Scope;
  T Old = *Place;
  *Place = Change(Old);
  return Old;
}

} // namespace

// The names are Clang's builtins, and can be defined only through labels.
#define DEFINE(Result, Name, ...)                                              \
  Result taffo##Name(__VA_ARGS__) __asm__(#Name);                              \
  Result taffo##Name(__VA_ARGS__)

#define DEFINE_UPDATE(T, Name, Expression)                                     \
  DEFINE(T, Name, T *Place, T Value) {                                         \
    return update(Place, [=]([[maybe_unused]] T Old) {                         \
      return static_cast<T>(Expression);                                       \
    });                                                                        \
  }

#define DEFINE_SIZE(T, Bytes)                                                  \
  DEFINE(T, __atomic_load_##Bytes, const T *Place) {                           \
    Exclusive Scope;                                                           \
    return *Place;                                                             \
  }                                                                            \
  DEFINE(bool, __atomic_compare_exchange_##Bytes, T *Place, T *Expected,       \
         T Value) {                                                            \
    T Wanted = *Expected;                                                      \
    T Old = update(Place, [=](T Now) { return Now == Wanted ? Value : Now; }); \
    if (Old != Wanted)                                                         \
      *Expected = Old;                                                         \
    return Old == Wanted;                                                      \
  }                                                                            \
  DEFINE_UPDATE(T, __atomic_store_##Bytes, Value)                              \
  DEFINE_UPDATE(T, __atomic_exchange_##Bytes, Value)                           \
  DEFINE_UPDATE(T, __atomic_fetch_add_##Bytes, Old + Value)                    \
  DEFINE_UPDATE(T, __atomic_fetch_sub_##Bytes, Old - Value)                    \
  DEFINE_UPDATE(T, __atomic_fetch_and_##Bytes, (Old & Value))                  \
  DEFINE_UPDATE(T, __atomic_fetch_or_##Bytes, Old | Value)                     \
  DEFINE_UPDATE(T, __atomic_fetch_xor_##Bytes, Old ^ Value)                    \
  DEFINE_UPDATE(T, __atomic_fetch_nand_##Bytes, ~(Old & Value))

DEFINE_SIZE(uint8_t, 1)
DEFINE_SIZE(uint16_t, 2)
DEFINE_SIZE(uint32_t, 4)
DEFINE_SIZE(uint64_t, 8)

DEFINE(void, __atomic_load, size_t Bytes, const void *Place, void *Result) {
  Exclusive Scope;
  memcpy(Result, Place, Bytes);
}

DEFINE(void, __atomic_store, size_t Bytes, void *Place, const void *Value) {
  Exclusive Scope;
  memcpy(Place, Value, Bytes);
}

DEFINE(void, __atomic_exchange, size_t Bytes, char *Place, const char *Value,
       char *Old) {
  Exclusive Scope;
  // Byte by byte, because Value and Old may be one object.
  for (size_t Index = 0; Index != Bytes; ++Index) {
    char New = Value[Index];
    Old[Index] = Place[Index];
    Place[Index] = New;
  }
}

DEFINE(bool, __atomic_compare_exchange, size_t Bytes, void *Place,
       void *Expected, const void *Value) {
  Exclusive Scope;
  bool Equal = memcmp(Place, Expected, Bytes) == 0;
  memcpy(Equal ? Place : Expected, Equal ? Value : Place, Bytes);
  return Equal;
}
