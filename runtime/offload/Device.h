// The accelerator, as the host's driver sees it. This class is all that a port
// to a physical board replaces on the host.

#ifndef TAFFO_OFFLOAD_DEVICE_H
#define TAFFO_OFFLOAD_DEVICE_H

#include "offload/Mailbox.h"
#include <sys/types.h>

namespace taffo::offload {

using DeviceAddress = uint64_t;

/// Prints a message and ends the program, as an offload can't report failure.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *Format, ...);

class Device {
public:
  struct Symbol {
    DeviceAddress Address;
    uint64_t Bytes;
  };

  /// Starts the board if need be, and loads the program's device image.
  Device();
  /// Stops the board, if this program started it.
  ~Device();
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;

  std::optional<Symbol> find(const char *Name);

  /// L3 memory that is aligned as Like is; zero if there isn't enough.
  DeviceAddress allocate(uint64_t Bytes, const void *Like = nullptr);
  void free(DeviceAddress Address);

  void write(DeviceAddress To, const void *From, uint64_t Bytes);
  void read(void *To, DeviceAddress From, uint64_t Bytes);

  /// Runs a kernel to its end.
  void launch(DeviceAddress Kernel, DeviceAddress Arguments);

private:
  int connect();
  int startBoard();
  Message ask(const Message &Request);
  char *inL3(DeviceAddress Address, uint64_t Bytes) const;

  Mailbox Board{-1};
  pid_t BoardProcess = 0;
  char *L3 = nullptr;
  DeviceAddress L3Address = 0;
  uint64_t L3Bytes = 0;
};

} // namespace taffo::offload

#endif // TAFFO_OFFLOAD_DEVICE_H
