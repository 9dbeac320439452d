// C flushes the files that are still open at exit. picolibc keeps no list of
// them, so fopen is wrapped to keep one.

#include <stdio.h>
#include <stdlib.h>

namespace {

struct OpenFile {
  FILE *File;
  int (*Close)(FILE *);
  OpenFile *Next;
};

OpenFile *OpenFiles;

int closeAndForget(FILE *File) {
  OpenFile **Link = &OpenFiles;
  while ((*Link)->File != File)
    Link = &(*Link)->Next;
  OpenFile *Entry = *Link;
  *Link = Entry->Next;
  int Status = Entry->Close(File);
  free(Entry);
  return Status;
}

[[gnu::destructor(101)]] void flushOpenFiles() {
  for (OpenFile *Entry = OpenFiles; Entry; Entry = Entry->Next)
    fflush(Entry->File);
}

} // namespace

extern "C" FILE *__real_fopen(const char *Path, const char *Mode);

extern "C" FILE *__wrap_fopen(const char *Path, const char *Mode) {
  auto *Entry = static_cast<OpenFile *>(malloc(sizeof(OpenFile)));
  FILE *File = Entry ? __real_fopen(Path, Mode) : nullptr;
  if (!File) {
    free(Entry);
    return nullptr;
  }
  auto *Closable = reinterpret_cast<__file_close *>(File);
  *Entry = {File, Closable->close, OpenFiles};
  OpenFiles = Entry;
  Closable->close = closeAndForget;
  return File;
}
