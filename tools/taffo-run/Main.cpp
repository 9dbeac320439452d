// taffo-run: runs a program on the virtual board that it was built for.

#include "hero/Hero.h"
#include "machine/Microcontroller.h"
#include "program/Failure.h"
#include <getopt.h>

using namespace llvm;
using namespace taffo::run;

constexpr const char *Help = R"(Usage: taffo-run [OPTION]... PROGRAM [ARG]...
Runs a program built by taffo on a model of its board.

  --measure FUNCTION  count only the time in this noinline function, its
                      specialised copies and what they call
  --stats FILE.json   write cycles, instructions, softFloatCalls, dmaBytes,
                      l1PeakBytes and offloads
  --profile           print each function's cycles to stderr
  --trace FILE.json   on HERO, write a timeline of cores and DMA for Perfetto
  --help              print this text
  --version           print the version

The exit status is the program's, 134 after a fault on the board, or 125 if
the program couldn't be run.
)";

static Expected<int> runProgram(const RunOptions &Options) {
  Expected<Program> Image = Program::read(Options.Command.front());
  if (!Image)
    return Image.takeError();
  if (Image->architecture() != Architecture::Riscv32 &&
      Image->architecture() != Architecture::Arm)
    return runHostProgram(*Image, Options);
  Expected<Hardware> Board = Image->hardware();
  if (!Board)
    return Board.takeError();
  if (Board->IsCluster)
    return runDeviceProgram(std::move(*Image), Options);
  return runMicrocontroller(*Image, *Board, Options);
}

static Expected<int> runCommandLine(int Count, char **Words) {
  constexpr option Known[] = {{"measure", required_argument, nullptr, 'm'},
                              {"stats", required_argument, nullptr, 's'},
                              {"profile", no_argument, nullptr, 'p'},
                              {"trace", required_argument, nullptr, 't'},
                              {"serve", required_argument, nullptr, 'd'},
                              {"help", no_argument, nullptr, 'h'},
                              {"version", no_argument, nullptr, 'v'},
                              {}};
  RunOptions Options;
  // "+" leaves the words after the program's name to the program.
  for (int Key = 0, Next = optind;
       (Key = getopt_long(Count, Words, "+:h", Known, nullptr)) != -1;
       Next = optind) {
    if (Key == ':' || (optarg && !*optarg))
      return failure("{0} needs a value; see --help", Words[Next]);
    switch (Key) {
    case 'm':
      Options.Measure = optarg;
      break;
    case 's':
      Options.StatisticsPath = optarg;
      break;
    case 'p':
      Options.Profile = true;
      break;
    case 't':
      Options.TracePath = optarg;
      break;
    case 'd': // How a HERO program that was started directly gets its board.
      return serveParent(optarg);
    case 'h':
      outs() << Help;
      return 0;
    case 'v':
      outs() << "taffo-run " TAFFO_VERSION "\n";
      return 0;
    default:
      return failure("unknown option '{0}'; see --help", Words[Next]);
    }
  }
  Options.Command.assign(Words + optind, Words + Count);
  if (Options.Command.empty())
    return failure("no program to run; see --help");
  return runProgram(Options);
}

int main(int Count, char **Words) {
  Expected<int> Status = runCommandLine(Count, Words);
  if (Status)
    return *Status;
  report("error", toString(Status.takeError()));
  return ErrorStatus;
}
