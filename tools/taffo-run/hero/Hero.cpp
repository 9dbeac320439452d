#include "hero/Hero.h"
#include "hero/OffloadServer.h"
#include "program/Failure.h"
#include "llvm/Support/Program.h"
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace taffo::run {

constexpr StringLiteral ImageBegin = "__taffo_device_image",
                        ImageEnd = "__taffo_device_image_end";

/// The host's copies of the function to measure, which may instead be on the
/// device. They are placed relative to the image, as the host's calls are.
static Expected<std::vector<Symbol>>
measuredCallers(const Program &Host, const RunOptions &Options) {
  if (Options.Measure.empty())
    return std::vector<Symbol>();
  const Symbol *Anchor = Host.symbol(ImageBegin);
  if (!Anchor)
    return failure("--measure: {0} has no device image, or was stripped",
                   Host.name());
  Expected<Program> Device = Program::parse(
      Host.between(ImageBegin, ImageEnd).str(), "the device image");
  if (!Device)
    return Device.takeError();
  std::vector<Symbol> Callers = Host.copiesOf(Options.Measure);
  if (Callers.empty() && Device->copiesOf(Options.Measure).empty())
    return measuredFunctionMissing(Options);
  for (Symbol &Caller : Callers)
    Caller.Address -= Anchor->Address;
  return Callers;
}

static Expected<std::vector<std::string>>
hostCommand(const Program &Host, const RunOptions &Options) {
  std::vector<std::string> Command = Options.Command;
#ifndef __aarch64__
  if (Host.architecture() == Architecture::AArch64) {
    ErrorOr<std::string> Qemu = sys::findProgramByName("qemu-aarch64");
    if (!Qemu)
      return failure("{0} is for a 64-bit Arm host; install qemu-user",
                     Host.name());
    Command.insert(Command.begin(), {*Qemu, "--"});
  }
#endif
  if (access(Host.name().c_str(), X_OK))
    return failure("can't run {0}: {1}", Host.name(), strerror(errno));
  return Command;
}

/// Starts the program with its ends of the mailbox. It dies with this process.
static Expected<pid_t> startHost(std::vector<std::string> Command,
                                 const offload::Channel &Link) {
  std::string Setting = text("{0} {1} {2}", Link.HostSocket, Link.L3, getpid());
  pid_t Child = fork();
  if (Child < 0)
    return failure("can't start {0}: {1}", Command.front(), strerror(errno));
  if (Child > 0)
    return Child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  fcntl(Link.HostSocket, F_SETFD, 0);
  fcntl(Link.L3, F_SETFD, 0);
  setenv(offload::MailboxVariable, Setting.c_str(), 1);
  std::vector<char *> Words;
  for (std::string &Word : Command)
    Words.push_back(Word.data());
  Words.push_back(nullptr);
  execv(Words.front(), Words.data());
  report("error", text("can't run {0}: {1}", Command.front(), strerror(errno)));
  _exit(ErrorStatus);
}

static int awaitHost(pid_t Child, const Program &Host) {
  int Status = 0;
  while (waitpid(Child, &Status, 0) < 0 && errno == EINTR)
    continue;
  if (WIFEXITED(Status))
    return WEXITSTATUS(Status);
  if (WTERMSIG(Status) != SIGPIPE)
    report("fault", text("{0}: {1}", Host.name(), strsignal(WTERMSIG(Status))));
  return 128 + WTERMSIG(Status);
}

/// A trace is written even after a fault, since it shows how that came about.
static Error finish(const Cluster *Device, bool Faulted, Meter &Counter,
                    const RunOptions &Options) {
  if (!Options.TracePath.empty())
    if (Error E = Device ? Device->writeTrace(Options.TracePath)
                         : Trace(true).write(Options.TracePath, {}))
      return E;
  return Faulted ? Error::success() : writeResults(Counter, Options);
}

Expected<int> runHostProgram(const Program &Host, const RunOptions &Options) {
  Expected<std::vector<Symbol>> Callers = measuredCallers(Host, Options);
  if (!Callers)
    return Callers.takeError();
  Expected<std::vector<std::string>> Command = hostCommand(Host, Options);
  if (!Command)
    return Command.takeError();
  std::optional<offload::Channel> Link = offload::Channel::create();
  if (!Link)
    return failure("can't create the mailbox: {0}", strerror(errno));
  Expected<pid_t> Child = startHost(std::move(*Command), *Link);
  if (!Child)
    return Child.takeError();
  close(Link->HostSocket);

  Meter Counter(Options.Profile);
  OffloadServer Server(Link->BoardSocket, Link->L3, Options,
                       std::move(*Callers), Counter);
  bool Faulted = !Server.serve();
  close(Link->BoardSocket);
  int Status = awaitHost(*Child, Host);
  if (!Server.device() && !Faulted &&
      (Options.Profile || !Options.StatisticsPath.empty()))
    report("warning", text("{0} offloaded nothing, and only an accelerator's "
                           "cycles are counted",
                           Host.name()));
  if (Error E = finish(Server.device(), Faulted, Counter, Options))
    return E;
  return Status;
}

Expected<int> serveParent(StringRef Descriptors) {
  auto [First, Second] = Descriptors.split(',');
  int Socket = -1, L3File = -1;
  if (First.getAsInteger(10, Socket) || Second.getAsInteger(10, L3File))
    return failure("--serve is for Taffo's offload runtime; see --help");
  RunOptions Options;
  Meter Counter(false);
  return OffloadServer(Socket, L3File, Options, {}, Counter).serve()
             ? 0
             : FaultStatus;
}

Expected<int> runDeviceProgram(Program Image, const RunOptions &Options) {
  const Symbol *Main = Image.symbol("__hero_main");
  if (!Main)
    return failure("{0} is a device image without a main; run its host program",
                   Image.name());
  if (Options.Command.size() > 1)
    return failure("a program without a host takes no arguments");
  if (!Options.Measure.empty() && Image.copiesOf(Options.Measure).empty())
    return measuredFunctionMissing(Options);
  uint32_t Entry = Main->Address;
  Meter Counter(Options.Profile);
  auto Print = [](int Stream, StringRef Text) {
    (Stream == STDERR_FILENO ? errs() : outs()) << Text;
    outs().flush();
  };
  auto Device = Cluster::create(std::move(Image), Options, {Counter, Print});
  if (!Device)
    return Device.takeError();
  Error Fault = (*Device)->boot();
  if (!Fault)
    Fault = (*Device)->launch(Entry, 0, Options.Measure.empty());
  bool Faulted = static_cast<bool>(Fault);
  if (Faulted)
    report("fault", toString(std::move(Fault)));
  if (Error E = finish(Device->get(), Faulted, Counter, Options))
    return E;
  return Faulted ? FaultStatus : (*Device)->exitStatus().value_or(0);
}

} // namespace taffo::run
