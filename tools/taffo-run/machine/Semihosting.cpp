#include "machine/Semihosting.h"
#include "profile/Text.h"
#include "program/Failure.h"
#include "llvm/Support/Endian.h"
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace taffo::run {

namespace {
enum Call : uint8_t {
  Open = 0x01,
  Close = 0x02,
  WriteCharacter = 0x03,
  WriteText = 0x04,
  Write = 0x05,
  Read = 0x06,
  ReadCharacter = 0x07,
  IsTerminal = 0x09,
  Seek = 0x0A,
  FileLength = 0x0C,
  Remove = 0x0E,
  Rename = 0x0F,
  Centiseconds = 0x10,
  Seconds = 0x11,
  Errno = 0x13,
  GetCommandLine = 0x15,
  Exit = 0x18,
  ExitExtended = 0x20,
  Elapsed = 0x30,
  TickFrequency = 0x31
};
constexpr uint32_t ApplicationExit = 0x20026;
} // namespace

std::string Semihosting::commandLine(const std::vector<std::string> &Words) {
  std::string Line;
  for (const std::string &Word : Words) {
    if (&Word != Words.data())
      Line += ' ';
    for (char Letter : Word) {
      if (Letter == ' ' || Letter == '\\')
        Line += '\\';
      Line += Letter;
    }
  }
  return Line;
}

Semihosting::~Semihosting() {
  for (auto [Handle, Descriptor] : Files)
    ::close(Descriptor);
}

std::span<char> Semihosting::bytes(uint32_t Address, uint32_t Size) {
  if (char *Place = Engine.memory(Address, Size))
    return {Place, Size};
  if (Size)
    BadAddress = Address;
  return {};
}

uint32_t Semihosting::argument(unsigned Index) {
  std::span<char> Word = bytes(Parameter + 4 * Index, 4);
  return Word.empty() ? 0 : support::endian::read32le(Word.data());
}

void Semihosting::setArgument(unsigned Index, uint32_t Value) {
  if (std::span<char> Word = bytes(Parameter + 4 * Index, 4); !Word.empty())
    support::endian::write32le(Word.data(), Value);
}

std::string Semihosting::path(unsigned Index, unsigned LengthIndex) {
  std::span<char> Name = bytes(argument(Index), argument(LengthIndex));
  return {Name.begin(), Name.end()};
}

int Semihosting::descriptor() {
  auto Found = Files.find(argument(0));
  return Found == Files.end() ? -1 : Found->second;
}

int64_t Semihosting::checked(int64_t Result) {
  if (Result < 0)
    LastErrno = errno;
  return Result;
}

int64_t Semihosting::open() {
  std::string Path = path(0, 2);
  if (Path == profile::BoardChannel)
    return ProfileHandle.emplace(NextHandle++);
  // The modes are fopen's: r, w and a, each with and without + and b.
  uint32_t Mode = argument(1), Kind = std::min(Mode / 4, 2U);
  constexpr int Flags[] = {0, O_CREAT | O_TRUNC, O_CREAT | O_APPEND};
  int Access = Kind ? O_WRONLY : O_RDONLY;
  int Descriptor =
      Path == ":tt" ? dup(static_cast<int>(Kind))
                    : ::open(Path.c_str(),
                             Flags[Kind] | (Mode & 2 ? O_RDWR : Access), 0666);
  if (Descriptor < 0)
    return checked(Descriptor);
  Files[NextHandle] = Descriptor;
  return NextHandle++;
}

int64_t Semihosting::close() {
  if (argument(0) == ProfileHandle) {
    profile::addToFile(Profile.data(), Profile.size());
    Profile.clear();
    ProfileHandle.reset();
    return 0;
  }
  int64_t Result = checked(::close(descriptor()));
  Files.erase(argument(0));
  return Result;
}

/// Returns the number of bytes that weren't written.
int64_t Semihosting::write(int Descriptor, std::span<char> Data) {
  while (!Data.empty()) {
    int64_t Written = checked(::write(Descriptor, Data.data(), Data.size()));
    if (Written <= 0)
      break;
    Data = Data.subspan(Written);
  }
  return std::ssize(Data);
}

int64_t Semihosting::copyCommandLine() {
  std::span<char> Buffer = bytes(argument(0), argument(1));
  if (Buffer.size() <= CommandLine.size())
    return -1;
  std::copy_n(CommandLine.c_str(), CommandLine.size() + 1, Buffer.data());
  setArgument(1, CommandLine.size());
  return 0;
}

std::optional<int64_t> Semihosting::fileCall(uint32_t Operation) {
  switch (Operation) {
  case Open:
    return open();
  case Close:
    return close();
  case Write:
    if (argument(0) == ProfileHandle &&
        Profile.size() < profile::MaxFileBytes) {
      std::span<char> More = bytes(argument(1), argument(2));
      Profile.append(More.begin(), More.end());
      return 0;
    }
    return write(descriptor(), bytes(argument(1), argument(2)));
  case Read: {
    std::span<char> Buffer = bytes(argument(1), argument(2));
    int64_t Got = checked(::read(descriptor(), Buffer.data(), Buffer.size()));
    return Got < 0 ? Got : std::ssize(Buffer) - Got;
  }
  case IsTerminal:
    return isatty(descriptor());
  case Seek:
    return checked(lseek(descriptor(), argument(1), SEEK_SET)) < 0 ? -1 : 0;
  case FileLength: {
    struct stat Status = {};
    return checked(fstat(descriptor(), &Status)) < 0 ? -1 : Status.st_size;
  }
  case Remove:
    return checked(unlink(path(0, 1).c_str()));
  case Rename:
    return checked(rename(path(0, 1).c_str(), path(2, 3).c_str()));
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> Semihosting::call(uint32_t Operation, uint64_t Clock) {
  switch (Operation) {
  case WriteCharacter:
    return write(STDOUT_FILENO, bytes(Parameter, 1));
  case WriteText:
    for (std::span<char> Letter;
         !(Letter = bytes(Parameter++, 1)).empty() && Letter[0];)
      write(STDOUT_FILENO, Letter);
    return 0;
  case ReadCharacter:
    return getchar();
  case Centiseconds:
    return Clock * 100 / ClockHz;
  case Seconds:
    return Clock / ClockHz;
  case Elapsed:
    setArgument(0, Clock);
    setArgument(1, Clock >> 32);
    return 0;
  case TickFrequency:
    return ClockHz;
  case Errno:
    return LastErrno;
  case GetCommandLine:
    return copyCommandLine();
  case Exit:
    return ExitStatus = Parameter != ApplicationExit;
  case ExitExtended:
    return ExitStatus =
               argument(0) == ApplicationExit ? argument(1) & 0xFF : 1U;
  default:
    return fileCall(Operation);
  }
}

Error Semihosting::serve(uint64_t Clock) {
  unsigned First = Engine.convention().FirstArgument;
  uint32_t Operation = Engine.read(First);
  Parameter = Engine.read(First + 1);
  std::optional<int64_t> Result = call(Operation, Clock);
  if (!Result)
    return failure("semihosting call {0:x} isn't supported", Operation);
  if (BadAddress)
    return failure("a semihosting call used {0:x8}, outside mapped memory",
                   *BadAddress);
  Engine.write(First, *Result);
  return Error::success();
}

} // namespace taffo::run
