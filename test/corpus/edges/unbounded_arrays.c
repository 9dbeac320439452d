// Feedback that has no bound and no final range. A wave keeps its size, and
// runs on copies with a guessed range. What outgrows the guess, fades far below
// it or starts far below it has to be done over in float.

#include "common.h"

enum { Points = 48, Steps = 40 };

KERNEL static float kernel(float *Height, float *Speed, float Keep) {
  float Work = 0;
  for (int Step = 0; Step < Steps; ++Step) {
    for (int I = 1; I < Points - 1; ++I)
      Speed[I] = Keep * Speed[I] +
                 0.4F * (Height[I - 1] - 2 * Height[I] + Height[I + 1]);
    for (int I = 1; I < Points - 1; ++I)
      Height[I] = Keep * Height[I] + Speed[I];
    Work += Speed[Points / 2];
  }
  return Work;
}

int main(void) {
  static const float Keeps[] = {1, 1.3F, 0.6F, 1, 1};
  static const float Scales[] = {1, 1, 1, 1e-7F, 1};
  static float Height[Points] ANN("scalar(range(-1, 1))");
  static float Speed[Points] ANN("scalar(range(-1, 1))");
  // Each case has its own columns, so that it is judged by its own size.
  for (int Row = 0; Row < 4; ++Row) {
    for (int Case = 0; Case < 5; ++Case) {
      for (int I = 0; I < Points; ++I) {
        int IsEdge = I == 0 || I == Points - 1;
        Height[I] = hidden(IsEdge ? 0 : Scales[Case] * uniform(-1, 1));
        Speed[I] = hidden(Scales[Case] * uniform(-1, 1));
      }
      float Keep ANN("scalar(range(0.5, 1.5))") = hidden(Keeps[Case]);
      float Work = kernel(Height, Speed, Keep);
      printf("%.7g %.7g %.7g ", Work, Height[7], Speed[20]);
    }
    printf("\n");
  }
}
