// Merges a block into a profile. Writers take turns under a lock on the file's
// folder, and rename a complete copy over the file, so a reader or a killed run
// never finds or leaves half of one. It needs only the C library.

#include "profile/Text.h"

#if __STDC_HOSTED__

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace taffo::profile {
namespace {

bool describeOneBuild(const Block &A, const Block &B) {
  return A.Tallies - A.Start == B.Tallies - B.Start &&
         memcmp(A.Start, B.Start, A.Tallies - A.Start) == 0;
}

/// Both have their tallies in the order of the sites.
void writeMerged(FILE *Out, Block A, Block B) {
  Checksum Sum;
  auto Write = [&](const char *Text, size_t Bytes) {
    fwrite(Text, 1, Bytes, Out);
    Sum.add(Text, Bytes);
  };
  Write(A.Start, A.Tallies - A.Start);
  char Line[TallyLineBytes];
  while (A.Tallies != A.EndLine || B.Tallies != B.EndLine) {
    uint64_t SiteA = UINT64_MAX, SiteB = UINT64_MAX;
    Tally OfA{}, OfB{}, Both{};
    bool HasA = readTally(A.Tallies, A.EndLine, SiteA, OfA);
    bool HasB = readTally(B.Tallies, B.EndLine, SiteB, OfB);
    if (HasA && SiteA <= SiteB) {
      Both.add(OfA);
      A.Tallies += TallyLineBytes;
    }
    if (HasB && SiteB <= SiteA) {
      Both.add(OfB);
      B.Tallies += TallyLineBytes;
    }
    writeTally(Line, SiteA < SiteB ? SiteA : SiteB, Both);
    Write(Line, TallyLineBytes);
  }
  writeLine(Line, EndTag, {Sum.value()});
  fwrite(Line, 1, EndLineBytes, Out);
}

/// False if the old text is not all whole blocks.
bool writeAll(FILE *Out, const char *Old, const char *End, const Block &New) {
  bool IsMerged = false;
  for (Block Each{}; Old != End; Old = Each.End) {
    if (!findBlock(Old, End, Each))
      return false;
    if (!IsMerged && describeOneBuild(Each, New)) {
      writeMerged(Out, Each, New);
      IsMerged = true;
    } else {
      fwrite(Each.Start, 1, Each.End - Each.Start, Out);
    }
  }
  if (!IsMerged)
    fwrite(New.Start, 1, New.End - New.Start, Out);
  return true;
}

/// Its functions return what went wrong, or null.
class Update {
public:
  Update() = default;
  Update(const Update &) = delete;
  Update &operator=(const Update &) = delete;
  ~Update() {
    free(Old);
    if (Folder >= 0)
      close(Folder);
  }

  const char *run(const char *Given, const Block &New) {
    // A link keeps leading to the file.
    if (!realpath(Given, Path) &&
        snprintf(Path, sizeof Path, "%s", Given) >= PATH_MAX)
      return strerror(ENAMETOOLONG);
    memcpy(Copy, Path, sizeof Path);
    Folder = open(dirname(Copy), O_RDONLY | O_CLOEXEC);
    if (Folder < 0)
      return strerror(errno);
    // Some network file systems have no locks; the rename still keeps it whole.
    while (flock(Folder, LOCK_EX) != 0 && errno == EINTR)
      continue;
    const char *Problem = readOld();
    return Problem ? Problem : replace(New);
  }

private:
  const char *readOld() {
    struct stat Status = {};
    if (stat(Path, &Status) != 0)
      return errno == ENOENT ? nullptr : strerror(errno);
    if (!S_ISREG(Status.st_mode))
      return "it is not an ordinary file";
    OldBytes = Status.st_size;
    if (OldBytes > MaxFileBytes)
      return "it is larger than 256 MiB";
    Old = static_cast<char *>(malloc(OldBytes + 1));
    FILE *In = Old ? fopen(Path, "rb") : nullptr;
    if (!In)
      return strerror(errno);
    bool IsRead = fread(Old, 1, OldBytes, In) == OldBytes;
    fclose(In);
    return IsRead ? nullptr : strerror(EIO);
  }

  const char *replace(const Block &New) {
    snprintf(Copy, sizeof Copy, "%s.%d.new", Path, getpid());
    FILE *Out = fopen(Copy, "wb");
    if (!Out)
      return strerror(errno);
    const char *Problem = nullptr;
    if (!writeAll(Out, Old, tidy(Old, Old + OldBytes), New))
      Problem = "it is damaged, or no profile; delete it or name another file";
    else if (fflush(Out) != 0 || ferror(Out))
      Problem = strerror(errno);
    if (fclose(Out) != 0 && !Problem)
      Problem = strerror(errno);
    if (!Problem && rename(Copy, Path) != 0)
      Problem = strerror(errno);
    if (Problem)
      unlink(Copy);
    return Problem;
  }

  static constexpr size_t SuffixBytes = 32;
  char Path[PATH_MAX] = {};
  char Copy[PATH_MAX + SuffixBytes] = {};
  int Folder = -1;
  char *Old = nullptr;
  size_t OldBytes = 0;
};

} // namespace

void addToFile(const char *Text, size_t Bytes) {
  const char *Path = getenv("TAFFO_PROFILE");
  Path = Path && *Path ? Path : DefaultPath;
  Block New{};
  const char *Problem = findBlock(Text, Text + Bytes, New)
                            ? Update().run(Path, New)
                            : "the program has overwritten its own record";
  if (Problem)
    fprintf(stderr, "taffo: this run is not added to %s: %s\n", Path, Problem);
}

} // namespace taffo::profile

#endif
