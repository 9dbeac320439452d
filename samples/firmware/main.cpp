// Brings a simulated motor up to speed from the timer's interrupt.

#include "console.h"
#include "pid.h"

namespace {
constexpr int Steps = 100;
constexpr float WantedSpeed = 60;

float Speed TAFFO_FINAL(-120, 120);
volatile int StepsDone;
volatile std::int32_t Hundredths[Steps];
} // namespace

extern "C" void sysTickHandler() {
  int Step = StepsDone;
  if (Step == Steps)
    return;
  Speed += 0.1f * (100 * stepController(WantedSpeed - Speed) - Speed);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): Speed is never negative.
  Hundredths[Step] = static_cast<std::int32_t>(100 * Speed + 0.5f);
  StepsDone = Step + 1;
}

int main() {
  auto *Timer = reinterpret_cast<volatile std::uint32_t *>(0xE000E010);
  enum { Control, Reload };
  Timer[Reload] = 25000;
  Timer[Control] = 7;
  while (StepsDone < Steps) {
  }
  for (int Step = 9; Step < Steps; Step += 10)
    printLine(Hundredths[Step]);
}
