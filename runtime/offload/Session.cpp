#include "offload/Session.h"
#include <atomic>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <hero-target.h>
#include <omp.h>
#include <strings.h>
#include <utility>

namespace taffo::offload {

/// Clang's record of a kernel or a `declare target` variable.
struct OffloadEntry {
  uint64_t Reserved;
  uint16_t Version, Kind;
  uint32_t Flags;
  char *Address;
  const char *Name;
  uint64_t Bytes, Data;
  void *Auxiliary;
};

extern "C" {
[[gnu::weak]] extern const OffloadEntry __start_llvm_offload_entries[],
    __stop_llvm_offload_entries[];
}

namespace {

struct Accelerator {
  Device Board;
  DataEnvironment Data{Board};

  Accelerator() {
    for (const OffloadEntry &Entry :
         std::span(__start_llvm_offload_entries, __stop_llvm_offload_entries))
      if (auto Storage = Entry.Bytes ? Board.find(Entry.Name) : std::nullopt)
        Data.associate(Entry.Address, Entry.Bytes, *Storage);
    // A target region captures stdout and stderr like any other pointer.
    for (auto [Stream, Name] :
         {std::pair{stdout, "__hero_stdout"}, {stderr, "__hero_stderr"}})
      if (auto Storage = Board.find(Name))
        Data.associate(reinterpret_cast<char *>(Stream), 1, *Storage);
  }
};

// OpenMP's entry points take no context, so this state has to be global.
std::mutex AcceleratorLock;
Accelerator *Started;
constexpr int NotChosen = INT32_MIN;
std::atomic<int> DefaultDevice = NotChosen;

// After the program's own destructors, which may still unmap data.
[[gnu::destructor(101)]] void stopAccelerator() {
  if (std::unique_lock Lock{AcceleratorLock, std::try_to_lock})
    delete std::exchange(Started, nullptr);
}

bool isOffloadDisabled() {
  const char *Policy = getenv("OMP_TARGET_OFFLOAD");
  return Policy && strcasecmp(Policy, "disabled") == 0;
}

} // namespace

Session::Session() : Lock(AcceleratorLock) {
  if (!Started)
    Started = new Accelerator;
}

Device &Session::board() const { return Started->Board; }
DataEnvironment &Session::data() const { return Started->Data; }

Destination destinationOf(int64_t DeviceNumber) {
  if (DeviceNumber == -1)
    DeviceNumber = omp_get_default_device();
  if (isOffloadDisabled() || DeviceNumber == HOST || DeviceNumber == -1)
    return Destination::Host;
  if (DeviceNumber != BIGPULP_SVM && DeviceNumber != BIGPULP_MEMCPY)
    fail("there is no device %" PRId64 "; HERO has BIGPULP_SVM (0), "
         "BIGPULP_MEMCPY (1) and HOST (2)",
         DeviceNumber);
  return DeviceNumber == BIGPULP_SVM ? Destination::SharedMemory
                                     : Destination::CopiedMemory;
}

} // namespace taffo::offload

using namespace taffo::offload;

// The host's number is the number of devices.
int omp_get_num_devices() { return isOffloadDisabled() ? 0 : HOST; }
int omp_get_initial_device() { return omp_get_num_devices(); }
int omp_get_device_num() { return omp_get_initial_device(); }

void omp_set_default_device(int Number) { DefaultDevice = Number; }

int omp_get_default_device() {
  if (int Chosen = DefaultDevice; Chosen != NotChosen)
    return Chosen;
  const char *Given = getenv("OMP_DEFAULT_DEVICE");
  if (!Given)
    return BIGPULP_MEMCPY;
  if (Given[0] < '0' || Given[0] > '0' + HOST || Given[1])
    fail("OMP_DEFAULT_DEVICE is '%s'; expected 0, 1 or 2", Given);
  return Given[0] - '0';
}
