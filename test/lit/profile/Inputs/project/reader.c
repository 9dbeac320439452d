#include <stdio.h>

int main(int argc, char **argv) {
  FILE *file = fopen(argv[1], "r");
  float gain, total = 0;
  if (!file || fscanf(file, "%f", &gain) != 1)
    return 1;
  for (int i = 0; i < 100; i++)
    total += gain * i;
  printf("%.0f\n", total);
  return 0;
}
