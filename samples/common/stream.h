// Double-buffered DMA for HERO's accelerator: while the cores work on one tile
// in L1, its neighbour travels. Call these outside parallel regions.

#ifndef SAMPLES_COMMON_STREAM_H
#define SAMPLES_COMMON_STREAM_H

// The exact reference runs on the host, with stand-ins for these calls.
#ifndef USE_LONG_DOUBLE
#include <hero-target.h>
#endif
#include <stdlib.h>

#pragma omp declare target

static inline void *allocateL1(int bytes) {
  void *block = hero_l1malloc(bytes);
  if (!block)
    abort();
  return block;
}

/// For an operand that is reused, and so stays in L1.
static inline void *copyToL1(const void *source, int bytes) {
  void *copy = allocateL1(bytes);
  hero_memcpy_host2dev(copy, source, bytes);
  return copy;
}

typedef struct {
  void *current, *arriving;
  const char *source;
  int tileBytes, strideBytes, tilesLeft;
  hero_dma_job_t job;
} Reader;

/// Tiles overlap if the stride is shorter than a tile. Read all of them.
static inline void openReader(Reader *reader, const void *source, int tileBytes,
                              int strideBytes, int tiles) {
  reader->current = allocateL1(tileBytes);
  reader->arriving = allocateL1(tileBytes);
  reader->source = source;
  reader->tileBytes = tileBytes;
  reader->strideBytes = strideBytes;
  reader->tilesLeft = tiles;
  reader->job = hero_memcpy_host2dev_async(reader->arriving, source, tileBytes);
}

/// The next tile, which is the caller's until the following call.
static inline void *readTile(Reader *reader) {
  hero_dma_wait(reader->job);
  void *tile = reader->arriving;
  reader->arriving = reader->current;
  reader->current = tile;
  if (--reader->tilesLeft > 0) {
    reader->source += reader->strideBytes;
    reader->job = hero_memcpy_host2dev_async(reader->arriving, reader->source,
                                             reader->tileBytes);
  }
  return tile;
}

static inline void closeReader(Reader *reader) {
  hero_l1free(reader->arriving);
  hero_l1free(reader->current);
}

typedef struct {
  /// The caller fills `current`, then calls writeTile().
  void *current, *leaving;
  char *destination;
  int tileBytes, busy;
  hero_dma_job_t job;
} Writer;

static inline void openWriter(Writer *writer, void *destination,
                              int tileBytes) {
  writer->current = allocateL1(tileBytes);
  writer->leaving = allocateL1(tileBytes);
  writer->destination = destination;
  writer->tileBytes = tileBytes;
  writer->busy = 0;
}

static inline void writeTile(Writer *writer) {
  if (writer->busy)
    hero_dma_wait(writer->job);
  void *tile = writer->current;
  writer->current = writer->leaving;
  writer->leaving = tile;
  writer->job =
      hero_memcpy_dev2host_async(writer->destination, tile, writer->tileBytes);
  writer->busy = 1;
  writer->destination += writer->tileBytes;
}

static inline void closeWriter(Writer *writer) {
  if (writer->busy)
    hero_dma_wait(writer->job);
  hero_l1free(writer->leaving);
  hero_l1free(writer->current);
}

#pragma omp end declare target

#endif // SAMPLES_COMMON_STREAM_H
