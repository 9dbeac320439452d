// A buffer grown with realloc, and a linked list whose field is annotated.
//
// Must convert.

#include "common.h"

typedef struct Link {
  struct Link *Next;
  float Gain ANN("scalar(range(0, 2))");
} Link;

KERNEL void kernel(const Link *Gains, const float *In, float *Out) {
  int I = 0;
  for (const Link *At = Gains; At; At = At->Next, I++)
    Out[I] = At->Gain * In[I] + 0.5F * In[I];
}

int main(void) {
  float *In ANN("scalar(range(-3, 3))") = NULL;
  Link *Gains = NULL;
  for (int I = 0; I < 30; I++) {
    float *Longer = realloc(In, (I + 1) * sizeof *In);
    Link *New = malloc(sizeof *New);
    if (!Longer || !New)
      abort();
    In = Longer;
    In[I] = uniform(-3, 3);
    New->Gain = uniform(0, 2);
    New->Next = Gains;
    Gains = New;
  }
  float *Out = calloc(31, sizeof *Out);
  if (!Out)
    abort();
  kernel(Gains, In, Out);
  for (int I = 0; I < 31; I++)
    printf("%.9g\n", Out[I]);
}
