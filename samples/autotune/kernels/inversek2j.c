#include "../../axbench/inversek2j.h"

void inversek2j(real upper RANGE(0.5, 50), real lower RANGE(0.5, 50),
                const real *angles RANGE(0.1, 1.5),
                real *recovered TARGET(angles), int poses) {
  for (int i = 0; i < poses; i++)
    recoverAnglesOf(upper, lower, angles + 2 * i, recovered + 2 * i);
}
