// A meter that counts up to 10 MWh in double, ten samples a second, for an hour
// at each of three loads. Tests that a total with a wide final range still
// takes small steps whole: 4.6, 115 and 2300 Wh.

#include "../common.h"

static double wattHours ANN("scalar(range(0, 10000000) final)");
static volatile float mains = 230, loads[] = {0.02f, 0.5f, 10};

KERNEL void kernel(float volts ANN("scalar(range(0, 260))"),
                   float amps ANN("scalar(range(0, 16))")) {
  wattHours += volts * amps * (0.1 / 3600);
}

int main(void) {
  for (int load = 0; load < 3; load++) {
    wattHours = 0;
    for (int i = 0; i < 36000; i++)
      kernel(mains, loads[load]);
    printf("%.9g\n", wattHours);
  }
  return 0;
}
