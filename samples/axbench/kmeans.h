// Reduces a picture to a few colours, by k-means.

#ifndef SAMPLES_AXBENCH_KMEANS_H
#define SAMPLES_AXBENCH_KMEANS_H

#include "../common/picture.h"

#ifndef CLUSTERS
#define CLUSTERS 6
#endif

enum { Clusters = CLUSTERS, Rounds = 3 };

typedef real Colour[3];

/// Each centre starts as one of the pixels.
static inline void makeProblem(Colour *pixels, int side, Colour *centres) {
  paintPicture(pixels, side);
  for (int k = 0; k < Clusters; k++) {
    unsigned chosen = randomBits() % (side * side);
    for (int c = 0; c < 3; c++)
      centres[k][c] = pixels[chosen][c];
  }
}

static inline int nearestAmong(const Colour pixel, Colour *centres, int count) {
  int nearest = 0;
  real least = 2;
  for (int k = 0; k < count; k++) {
    real squares = 0;
    for (int c = 0; c < 3; c++)
      squares += (pixel[c] - centres[k][c]) * (pixel[c] - centres[k][c]);
    real distance = MATH(sqrt)(squares);
    if (distance < least) {
      least = distance;
      nearest = k;
    }
  }
  return nearest;
}

static inline int nearestCentre(const Colour pixel, Colour *centres) {
  return nearestAmong(pixel, centres, Clusters);
}

static inline void moveCentres(Colour *pixels, const char *labels, int count,
                               Colour *centres) {
  Colour sums[Clusters] = {{0}};
  int members[Clusters] = {0};
  for (int i = 0; i < count; i++) {
    int k = (unsigned char)labels[i];
    members[k]++;
    for (int c = 0; c < 3; c++)
      sums[k][c] += pixels[i][c];
  }
  for (int k = 0; k < Clusters; k++)
    if (members[k] > 0)
      for (int c = 0; c < 3; c++)
        centres[k][c] = sums[k][c] / (real)members[k];
}

static inline void paint(Colour *painted, const char *labels, int count,
                         Colour *centres) {
  for (int i = 0; i < count; i++)
    for (int c = 0; c < 3; c++)
      painted[i][c] = centres[(int)labels[i]][c];
}

#endif // SAMPLES_AXBENCH_KMEANS_H
