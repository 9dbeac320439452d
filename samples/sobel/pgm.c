#include "pgm.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// With these limits, a picture's tiles and their edges fit HERO's shared
// memory.
enum { MaxSide = 8192, MaxPixels = 4096 * 3072 };

const char *allocatePicture(Picture *picture, int width, int height) {
  if (width < 1 || height < 1)
    return "the picture is empty";
  if (width > MaxSide || height > MaxSide || width * height > MaxPixels)
    return "the picture is too large; scale it down to at most 8192 pixels a "
           "side and 12 megapixels";
  picture->width = width;
  picture->height = height;
  picture->pixels = malloc(sizeof(uint16_t) * width * height);
  return picture->pixels ? NULL : "out of memory";
}

/// A comment reads as the line break that ends it.
static int readCharacter(FILE *file) {
  int c = getc(file);
  if (c == '#')
    while (c != '\n' && c != '\r' && c != EOF)
      c = getc(file);
  return c;
}

/// Also consumes the one blank after the number. Gives -1 if there is no
/// number, and some value above White for any that is.
static int readNumber(FILE *file) {
  int c = readCharacter(file);
  while (isspace(c))
    c = readCharacter(file);
  if (!isdigit(c))
    return -1;
  int number = 0;
  for (; isdigit(c); c = readCharacter(file))
    if (number <= White)
      number = number * 10 + (c - '0');
  return c == EOF || isspace(c) ? number : -1;
}

static int readBinaryPixel(FILE *file, int brightest) {
  int high = brightest > 255 ? getc(file) : 0;
  int low = getc(file);
  return high == EOF || low == EOF ? -1 : high * 256 + low;
}

static const char *readPixels(FILE *file, int binary, int brightest,
                              Picture *picture) {
  for (int i = 0; i < picture->width * picture->height; i++) {
    int value = binary ? readBinaryPixel(file, brightest) : readNumber(file);
    if (value < 0)
      return feof(file) ? "the file ends before its last pixel"
                        : "a pixel is not a whole number";
    if (value > brightest)
      return "a pixel is brighter than the maximum in the header";
    picture->pixels[i] = ((uint32_t)value * White + brightest / 2) / brightest;
  }
  return NULL;
}

static const char *parsePgm(FILE *file, Picture *picture) {
  int form = getc(file) == 'P' ? getc(file) : 0;
  if (form != '2' && form != '5')
    return "not a PGM picture, which starts with P2 or P5; convert it first";
  int width = readNumber(file);
  int height = readNumber(file);
  int brightest = readNumber(file);
  if (width < 0 || height < 0 || brightest < 0)
    return "the header must give a width, a height and a maximum grey value";
  if (brightest < 1 || brightest > White)
    return "the maximum grey value must be from 1 to 65535";
  const char *problem = allocatePicture(picture, width, height);
  if (problem)
    return problem;
  problem = readPixels(file, form == '5', brightest, picture);
  if (problem)
    free(picture->pixels);
  return problem;
}

const char *readPgm(const char *path, Picture *picture) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return strerror(errno);
  const char *problem = parsePgm(file, picture);
  if (problem && ferror(file))
    problem = strerror(errno);
  fclose(file);
  return problem;
}

const char *writePgm(const char *path, const Picture *picture) {
  char partial[FILENAME_MAX];
  if (snprintf(partial, sizeof partial, "%s.partial", path) >= FILENAME_MAX)
    return "the name is too long";
  FILE *file = fopen(partial, "wb");
  if (!file)
    return strerror(errno);
  fprintf(file, "P5\n%d %d\n255\n", picture->width, picture->height);
  for (int i = 0; i < picture->width * picture->height; i++)
    putc(picture->pixels[i] / (White / 255), file);
  int failed = ferror(file);
  if (fclose(file) == 0 && !failed && rename(partial, path) == 0)
    return NULL;
  const char *problem = strerror(errno);
  remove(partial);
  return problem;
}
