// The program's one accelerator, and which device numbers lead to it.

#ifndef TAFFO_OFFLOAD_SESSION_H
#define TAFFO_OFFLOAD_SESSION_H

#include "offload/DataEnvironment.h"
#include <mutex>

namespace taffo::offload {

enum class Destination : uint8_t { SharedMemory, CopiedMemory, Host };

/// Takes a device clause's number, which is -1 for the default device.
Destination destinationOf(int64_t DeviceNumber);

/// Exclusive use of the accelerator, which the first session starts.
class Session {
public:
  Session();

  Device &board() const;
  DataEnvironment &data() const;

private:
  std::unique_lock<std::mutex> Lock;
};

} // namespace taffo::offload

#endif // TAFFO_OFFLOAD_SESSION_H
