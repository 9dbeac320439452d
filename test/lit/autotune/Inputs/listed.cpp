#include "batch.h"

#include <stdio.h>

static taffo::autotune::Dispatcher<energy> Energy;

extern "C" [[gnu::noinline]] float dispatched(Batch &In) {
  return Energy(In.State, In.Input, In.Gain, Batch::Count, true);
}

int main(int Count, char ** /*Arguments*/) {
  if (Count > 1) {
    Batch Typical(1);
    return dispatched(Typical) > 0 ? 0 : 1;
  }
  constexpr float Sizes[] = {0.001F, 0.5F, 3, 80, 5000, NAN};
  for (float Size : Sizes)
    printf("%s ", Batch(Size).serve(Energy));
  // Only the version's own check sees this one.
  Batch Late(1);
  Late.State[Batch::Count - 1] = 1000;
  printf("%s", Late.serve(Energy));
  printf(" %u %u\n", Energy.tunedBatches(), Energy.floatBatches());
}
