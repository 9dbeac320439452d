// The board's end of the mailbox.

#ifndef TAFFO_RUN_HERO_OFFLOADSERVER_H
#define TAFFO_RUN_HERO_OFFLOADSERVER_H

#include "hero/Cluster.h"
#include "offload/Mailbox.h"

namespace taffo::run {

class OffloadServer {
public:
  /// MeasuredCallers are host functions, placed relative to the device image.
  OffloadServer(int Socket, int L3File, const RunOptions &Options,
                std::vector<Symbol> MeasuredCallers, Meter &Counter)
      : Host(Socket), L3File(L3File), Options(Options),
        MeasuredCallers(std::move(MeasuredCallers)), Counter(Counter) {}

  /// Answers until the host closes the mailbox or the device faults. Returns
  /// false after a fault, which the host is left to report.
  bool serve();
  /// Null if the host never offloaded.
  const Cluster *device() const { return Device.get(); }

private:
  llvm::Expected<offload::Message> answer(offload::Message Request);
  llvm::Expected<offload::Message> load(offload::Message Request);
  llvm::Expected<offload::Message> transfer(const offload::Message &Request);
  bool isMeasured(llvm::StringRef CallStack) const;

  offload::Mailbox Host;
  int L3File;
  const RunOptions &Options;
  std::vector<Symbol> MeasuredCallers;
  Meter &Counter;
  std::unique_ptr<Cluster> Device;
};

} // namespace taffo::run

#endif // TAFFO_RUN_HERO_OFFLOADSERVER_H
