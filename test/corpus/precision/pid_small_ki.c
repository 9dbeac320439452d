// PID whose gains are settings in [0, 100]; ki is 0.002 and dt 1 ms.

#include "../common.h"

static volatile float set_kp = 0.8f, set_ki = 0.002f;
struct pid {
  float kp ANN("scalar(range(0, 100))"), ki ANN("scalar(range(0, 100))"),
      integral ANN("scalar(range(-1000, 1000) final)");
};

KERNEL float kernel(struct pid *p,
                    float error ANN("scalar(range(-500, 500))")) {
  p->integral += p->ki * error * 0.001f;
  if (p->integral > 900)
    p->integral = 900;
  if (p->integral < -900)
    p->integral = -900;
  return p->kp * error + p->integral;
}

int main(void) {
  struct pid p = {set_kp, set_ki, 0};
  for (int i = 1; i <= 50000; i++) {
    float u = kernel(&p, uniform(0.04, 0.06));
    if (i % 10000 == 0)
      printf("%.9g %.9g\n", u, p.integral);
  }
}
