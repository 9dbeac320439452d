// The default report of a failed range check. It avoids printf, which would
// add several kilobytes to a firmware that doesn't otherwise use it.

#include <stdio.h>
#include <taffo.h>

static void printNumber(unsigned Number) {
  unsigned Power = 1;
  while (Number / Power >= 10)
    Power *= 10;
  for (; Power; Power /= 10)
    fputc(static_cast<int>('0' + Number / Power % 10), stderr);
}

[[gnu::weak, gnu::cold]] void taffo_range_failure(const char *File,
                                                  unsigned Line,
                                                  const char *Variable,
                                                  const char *Range) {
  // The abort that follows would lose what the program has printed so far.
  fflush(stdout);
  fputs(File, stderr);
  fputc(':', stderr);
  printNumber(Line);
  fputs(": taffo: '", stderr);
  fputs(Variable, stderr);
  fputs("' is outside its range ", stderr);
  fputs(Range, stderr);
  fputc('\n', stderr);
}
