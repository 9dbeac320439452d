// Finds the edges of a grey picture on HERO.

#include "../common/picture.h"
#include "edges.h"
#include "pgm.h"

static int tilesFor(int pixels) { return (pixels + TileSide - 1) / TileSide; }

static int clampIndex(int index, int count) {
  return index < 0 ? 0 : index >= count ? count - 1 : index;
}

static const char *makePicture(Picture *picture) {
  enum { Side = 256 };
  const char *problem = allocatePicture(picture, Side, Side);
  for (int i = 0; !problem && i < Side * Side; i++)
    picture->pixels[i] = shadeAt(i % Side, i / Side, Side, 0) * (White / 255);
  return problem;
}

/// Beyond the picture, its outermost pixels repeat.
static void cutTile(const Picture *picture, int left, int top, float *tile) {
  for (int y = 0; y < BorderedSide; y++)
    for (int x = 0; x < BorderedSide; x++) {
      int row = clampIndex(top + y - 1, picture->height);
      int column = clampIndex(left + x - 1, picture->width);
      tile[y * BorderedSide + x] =
          picture->pixels[row * picture->width + column] / (float)White;
    }
}

static void pasteTile(Picture *picture, int left, int top, const float *tile) {
  for (int y = 0; y < TileSide && top + y < picture->height; y++)
    for (int x = 0; x < TileSide && left + x < picture->width; x++)
      picture->pixels[(top + y) * picture->width + left + x] =
          (int)(tile[y * TileSide + x] * 255 + 0.5f) * (White / 255);
}

static const char *replaceWithEdges(Picture *picture) {
  int across = tilesFor(picture->width);
  int tiles = across * tilesFor(picture->height);
  float *bordered ANNOTATE("scalar(range(0, 1))") =
      malloc(sizeof(float) * tiles * BorderedPixels);
  float *edges ANNOTATE("target('edges') scalar()") =
      malloc(sizeof(float) * tiles * TilePixels);
  const char *problem = bordered && edges ? NULL : "out of memory";
  if (!problem) {
    for (int i = 0; i < tiles; i++)
      cutTile(picture, i % across * TileSide, i / across * TileSide,
              bordered + i * BorderedPixels);
    findEdges(bordered, edges, tiles);
    for (int i = 0; i < tiles; i++)
      pasteTile(picture, i % across * TileSide, i / across * TileSide,
                edges + i * TilePixels);
  }
  free(edges);
  free(bordered);
  return problem;
}

static void stopOn(const char *problem, const char *subject) {
  if (!problem)
    return;
  fprintf(stderr, "sobel: %s: %s\n", subject, problem);
  exit(1);
}

int main(int argc, char **argv) {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    fputs("usage: sobel OUTPUT.pgm [INPUT.pgm]\n"
          "Without an input, it makes up a picture.\n",
          stderr);
    return 2;
  }
  Picture picture;
  const char *input = argc == 3 ? argv[2] : "the generated picture";
  stopOn(argc == 3 ? readPgm(input, &picture) : makePicture(&picture), input);
  stopOn(replaceWithEdges(&picture), input);
  stopOn(writePgm(argv[1], &picture), argv[1]);
  free(picture.pixels);
  return 0;
}
