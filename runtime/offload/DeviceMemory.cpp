// OpenMP's routines for device memory. A device pointer is the device's address
// itself, which the host must not follow.

#include "offload/Session.h"
#include <cstdlib>
#include <cstring>
#include <omp.h>

using namespace taffo::offload;

static bool isHost(int DeviceNumber) {
  return DeviceNumber == -1 || destinationOf(DeviceNumber) == Destination::Host;
}

static DeviceAddress addressOf(const void *DevicePointer) {
  return reinterpret_cast<uintptr_t>(DevicePointer);
}

void *omp_target_alloc(size_t Bytes, int DeviceNumber) {
  if (!Bytes)
    return nullptr;
  if (isHost(DeviceNumber))
    return malloc(Bytes);
  return reinterpret_cast<void *>(Session().board().allocate(Bytes));
}

void omp_target_free(void *Pointer, int DeviceNumber) {
  if (isHost(DeviceNumber))
    free(Pointer);
  else if (Pointer)
    Session().board().free(addressOf(Pointer));
}

void *omp_get_mapped_ptr(const void *Pointer, int DeviceNumber) {
  if (isHost(DeviceNumber))
    return const_cast<void *>(Pointer);
  return reinterpret_cast<void *>(
      Session().data().translate(static_cast<const char *>(Pointer)));
}

int omp_target_is_present(const void *Pointer, int DeviceNumber) {
  return omp_get_mapped_ptr(Pointer, DeviceNumber) != nullptr;
}

int omp_target_memcpy(void *To, const void *From, size_t Bytes, size_t ToOffset,
                      size_t FromOffset, int ToDevice, int FromDevice) {
  if (!To || !From)
    return EINVAL;
  std::string Buffer(Bytes, '\0');
  if (isHost(FromDevice))
    memcpy(Buffer.data(), static_cast<const char *>(From) + FromOffset, Bytes);
  else
    Session().board().read(Buffer.data(), addressOf(From) + FromOffset, Bytes);
  if (isHost(ToDevice))
    memcpy(static_cast<char *>(To) + ToOffset, Buffer.data(), Bytes);
  else
    Session().board().write(addressOf(To) + ToOffset, Buffer.data(), Bytes);
  return 0;
}

int omp_target_associate_ptr(const void *Host, const void *DevicePointer,
                             size_t Bytes, size_t Offset, int DeviceNumber) {
  if (!Host || !DevicePointer || !Bytes || isHost(DeviceNumber))
    return EINVAL;
  return Session().data().associate(
             static_cast<char *>(const_cast<void *>(Host)), Bytes,
             {addressOf(DevicePointer) + Offset, Bytes})
             ? 0
             : EINVAL;
}

int omp_target_disassociate_ptr(const void *Host, int DeviceNumber) {
  if (isHost(DeviceNumber))
    return EINVAL;
  return Session().data().disassociate(static_cast<const char *>(Host))
             ? 0
             : EINVAL;
}
