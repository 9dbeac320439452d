// The program around a formula: it evaluates CALL on random points of a box.
// INPUTS(X) gives X(name, lo, hi) for each input that CALL names.

#ifndef SAMPLES_FPBENCH_HARNESS_H
#define SAMPLES_FPBENCH_HARNESS_H

enum { Points = SIZE(512, 65536) };

#define DECLARE(name, lo, hi) static real name##Values[Points] RANGE(lo, hi);
#define GENERATE(name, lo, hi) FILL(name##Values, lo, hi);
#define LOAD(name, lo, hi) real name = name##Values[i];

INPUTS(DECLARE)
static real result[Points] TARGET(result);

KERNEL void kernel(void) {
  for (int i = 0; i < Points; i++) {
    INPUTS(LOAD)
    result[i] = CALL;
  }
}

int main(void) {
  INPUTS(GENERATE)
  MEASURE(kernel());
  PRINT(result);
  return 0;
}

#endif // SAMPLES_FPBENCH_HARNESS_H
