// Nussinov's RNA folding: the most pairs that each stretch of bases can form.

#include "../common/sample.h"

enum { N = SIZE(60, 500) };

static real larger(real a, real b) { return a > b ? a : b; }

KERNEL void kernel(const char bases[N], real score[N][N]) {
  for (int i = N - 1; i >= 0; i--)
    for (int j = i + 1; j < N; j++) {
      score[i][j] = larger(score[i][j], score[i][j - 1]);
      score[i][j] = larger(score[i][j], score[i + 1][j]);
      // Neighbours can't pair.
      real pair = i < j - 1 && bases[i] + bases[j] == 3 ? 1 : 0;
      score[i][j] = larger(score[i][j], score[i + 1][j - 1] + pair);
      for (int k = i + 1; k < j; k++)
        score[i][j] = larger(score[i][j], score[i][k] + score[k + 1][j]);
    }
}

static real score[N][N] TARGET_FINAL(score, 0, SIZE(30, 250));

int main(void) {
  char bases[N];
  for (int i = 0; i < N; i++)
    bases[i] = (char)(randomBits() % 4);
  MEASURE(kernel(bases, score));
  PRINT(score);
  return 0;
}
