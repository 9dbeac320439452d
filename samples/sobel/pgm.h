// Grey pictures in Netpbm's PGM format. Each function returns NULL, or else
// what went wrong.

#ifndef SAMPLES_SOBEL_PGM_H
#define SAMPLES_SOBEL_PGM_H

#include <stdint.h>

enum { White = 65535 };

typedef struct {
  int width, height;
  /// Row by row, from 0 to White. The caller frees them.
  uint16_t *pixels;
} Picture;

const char *allocatePicture(Picture *picture, int width, int height);
/// Reads the binary (P5) or the plain (P2) form, of up to 16 bits.
const char *readPgm(const char *path, Picture *picture);
/// Writes the binary form with 8 bits, whole or not at all.
const char *writePgm(const char *path, const Picture *picture);

#endif // SAMPLES_SOBEL_PGM_H
