#include <stdio.h>
#include <taffo.h>

enum { Count = 64 };
static float Samples[Count] TAFFO_RANGE(0, 1);

int main(int Words, char **Word) {
  for (int I = 0; I < Count; ++I)
    Samples[I] = (float)(I + Words) / Count;
  float Energy TAFFO_TARGET_FINAL(energy, 0, 64) = 0;
#pragma omp target map(to : Samples) map(tofrom : Energy)
#pragma omp parallel for reduction(+ : Energy)
  for (int I = 0; I < Count; ++I)
    Energy += Samples[I] * Samples[I];
  printf("%.3f\n", Energy);
}
