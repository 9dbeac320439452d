// The cluster's cores record too, and a profile from the host serves for them.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: taffo -O2 %s --board hero --profile-generate -o learn && ./learn 10
// RUN: python3 %S/Inputs/tallies.py taffo.profile | FileCheck %s
// CHECK: fmul count 4096 range 100 25600
// RUN: taffo -O2 %s --board hero --profile-use taffo.profile -Werror -o tuned
// RUN: %compare 0 1e-5 ./learn 20 --versus ./tuned 20
// RUN: taffo-run --stats - tuned 20 | grep '"softFloatCalls": 0'
// RUN: %compare 0 1e-5 ./learn 3000 --versus ./tuned 3000
// RUN: taffo-run --stats - tuned 3000 | grep '"fallbacks": [1-9]'

// RUN: taffo -O2 %s --profile-generate -o native
// RUN: env TAFFO_PROFILE=host.profile ./native 10
// RUN: taffo -O2 %s --board hero --profile-use host.profile -Werror -o crossed
// RUN: %compare 0 1e-5 ./native 20 --versus ./crossed 20
// RUN: taffo-run --stats - crossed 20 | grep '"softFloatCalls": 0'

#include <stdio.h>
#include <stdlib.h>

enum { N = 16 };
static float in[N][N], out[N][N];

int main(int argc, char **argv) {
  float scale = strtof(argv[1], NULL);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      in[i][j] = scale * (1 + (i + 3 * j) % N);
#pragma omp target map(to : in) map(from : out)
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      float sum = 0;
      for (int k = 0; k < N; k++)
        sum += in[i][k] * in[k][j];
      out[i][j] = sum;
    }
  for (int i = 0; i < N; i++)
    printf("%.9g\n", out[i][i]);
}
