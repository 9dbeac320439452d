// Newton's method run until its steps vanish must still end.

#include "common.h"

KERNEL double kernel(double A) {
  double X ANN("scalar(range(0.1, 100) final)") = A, Step = 1;
  while (fabs(Step) > 1e-12) {
    Step = (X * X - A) / (2 * X);
    X -= Step;
  }
  return X;
}

int main(void) {
  for (int I = 0; I < 10; I++) {
    double A ANN("scalar(range(1, 50))") = uniform(1, 50);
    printf("%.12g\n", kernel(A));
  }
}
