// Peaks in a signal with equal neighbours: copies of one sample must stay
// equal.

#include "common.h"

KERNEL int kernel(const volatile float *Signal, int Length, float *Mean) {
  float Before ANN("scalar()") = -3000, Here ANN("scalar()") = -1, Sum = 0;
  int Peaks = 0;
  for (int I = 0; I < Length; I++) {
    float Next ANN("scalar(range(-3000, 3000))") = Signal[I];
    if (Before < Here && Next < Here) {
      Sum += Here;
      Peaks++;
    }
    Before = Here;
    Here = Next;
  }
  *Mean = Peaks > 0 ? Sum / (float)Peaks : 0;
  return Peaks;
}

int main(void) {
  static volatile float Signal[] = {1.9F, 2.1F, 2.1F, 1.7F, 2.3F, 1.1F,
                                    1.3F, 1.3F, 0.7F, 0.9F, 0.1F};
  float Mean = 0;
  int Peaks = kernel(Signal, (int)hidden(11), &Mean);
  printf("%d %.9g\n", Peaks, Mean);
}
