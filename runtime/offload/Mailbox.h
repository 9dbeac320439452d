// The mailbox between a HERO host program and taffo-run: a socket, beside a
// file that both map as L3. The host asks, and the board answers each request
// with any number of Output messages and then one of the other replies.

#ifndef TAFFO_OFFLOAD_MAILBOX_H
#define TAFFO_OFFLOAD_MAILBOX_H

#include <cerrno>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <sys/mman.h>
#include <sys/socket.h>

namespace taffo::offload {

/// Set by a taffo-run that has started the program itself, to
/// "SOCKET L3 PROCESS": two descriptors and its own id.
constexpr const char *MailboxVariable = "TAFFO_MAILBOX";

/// The comments give the meaning of Address, Value and Data, and of the answer.
enum class MessageKind : uint32_t {
  /// Value: ProtocolVersion. Data: an ELF file. Gives L3's address and size.
  Load,
  /// Data: a symbol's name. Gives its address and size, or zeros.
  Find,
  /// Value: bytes of L3. Gives their address, which equals Address modulo
  /// L3Alignment, or zero.
  Allocate,
  Free,
  /// Address and Value: the bytes of device memory to give as Data.
  Read,
  Write,
  /// Address: a kernel. Value: its arguments' address. Data: the host's call
  /// stack, as 64-bit offsets from __taffo_device_image.
  Launch,

  Done,
  /// Value: 1 for stdout or 2 for stderr. Data: text.
  Output,
  /// The device called exit, with Value.
  Exit,
  /// The device has stopped for good, for the reason in Data.
  Fault
};

constexpr uint64_t ProtocolVersion = 1;
constexpr uint64_t L3Alignment = 64;

struct Message {
  MessageKind Kind = MessageKind::Done;
  uint64_t Address = 0;
  uint64_t Value = 0;
  std::string Data = {};
};

/// The descriptors of a new mailbox. None is inherited across exec.
struct Channel {
  int HostSocket = -1, BoardSocket = -1, L3 = -1;

  static std::optional<Channel> create() {
    int Ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
      return std::nullopt;
    int L3 = memfd_create("taffo-l3", MFD_CLOEXEC);
    if (L3 < 0)
      return std::nullopt;
    return Channel{Ends[0], Ends[1], L3};
  }
};

class Mailbox {
public:
  explicit Mailbox(int Socket) : Socket(Socket) {}

  int socket() const { return Socket; }

  /// Returns false if the other side has gone.
  bool send(const Message &What) const {
    Header Front = {What.Kind, static_cast<uint32_t>(What.Data.size()),
                    What.Address, What.Value};
    std::string Bytes(reinterpret_cast<const char *>(&Front), sizeof Front);
    Bytes += What.Data;
    return transfer(Bytes.size(), [&](size_t Done) {
      return ::send(Socket, &Bytes[Done], Bytes.size() - Done, MSG_NOSIGNAL);
    });
  }

  std::optional<Message> receive() const {
    Header Front = {};
    if (!read(reinterpret_cast<char *>(&Front), sizeof Front))
      return std::nullopt;
    Message What = {Front.Kind, Front.Address, Front.Value,
                    std::string(Front.DataBytes, '\0')};
    if (!read(What.Data.data(), What.Data.size()))
      return std::nullopt;
    return What;
  }

private:
  struct Header {
    MessageKind Kind;
    uint32_t DataBytes;
    uint64_t Address, Value;
  };

  template <typename Step> static bool transfer(size_t Bytes, Step Move) {
    for (size_t Done = 0; Done != Bytes;) {
      ssize_t Moved = Move(Done);
      if (Moved > 0)
        Done += Moved;
      else if (Moved == 0 || errno != EINTR)
        return false;
    }
    return true;
  }

  bool read(char *Into, size_t Bytes) const {
    return transfer(Bytes, [&](size_t Done) {
      return recv(Socket, Into + Done, Bytes - Done, 0);
    });
  }

  int Socket;
};

} // namespace taffo::offload

#endif // TAFFO_OFFLOAD_MAILBOX_H
