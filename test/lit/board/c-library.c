// A program on a board has arguments, three streams, files and an exit status.
// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{board} =
// DEFINE: %{check} = taffo --board %{board} -O1 %s -o program && \
// DEFINE:   echo 1.5 2e3 | sh -c 'taffo-run program "a b" "" "c\\" --stats \
// DEFINE:     2> errors; echo " status $?"; cat errors unclosed' \
// DEFINE:   | FileCheck %s
// REDEFINE: %{board} = cv32e40p
// RUN: %{check}
// REDEFINE: %{board} = cv32e40p --set fpu=hard
// RUN: %{check}
// REDEFINE: %{board} = cortex-m0plus
// RUN: %{check}
// REDEFINE: %{board} = cortex-m3
// RUN: %{check}
// REDEFINE: %{board} = cortex-m4f
// RUN: %{check}
// REDEFINE: %{board} = cortex-m4f --set fpu=soft
// RUN: %{check}
// REDEFINE: %{board} = stm32l010
// RUN: %{check}
// REDEFINE: %{board} = stm32f207
// RUN: %{check}

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static _Thread_local volatile int perThread = 5;
static _Atomic long long wide = 1LL << 40;
static volatile int constructed;

__attribute__((constructor)) static void construct(void) { constructed = 1; }
static void onSignal(int number) { printf("signal %d\n", number == SIGUSR1); }
static void onExit(void) { printf("no newline"); }

static void useFiles(void) {
  FILE *file = fopen("missing", "r");
  // CHECK: missing 1 1
  printf("missing %d %d\n", file == NULL, errno == ENOENT);

  file = fopen("data", "w");
  fputs("abcdef", file);
  fclose(file);
  file = fopen("data", "r+");
  fseek(file, 2, SEEK_SET);
  fputc('X', file);
  fclose(file);
  file = fopen("data", "a");
  fputs("gh", file);
  fclose(file);
  rename("data", "moved");

  char text[16] = "";
  file = fopen("moved", "rb");
  fseek(file, 0, SEEK_END);
  long size = ftell(file);
  rewind(file);
  size_t got = fread(text, 1, sizeof text, file);
  // CHECK-NEXT: 8 8 abXdefgh 0
  printf("%ld %zu %s %d\n", size, got, text, remove("moved"));
  fclose(file);
}

int main(int argc, char **argv) {
  useFiles();
  // CHECK-NEXT: [program][a b][][c\][--stats] 3 4000 end 1
  for (int i = 0; argv[i]; i++)
    printf("[%s]", argv[i]);
  for (double x; scanf("%lf", &x) == 1;)
    printf(" %g", 2 * x);
  printf(" end %d\n", feof(stdin) != 0);

  // CHECK-NEXT: reopened 1 E
  setvbuf(stdout, NULL, _IONBF, 0);
  freopen("program", "rb", stdin);
  fseek(stdin, 1, SEEK_SET);
  printf("reopened %d %c\n", fileno(stdout), getchar());

  // CHECK-NEXT: signal 1
  signal(SIGUSR1, onSignal);
  raise(SIGUSR1);

  void *volatile small = malloc(1000), *volatile huge = malloc(20000000);
  wide += argc;
  // CHECK-NEXT: 1 1 5 1 1099511627781
  printf("%d %d %d %d %lld\n", small != NULL, huge == NULL, perThread,
         constructed, (long long)wide);

  struct timespec before, after;
  clock_gettime(CLOCK_MONOTONIC, &before);
  while (clock() == 0)
    continue;
  clock_gettime(CLOCK_MONOTONIC, &after);
  // CHECK-NEXT: time passes 1
  printf("time passes %d\n", after.tv_nsec > before.tv_nsec);

  // CHECK-NEXT: no newline status 3
  // CHECK-NEXT: to stderr
  // CHECK-NEXT: flushed at exit
  atexit(onExit);
  fputs("to stderr\n", stderr);
  fputs("flushed at exit\n", fopen("unclosed", "w"));
  return 3;
}
