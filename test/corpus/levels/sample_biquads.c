// Three filter sections, called once for each sample, with no range on their
// state. The argument is the level of the signal, whose annotation the last run
// breaks. Train: 0.5. Run: 0.9. Run: 0.002. Run: 0.000003. Run: 700.

#include "../common.h"

typedef struct {
  float b0, b1, b2, a1, a2, s1, s2;
} Section;
static Section sections[3] = {
    {0.0675f, 0.1349f, 0.0675f, -1.1430f, 0.4128f, 0, 0},
    {0.9565f, -1.9131f, 0.9565f, -1.9112f, 0.9150f, 0, 0},
    {1.0416f, -1.7658f, 0.8748f, -1.7658f, 0.9164f, 0, 0}};

KERNEL float kernel(float x ANN("scalar(range(-1, 1))")) {
  float v = x;
  for (Section *s = sections; s < sections + 3; s++) {
    float y = s->b0 * v + s->s1;
    s->s1 = s->b1 * v - s->a1 * y + s->s2;
    s->s2 = s->b2 * v - s->a2 * y;
    v = y;
  }
  return v;
}

int main(int argc, char **argv) {
  float level = atof(argv[1]);
  for (int i = 0; i < 4000; i++) {
    float y = kernel(level * (0.6f * sinf(0.21f * i) + 0.4f * noise()));
    if (i % 50 == 49)
      printf("%.9g\n", y);
  }
}
