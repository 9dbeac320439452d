// The cheapest way to give each of many items one of two labels, when pairs of
// items pay for differing.

#ifndef TAFFO_NUMERIC_MINCUT_H
#define TAFFO_NUMERIC_MINCUT_H

#include <vector>

namespace taffo {

class MinCut {
public:
  explicit MinCut(unsigned Items) : Edges(Items + 2), Gains(Items) {}

  /// Choosing \p Item saves \p Gain, which may be negative.
  void addGain(unsigned Item, double Gain) { Gains[Item] += Gain; }
  /// Choosing \p Chosen and not \p Other costs \p Cost.
  void addPenalty(unsigned Chosen, unsigned Other, double Cost);

  /// The smallest choice with the most gain.
  std::vector<bool> solve();

private:
  struct Edge {
    unsigned To;
    unsigned Reverse;
    double Room;
  };

  /// The distance of each vertex from the source, or -1.
  std::vector<int> levels() const;
  void saturate(const std::vector<int> &Levels);
  unsigned source() const { return Gains.size(); }
  unsigned sink() const { return Gains.size() + 1; }

  std::vector<std::vector<Edge>> Edges;
  std::vector<double> Gains;
};

} // namespace taffo

#endif // TAFFO_NUMERIC_MINCUT_H
