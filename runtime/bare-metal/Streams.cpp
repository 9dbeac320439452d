// stdin, stdout and stderr.

#include <stdio.h>
#include <unistd.h>

extern "C" {
#include <stdio-bufio.h>
}

namespace {

constexpr int BufferBytes = 64;
char Buffers[3][BufferBytes];

constexpr __file_bufio stream(int Descriptor, uint8_t Direction) {
  __file_bufio Stream = {};
  FILE &File = Stream.xfile.cfile.file;
  File.flags = Direction | __SEXT | __SBUF;
  File.put = __bufio_put;
  File.get = __bufio_get;
  File.flush = __bufio_flush;
  Stream.xfile.seek = __bufio_seek;
  Stream.xfile.setvbuf = __bufio_setvbuf;
  Stream.fd = Descriptor;
  Stream.bflags = __BLBF;
  Stream.buf = Buffers[Descriptor];
  // stderr isn't buffered, so that an abort loses nothing.
  Stream.size = Descriptor == STDERR_FILENO ? 1 : BufferBytes;
  Stream.read = read;
  Stream.write = write;
  Stream.lseek = lseek;
  Stream.close = close;
  return Stream;
}

constinit __file_bufio In = stream(STDIN_FILENO, __SRD);
constinit __file_bufio Out = stream(STDOUT_FILENO, __SWR);
constinit __file_bufio Error = stream(STDERR_FILENO, __SWR);

[[gnu::destructor(101)]] void flushOutput() { fflush(stdout); }

} // namespace

FILE *const stdin = &In.xfile.cfile.file;
FILE *const stdout = &Out.xfile.cfile.file;
FILE *const stderr = &Error.xfile.cfile.file;
