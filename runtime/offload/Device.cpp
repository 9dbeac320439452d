#include "offload/Device.h"
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sstream>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

extern "C" {
[[gnu::weak]] extern const char __taffo_device_image[],
    __taffo_device_image_end[], __taffo_runner[];
}

namespace taffo::offload {

/// As a shell reports an abort, and as taffo-run reports any fault.
constexpr int FaultStatus = 134;

void fail(const char *Format, ...) {
  fflush(nullptr);
  fputs("taffo: ", stderr);
  va_list Arguments;
  va_start(Arguments, Format);
  vfprintf(stderr, Format, Arguments);
  va_end(Arguments);
  fputc('\n', stderr);
  _exit(FaultStatus);
}

static const char *runnerPath() {
  if (const char *Chosen = getenv("TAFFO_RUN"))
    return Chosen;
  const char *Linked = __taffo_runner;
  return Linked && access(Linked, X_OK) == 0 ? Linked : "taffo-run";
}

/// Returns L3's descriptor.
int Device::startBoard() {
  std::optional<Channel> Link = Channel::create();
  if (!Link)
    fail("can't create the mailbox: %s", strerror(errno));
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  // Duplicating a descriptor onto itself lets the child inherit it.
  for (int Descriptor : {Link->BoardSocket, Link->L3})
    posix_spawn_file_actions_adddup2(&Actions, Descriptor, Descriptor);
  std::string Runner = runnerPath();
  std::string Option = "--serve=" + std::to_string(Link->BoardSocket) + "," +
                       std::to_string(Link->L3);
  char *Words[] = {Runner.data(), Option.data(), nullptr};
  if (int Problem = posix_spawnp(&BoardProcess, Words[0], &Actions, nullptr,
                                 Words, environ))
    fail("can't start the virtual board, %s: %s; put taffo-run on PATH, or "
         "set TAFFO_RUN to its path",
         Words[0], strerror(Problem));
  posix_spawn_file_actions_destroy(&Actions);
  close(Link->BoardSocket);
  Board = Mailbox(Link->HostSocket);
  return Link->L3;
}

/// Returns L3's descriptor.
int Device::connect() {
  const char *Inherited = getenv(MailboxVariable);
  std::istringstream Setting(Inherited ? Inherited : "");
  int Socket = -1, L3File = -1, Runner = 0;
  // A program that this one starts sees the variable too, but isn't its guest.
  if (!(Setting >> Socket >> L3File >> Runner) || Runner != getppid())
    return startBoard();
  fcntl(Socket, F_SETFD, FD_CLOEXEC);
  Board = Mailbox(Socket);
  return L3File;
}

Device::Device() {
  const char *Image = __taffo_device_image;
  if (!Image)
    fail("this program has no device image; link it with 'taffo --board hero'");
  int L3File = connect();
  Message Loaded = ask({MessageKind::Load, 0, ProtocolVersion,
                        std::string(Image, __taffo_device_image_end)});
  L3Address = Loaded.Address;
  L3Bytes = Loaded.Value;
  void *Pages =
      mmap(nullptr, L3Bytes, PROT_READ | PROT_WRITE, MAP_SHARED, L3File, 0);
  if (Pages == MAP_FAILED)
    fail("can't map the board's L3: %s", strerror(errno));
  L3 = static_cast<char *>(Pages);
  close(L3File);
}

Device::~Device() {
  munmap(L3, L3Bytes);
  close(Board.socket());
  // A forked child may hold the socket open, so don't rely on its closing.
  if (BoardProcess && waitpid(BoardProcess, nullptr, WNOHANG) == 0) {
    kill(BoardProcess, SIGKILL);
    waitpid(BoardProcess, nullptr, 0);
  }
}

Message Device::ask(const Message &Request) {
  Board.send(Request);
  while (std::optional<Message> Reply = Board.receive()) {
    if (Reply->Kind == MessageKind::Done)
      return *Reply;
    if (Reply->Kind == MessageKind::Fault)
      fail("%s", Reply->Data.c_str());
    if (Reply->Kind == MessageKind::Exit) {
      // Handlers for exit can't run: they might offload.
      fflush(nullptr);
      _exit(static_cast<int>(Reply->Value));
    }
    // Through the program's own streams, to keep the order of its output.
    fwrite(Reply->Data.data(), 1, Reply->Data.size(),
           Reply->Value == STDERR_FILENO ? stderr : stdout);
  }
  fail("the virtual board has stopped");
}

std::optional<Device::Symbol> Device::find(const char *Name) {
  Message Found = ask({MessageKind::Find, 0, 0, Name});
  if (!Found.Address)
    return std::nullopt;
  return Symbol{Found.Address, Found.Value};
}

DeviceAddress Device::allocate(uint64_t Bytes, const void *Like) {
  return ask({MessageKind::Allocate, reinterpret_cast<uintptr_t>(Like), Bytes})
      .Address;
}

void Device::free(DeviceAddress Address) { ask({MessageKind::Free, Address}); }

char *Device::inL3(DeviceAddress Address, uint64_t Bytes) const {
  uint64_t Offset = Address - L3Address;
  return Offset < L3Bytes && Bytes <= L3Bytes - Offset ? L3 + Offset : nullptr;
}

void Device::write(DeviceAddress To, const void *From, uint64_t Bytes) {
  if (char *Shared = inL3(To, Bytes))
    memcpy(Shared, From, Bytes);
  else
    ask({MessageKind::Write, To, 0,
         std::string(static_cast<const char *>(From), Bytes)});
}

void Device::read(void *To, DeviceAddress From, uint64_t Bytes) {
  if (const char *Shared = inL3(From, Bytes))
    memcpy(To, Shared, Bytes);
  else
    memcpy(To, ask({MessageKind::Read, From, Bytes}).Data.data(), Bytes);
}

void Device::launch(DeviceAddress Kernel, DeviceAddress Arguments) {
  Message Request = {MessageKind::Launch, Kernel, Arguments};
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Stack) {
        uint64_t Offset = _Unwind_GetIP(Frame) -
                          reinterpret_cast<uintptr_t>(__taffo_device_image);
        static_cast<std::string *>(Stack)->append(
            reinterpret_cast<const char *>(&Offset), sizeof Offset);
        return _URC_NO_REASON;
      },
      &Request.Data);
  ask(Request);
}

} // namespace taffo::offload
