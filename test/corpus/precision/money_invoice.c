// An invoice in double: price times quantity plus VAT, to cents. Right: the
// same cents.

#include "../common.h"

KERNEL long long kernel(double price ANN("scalar(range(0, 10000))"),
                        int qty ANN("scalar(range(1, 1000))"),
                        double vat ANN("scalar(range(0, 0.3))")) {
  return llround(price * qty * (1 + vat) * 100);
}

int main(void) {
  for (int i = 0; i < 16; i++) {
    long long c =
        kernel((int)uniform(1, 999999) / 100.0, (int)uniform(1, 1000), 0.19);
    printf("%ld %d\n", (long)(c / 100), (int)(c % 100));
  }
}
