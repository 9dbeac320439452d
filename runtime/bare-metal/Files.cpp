// File descriptors over semihosting. picolibc's own glue merges stderr into
// stdout, never sees the end of stdin and opens "r+" for appending.

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

extern "C" {
#include <semihost.h>
}

static int failure() {
  errno = sys_semihost_errno();
  return -1;
}

/// The host's handle for a descriptor. The standard ones are opened on their
/// first use; the others are offset, so that the two kinds can't collide.
static int handleOf(int Descriptor) {
  constexpr int Modes[] = {SH_OPEN_R, SH_OPEN_W, SH_OPEN_A};
  static int Standard[3];
  if (Descriptor > STDERR_FILENO || Descriptor < 0)
    return Descriptor - (STDERR_FILENO + 1);
  if (!Standard[Descriptor])
    Standard[Descriptor] = sys_semihost_open(":tt", Modes[Descriptor]);
  return Standard[Descriptor];
}

int open(const char *Path, int Flags, ...) {
  int Mode = SH_OPEN_R_B;
  if (Flags & O_TRUNC)
    Mode = SH_OPEN_W_PLUS_B;
  else if (Flags & O_APPEND)
    Mode = SH_OPEN_A_PLUS_B;
  else if ((Flags & O_ACCMODE) != O_RDONLY)
    Mode = SH_OPEN_R_PLUS_B;
  int Handle = sys_semihost_open(Path, Mode);
  if (Handle < 0 && Mode == SH_OPEN_R_PLUS_B && (Flags & O_CREAT))
    Handle = sys_semihost_open(Path, SH_OPEN_W_PLUS_B);
  return Handle < 0 ? failure() : Handle + STDERR_FILENO + 1;
}

int close(int Descriptor) {
  return sys_semihost_close(handleOf(Descriptor)) ? failure() : 0;
}

ssize_t read(int Descriptor, void *Buffer, size_t Bytes) {
  size_t Left = sys_semihost_read(handleOf(Descriptor), Buffer, Bytes);
  return Left > Bytes ? failure() : static_cast<ssize_t>(Bytes - Left);
}

ssize_t write(int Descriptor, const void *Buffer, size_t Bytes) {
  size_t Left = sys_semihost_write(handleOf(Descriptor), Buffer, Bytes);
  return Bytes && Left >= Bytes ? failure()
                                : static_cast<ssize_t>(Bytes - Left);
}

off_t lseek(int Descriptor, off_t Offset, int Whence) {
  int Handle = handleOf(Descriptor);
  if (Whence == SEEK_END)
    Offset += static_cast<off_t>(sys_semihost_flen(Handle));
  // Semihosting can't tell the position; stdio keeps its own.
  if (Whence == SEEK_CUR || Offset < 0) {
    errno = EINVAL;
    return -1;
  }
  return sys_semihost_seek(Handle, Offset) ? failure() : Offset;
}

int isatty(int Descriptor) {
  return sys_semihost_istty(handleOf(Descriptor)) == 1;
}

int rename(const char *From, const char *To) {
  return sys_semihost_rename(From, To) ? failure() : 0;
}
