#include "hero/OffloadServer.h"
#include "program/Failure.h"
#include "llvm/Support/Endian.h"
#include <poll.h>

using namespace llvm;
using taffo::offload::Message;
using taffo::offload::MessageKind;

namespace taffo::run {

Expected<Message> OffloadServer::load(Message Request) {
  if (Request.Value != offload::ProtocolVersion)
    return failure("this taffo-run is from another version of Taffo than the "
                   "program; rebuild the program");
  Expected<Program> Image =
      Program::parse(std::move(Request.Data), "the device image");
  if (!Image)
    return Image.takeError();
  auto Print = [this](int Stream, StringRef Text) {
    Host.send(
        {MessageKind::Output, 0, static_cast<uint64_t>(Stream), Text.str()});
  };
  auto IsHostGone = [this] {
    pollfd Socket = {Host.socket(), POLLRDHUP, 0};
    return poll(&Socket, 1, 0) > 0;
  };
  if (Error E = Cluster::create(std::move(*Image), Options,
                                {Counter, Print, L3File, IsHostGone})
                    .moveInto(Device))
    return E;
  if (Error E = Device->boot())
    return E;
  const MemoryRange &L3 = Device->hardware().L3;
  return Message{MessageKind::Done, L3.Origin, L3.Bytes};
}

Expected<Message> OffloadServer::transfer(const Message &Request) {
  bool IsWrite = Request.Kind == MessageKind::Write;
  uint64_t Bytes = IsWrite ? Request.Data.size() : Request.Value;
  char *Place = Device->memory(Request.Address, Bytes);
  if (!Place)
    return failure("the host's copy of {0} bytes at {1:x8} is outside the "
                   "device's memory",
                   Bytes, Request.Address);
  if (!IsWrite)
    return Message{MessageKind::Done, 0, 0, std::string(Place, Bytes)};
  copy(Request.Data, Place);
  return Message{};
}

bool OffloadServer::isMeasured(StringRef CallStack) const {
  for (; CallStack.size() >= 8; CallStack = CallStack.substr(8)) {
    uint64_t Call = support::endian::read64le(CallStack.data()) - 1;
    if (any_of(MeasuredCallers,
               [&](const Symbol &Caller) { return Caller.contains(Call); }))
      return true;
  }
  return Options.Measure.empty();
}

Expected<Message> OffloadServer::answer(Message Request) {
  if (!Device)
    return load(std::move(Request));
  switch (Request.Kind) {
  case MessageKind::Find:
    if (const Symbol *Found = Device->image().symbol(Request.Data))
      return Message{MessageKind::Done, Found->Address, Found->Bytes};
    return Message{};
  case MessageKind::Allocate:
    return Message{MessageKind::Done,
                   Device->l3().allocate(Request.Value, Request.Address)};
  case MessageKind::Free:
    if (Request.Address >> 32 || !Device->l3().free(Request.Address))
      return failure("bad free of {0:x8}: it isn't from omp_target_alloc, or "
                     "is already free",
                     Request.Address);
    return Message{};
  case MessageKind::Read:
  case MessageKind::Write:
    return transfer(Request);
  case MessageKind::Launch:
    if (Error E = Device->launch(Request.Address, Request.Value,
                                 isMeasured(Request.Data)))
      return E;
    return Message{};
  default:
    return failure("the mailbox holds an unknown request");
  }
}

bool OffloadServer::serve() {
  while (std::optional<Message> Request = Host.receive()) {
    Expected<Message> Reply = answer(std::move(*Request));
    if (!Reply) {
      Host.send({MessageKind::Fault, 0, 0,
                 "device fault: " + toString(Reply.takeError())});
      return false;
    }
    if (std::optional<int> Status = Device->exitStatus())
      *Reply = {MessageKind::Exit, 0, static_cast<uint64_t>(*Status)};
    Host.send(*Reply);
  }
  return true;
}

} // namespace taffo::run
