// Classes by the order of magnitude of the number of clusters.

#include "../common/picture.h"
#include "harness.h"

extern "C" void kmeans(const real *pixels, int count, real *centres,
                       int clusters, char *labels);
extern "C" decltype(kmeans) kmeansStatic;
TAFFO_KERNEL(kmeans);

namespace {
struct Batch {
  static constexpr int Side = 32, Count = Side * Side;
  int clusters;
  Buffer<real> pixels{3 * Count}, results{3 * clusters};
  Buffer<char> labels{Count};

  explicit Batch(int clusters) : clusters(clusters) {
    paintPicture(reinterpret_cast<real(*)[3]>(pixels.data()), Side);
  }
  void run(auto &kernel) {
    // The centres start as pixels, spread over the picture.
    for (int i = 0; i < 3 * clusters; i++)
      results.at(i) = pixels.at(3 * (i / 3 * Count / clusters) + i % 3);
    kernel(pixels, Count, results, clusters, labels);
  }
};
} // namespace

int main() {
  Tuner<kmeans> tuner({.Inputs = {"clusters", "count"}, .Patience = 0});
  for (int clusters : {6, 50, 100})
    measureClass<Batch>(tuner, kmeansStatic, clusters);
}
