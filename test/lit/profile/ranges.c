// What is taken from a profile, and what is not.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: taffo -O2 %s --profile-generate -o learn -lm
// RUN: ./learn 1 1 1 1 && cp taffo.profile first
// RUN: taffo -O2 %s --board host-soft --profile-use first -o tuned -lm \
// RUN:   --report report.txt
// RUN: FileCheck %s < report.txt
// RUN: %compare 0 1e-5 ./learn 1 1 1 1 --versus ./tuned 1 1 1 1
// All that the annotation allows runs, however little the profile saw.
// RUN: %compare 0 1e-5 ./learn 90 2 2 1 --versus ./tuned 90 2 2 1
// RUN: ./tuned 110 1 1 1 2>&1 | grep -F "[-100, 100]"
// RUN: %compare 0 1e-5 ./learn 1 1 1 0.003 --versus ./tuned 1 1 1 0.003
// RUN: %compare 0 1e-5 ./learn 1 1 nan 1 --versus ./tuned 1 1 nan 1

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 200 };

static void declared(const char *text) {
  float given __attribute__((annotate("scalar(range(-100, 100))"))) =
      strtof(text, NULL);
  // CHECK: 'area' in declared: s
  float area = 0;
  for (int i = 0; i < N; i++)
    area += given * (given - 0.001f * i);
  printf("%.9g\n", area);
}

// Each call has its own range, so the small one keeps its digits.
// CHECK: 'squares' in power: s
__attribute__((noinline)) static float power(const float *values) {
  float squares = 0;
  for (int i = 0; i < N; i++)
    squares += values[i] * values[i];
  return squares;
}

static void contexts(float scale) {
  static float small[N], large[N];
  for (int i = 0; i < N; i++) {
    small[i] = scale * 1e-6f * i;
    large[i] = scale * 1e6f * i;
  }
  printf("%.9g %.9g\n", power(small), power(large));
}

// A program that looks for NaN is left its NaNs.
static void validated(const char *text) {
  float reading = strtof(text, NULL), total = 0;
  for (int i = 0; i < N; i++)
    total += isnan(reading) ? 1 : reading * i;
  printf("%.9g\n", total);
}

static void infinite(float one) {
  // The profile has no range for it, and the infinity comes from a float copy.
  // CHECK: 'steepest' in infinite: {{.*}} proven
  float steepest = 0;
  for (int i = 0; i < N; i++)
    steepest += one / i;
  printf("%.9g\n", steepest);
}

// One loop handles quantities of very different sizes.
static void units(float scale, int kinds) {
  static const float sizes[] = {1e5f, 2e5f, 3e5f, 1e-4f};
  static float readings[N][4];
  for (int i = 0; i < N; i++)
    for (int k = 0; k < kinds; k++)
      readings[i][k] = scale * sizes[k] * (1 + 0.001f * i);
  for (int k = 0; k < kinds; k++) {
    float sum = 0;
    for (int i = 0; i < N; i++)
      sum += readings[i][k];
    printf("%.9g\n", sum);
  }
}

// The variance is a ten-millionth of the terms that it is the difference of.
static void cancels(float scale, int count) {
  double sum = 0, squares = 0;
  for (int i = 0; i < count; i++) {
    float x = scale * (1000 + 0.25f * (i % 5));
    sum += x;
    squares += (double)x * x;
  }
  printf("%.9g\n", count * squares - sum * sum);
  printf("%.9g\n", sqrt(count * squares - sum * sum));
}

// A level that only the profiled run kept away from zero.
static void decibels(float amplitude) {
  float energy = 0;
  for (int i = 0; i < N; i++)
    energy += amplitude * (1 + i % 3) * (amplitude * (1 + i % 3));
  printf("%.9g\n", 10 * log10f(energy));
}

int main(int argc, char **argv) {
  declared(argv[1]);
  contexts(strtof(argv[2], NULL));
  validated(argv[3]);
  infinite(strtof(argv[2], NULL));
  units(strtof(argv[2], NULL), argc - 1);
  cancels(strtof(argv[2], NULL), argc % 8 * 50);
  decibels(strtof(argv[4], NULL));
}
