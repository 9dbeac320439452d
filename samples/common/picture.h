// A made-up picture with what a photograph has: edges, shading and noise.

#ifndef SAMPLES_COMMON_PICTURE_H
#define SAMPLES_COMMON_PICTURE_H

#include "sample.h"

/// One channel (0 to 2) of a pixel of a square picture, from 0 to 255.
static inline int shadeAt(int column, int row, int side, int channel) {
  static const struct {
    int x, y, radius, shade[3];
  } discs[] = {{80, 70, 50, {220, 60, 40}},
               {170, 110, 62, {130, 200, 70}},
               {110, 185, 44, {20, 70, 210}},
               {205, 205, 26, {230, 220, 90}}};
  int x = column * 256 / side, y = row * 256 / side;
  int shade = 50 + y / 4 + (x / 32 + y / 32) % 2 * 24;
  for (unsigned i = 0; i < sizeof discs / sizeof discs[0]; i++) {
    int dx = x - discs[i].x, dy = y - discs[i].y;
    if (dx * dx + dy * dy < discs[i].radius * discs[i].radius)
      shade = discs[i].shade[channel] + dx / 4;
  }
  return shade + (int)(randomBits() % 8);
}

static inline void paintPicture(real (*pixels)[3], int side) {
  for (int i = 0; i < side * side; i++)
    for (int c = 0; c < 3; c++)
      pixels[i][c] = (real)shadeAt(i % side, i / side, side, c) / 255;
}

#endif // SAMPLES_COMMON_PICTURE_H
