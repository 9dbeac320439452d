// hero_atomic_*, for both sides. On the device each is one AMO instruction.

#include <hero-target.h>

constexpr int Order = __ATOMIC_RELAXED;

int32_t hero_atomic_swap(int32_t *Place, int32_t Value) {
  return __atomic_exchange_n(Place, Value, Order);
}
int32_t hero_atomic_add(int32_t *Place, int32_t Value) {
  return __atomic_fetch_add(Place, Value, Order);
}
int32_t hero_atomic_and(int32_t *Place, int32_t Value) {
  return __atomic_fetch_and(Place, Value, Order);
}
int32_t hero_atomic_or(int32_t *Place, int32_t Value) {
  return __atomic_fetch_or(Place, Value, Order);
}
int32_t hero_atomic_xor(int32_t *Place, int32_t Value) {
  return __atomic_fetch_xor(Place, Value, Order);
}
int32_t hero_atomic_max(int32_t *Place, int32_t Value) {
  return __atomic_fetch_max(Place, Value, Order);
}
int32_t hero_atomic_min(int32_t *Place, int32_t Value) {
  return __atomic_fetch_min(Place, Value, Order);
}
uint32_t hero_atomic_maxu(int32_t *Place, uint32_t Value) {
  return __atomic_fetch_max(reinterpret_cast<uint32_t *>(Place), Value, Order);
}
uint32_t hero_atomic_minu(int32_t *Place, uint32_t Value) {
  return __atomic_fetch_min(reinterpret_cast<uint32_t *>(Place), Value, Order);
}
