// Binary cross-entropy of a sigmoid, in double; the logit fills its range.

#include "../common.h"

KERNEL double kernel(double z ANN("scalar(range(-30, 30))")) {
  double p = 1 / (1 + exp(-z));
  return -log(1 - p);
}

int main(void) {
  for (int k = 0; k < 40; k++)
    printf("%.17g\n", kernel(uniform(-30, 30)));
}
