// Times each kind of operation, and prints a profile with the costs.
//
// A kernel applies one operation several times to each element of an array that
// fits the cache, so it is vectorised and overlapped as real loops are. Other
// work on the machine only ever adds time, so the fastest run counts.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { Length = 1024, Runs = 300, Repeats = 4 };

static volatile int One = 1;

static double seconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  return (double)Now.tv_sec + 1e-9 * (double)Now.tv_nsec;
}

static double fastest(void (*Kernel)(void)) {
  double Best = 1;
  for (int Run = 0; Run < Runs; Run++) {
    double Start = seconds();
    for (int Repeat = 0; Repeat < Repeats; Repeat++)
      Kernel();
    Best = fmin(Best, seconds() - Start);
  }
  return Best / (Repeats * Length);
}

/// STEP gives X anew from X and Y. Four of them are timed, after one that pays
/// for the loop, the loads and the store.
#define KERNEL(Name, Type, STEP)                                               \
  static Type Name##A[Length], Name##B[5][Length];                             \
  static inline void Name##Run(int Steps) {                                    \
    static Type Results[Length];                                               \
    for (int I = 0; I < Length; I++) {                                         \
      Type X = Name##A[I];                                                     \
      _Pragma("unroll") for (int Step = 0; Step < Steps; Step++) {             \
        Type Y = Name##B[Step][I];                                             \
        X = (Type)(STEP);                                                      \
        (void)Y;                                                               \
      }                                                                        \
      Results[I] = X;                                                          \
    }                                                                          \
    __asm__ volatile("" : : "r"(Results) : "memory");                          \
  }                                                                            \
  static void Name##Once(void) { Name##Run(1); }                               \
  static void Name##Often(void) { Name##Run(5); }                              \
  static double Name(void) {                                                   \
    for (int I = 0; I < Length; I++) {                                         \
      Name##A[I] = (Type)(One * (I % 7 + 2));                                  \
      for (int Step = 0; Step < 5; Step++)                                     \
        Name##B[Step][I] = (Type)(One * ((I + Step) % 3 + 1));                 \
    }                                                                          \
    return (fastest(Name##Often) - fastest(Name##Once)) / 4;                   \
  }

#define REAL_KERNELS(Type, Suffix)                                             \
  KERNEL(Type##Add, Type, X + Y)                                               \
  KERNEL(Type##Multiply, Type, (X) * Y)                                        \
  KERNEL(Type##Divide, Type, X / Y)                                            \
  KERNEL(Type##Sqrt, Type, sqrt##Suffix(X))                                    \
  KERNEL(Type##Compare, Type, X < Y ? X : Y)                                   \
  KERNEL(Type##Convert, Type, (int32_t)X + 1)                                  \
  KERNEL(Type##Math, Type, Step % 2 ? exp##Suffix(X) : sin##Suffix(X))

KERNEL(alu, int32_t, X + Y)
KERNEL(multiply, int32_t, (X)*Y)
KERNEL(multiplyHigh, int32_t, (int64_t)X *Y >> 32)
KERNEL(multiplyWide, int32_t, (int64_t)X *Y >> 20)
KERNEL(divide, int32_t, X / Y)
KERNEL(leadingZeros, int32_t, __builtin_clz((uint32_t)X | 1))
REAL_KERNELS(float, f)
REAL_KERNELS(double, )

/// Each step waits for the one before, so it takes one cycle.
static void chain(void) {
  uint64_t X = One, Y = One;
#pragma unroll 16
  for (int I = 0; I < Length; I++) {
    X += Y;
    __asm__ volatile("" : "+r"(X), "+r"(Y));
  }
}

/// A difference of two times can come out as nothing, and a cost must not.
static double cycles(double Seconds, double Cycle) {
  return fmax(Seconds / Cycle, 0.03);
}

#define PRINT_REALS(Type, End)                                                 \
  printf("      \"" #Type "\": { \"add\": %.3g, \"multiply\": %.3g, "          \
         "\"divide\": %.3g, \"sqrt\": %.3g,\n        \"compare\": %.3g, "      \
         "\"convert\": %.3g, \"math\": %.3g }" End "\n",                       \
         cycles(Type##Add(), Cycle), cycles(Type##Multiply(), Cycle),          \
         cycles(Type##Divide(), Cycle), cycles(Type##Sqrt(), Cycle),           \
         cycles(Type##Compare(), Cycle), cycles(Type##Convert() / 2, Cycle),   \
         cycles(Type##Math(), Cycle))

int main(void) {
  double Cycle = fastest(chain);
  printf("{\n  \"extends\": \"host\",\n"
         "  \"description\": \"Costs measured by taffo --calibrate\",\n"
         "  \"main\": {\n");
  printf("    \"costs\": { \"alu\": %.3g, \"multiply\": %.3g, "
         "\"multiplyHigh\": %.3g,\n      \"multiplyWide\": %.3g, "
         "\"divide\": %.3g, \"leadingZeros\": %.3g },\n    \"hard\": {\n",
         cycles(alu(), Cycle), cycles(multiply(), Cycle),
         cycles(multiplyHigh(), Cycle), cycles(multiplyWide(), Cycle),
         cycles(divide(), Cycle), cycles(leadingZeros(), Cycle));
  PRINT_REALS(float, ",");
  PRINT_REALS(double, "");
  printf("    }\n  }\n}\n");
  return 0;
}
