// size_t is a long on the host and an int on a board, in templates' names too.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: taffo -O2 %s --profile-generate -o learn && ./learn 3
// RUN: taffo -O2 %s --board cortex-m3 --profile-use taffo.profile -Werror \
// RUN:   -o tuned --report report.txt && FileCheck %s < report.txt
// RUN: %compare 0 1e-5 ./learn 5 --versus taffo-run tuned 5
// CHECK: Profile coverage: [[ALL:[0-9]+]] of [[ALL]] operations
// CHECK: 'Sum' in {{.*}}: s

// Containers copy between cells, and the two C++ libraries differ.
// RUN: taffo -O2 %source/samples/applications/modem.cpp "-Dannotate(text)=" \
// RUN:   --profile-generate -o modem && env TAFFO_PROFILE=modem.profile ./modem
// RUN: taffo -O2 %source/samples/applications/modem.cpp "-Dannotate(text)=" \
// RUN:   --board cortex-m3 --profile-use modem.profile -Werror=taffo -o board \
// RUN:   --report modem.txt
// RUN: grep -E "'sum' in process: (s|mantissa)" modem.txt

#include <stdio.h>
#include <stdlib.h>

template <typename Index, size_t Count> float ramp(float Start, float Step) {
  float Sum = 0;
  for (Index I = 0; I < Count; ++I)
    Sum += Start * (Start + Step * static_cast<int>(I));
  return Sum;
}

int main(int, char **Arguments) {
  printf("%.9g\n", ramp<size_t, 200>(strtof(Arguments[1], nullptr), 0.25F));
}
