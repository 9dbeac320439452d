// The flow of real numbers through a program, as one graph. Values, slots and
// the uses that leave the graph are its nodes. Every later analysis gives its
// results as an array indexed by node, and never looks at instructions again.

#ifndef TAFFO_GRAPH_GRAPH_H
#define TAFFO_GRAPH_GRAPH_H

#include "graph/IntegerRanges.h"
#include "numeric/MathFunction.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace taffo {

using NodeId = unsigned;
using RegionId = unsigned;
inline constexpr RegionId NoRegion = 0;

enum class Op : uint8_t {
  Constant,
  /// A value of which nothing is known.
  Unknown,
  /// One of its inputs, which reaches it as bits inside another type.
  Unpacked,
  /// Its input, if it has one, is the real that the integer was made from.
  FromInteger,

  Add,
  Subtract,
  Multiply,
  Divide,
  Negate,
  Absolute,
  Minimum,
  Maximum,
  Math,

  // Moves: each gives one of its inputs.
  Phi,
  Select,
  Cast,
  Mark,
  Parameter,
  /// All that a function returns.
  Result,
  /// What one call returns.
  Returned,
  Load,
  Store,
  Slot,

  // These give no real.
  Compare,
  ToInteger,
  /// A use that needs an IEEE number.
  Sink,
};

inline bool isMove(Op Is) { return Is >= Op::Phi && Is <= Op::Slot; }
inline bool isSum(Op Is) { return Is == Op::Add || Is == Op::Subtract; }
inline bool givesReal(Op Is) { return Is < Op::Compare; }

/// A comparison that is known to hold where a value is used.
struct Condition {
  llvm::CmpInst::Predicate Holds;
  /// Its left side: the value itself, its cast or its absolute value.
  NodeId Tested;
  NodeId Bound;
  bool OnMagnitude;
};

struct Input {
  NodeId From;
  /// The operand that it stands for, if it is one.
  llvm::Use *Operand = nullptr;
  /// Where the value is passed on; null for an edge that costs nothing.
  llvm::Instruction *At = nullptr;
  llvm::SmallVector<Condition, 0> Conditions{};
  /// For an input that closes a cycle: how often one value can pass it.
  Count Iterations{0, 0};
  /// The region that makes the operand ready.
  RegionId InRegion = NoRegion;
  /// For an argument of a function: those that a guard lets through.
  Interval Window = Interval::unknown();
};

/// A range that is taken on trust, and so is checked unless it is proven.
struct Assumption {
  Interval Declared;
  const Part *Of;
  /// What a forced format holds; the check's slack must stay inside it.
  Interval Limit = Interval::unbounded();
};

/// The values that a node had in profiled runs.
struct Observed {
  /// May be NaN if one of them was not finite.
  Interval Range = Interval::empty();
  double LeastMagnitude = Infinity;
  /// Their typical magnitude; zero if all were zero.
  double Size = 0;

  /// A merge is judged by its smallest member.
  void include(const Observed &Other) {
    Range = Range.join(Other.Range);
    LeastMagnitude = std::min(LeastMagnitude, Other.LeastMagnitude);
    if (Size == 0 || (Other.Size != 0 && Other.Size < Size))
      Size = Other.Size;
  }
  bool operator==(const Observed &) const = default;
};

/// A multiple of a node.
struct Term {
  NodeId Of;
  double Factor;
};

/// The difference between two entries of a constant table.
struct TableStep {
  Interval Range;
  /// The nodes whose roundings come on top.
  std::vector<NodeId> Through;
};

struct Node {
  Op Is;
  llvm::Value *Origin = nullptr;
  /// The source's float or double.
  llvm::Type *Ty = nullptr;
  llvm::SmallVector<Input, 2> Inputs{};
  /// A constant's value, an integer's range, or a slot's initial contents.
  Interval Given = Interval::empty();
  /// For an integer: whether it is never zero, though Given may span that.
  bool SkipsZero = false;
  /// For an integer: whether Given rests on an annotation that may be false.
  bool IsClaimed = false;
  /// For Op::Math, and for the rounding before an Op::ToInteger.
  MathFunction Function = MathFunction::Trunc;
  /// The first nodes of a graph are its slots; their views come last.
  SlotId InSlot = 0;
  /// For a view: it holds nothing that was stored before this instruction ran.
  llvm::Instruction *Since = nullptr;
  /// For a local's slot: no store can depend on its own earlier contents.
  bool IsWrittenFirst = false;

  PartList Parts{};
  std::optional<Assumption> Assumed{};
  /// For a quotient, a root or a product: a check that it would fail if it were
  /// not finite. It may then be checked itself, and be taken to be finite.
  const Part *LeadsToCheck = nullptr;
  /// For a product: beyond this magnitude it would fail that check for sure.
  double Ceiling = Infinity;
  /// For a sum in which one value occurs twice: the sum of Terms equals it, up
  /// to the roundings of the nodes in Through.
  std::vector<Term> Terms{};
  std::vector<Term> Through{};

  std::optional<TableStep> Step{};
  std::optional<Observed> Seen{};
  /// Whether there is a profile, and none of its runs got here.
  bool IsUnreached = false;
  /// Whether the program tests it for NaN or infinity.
  bool IsTested = false;

  /// Whether data flows between it and an annotated value.
  bool IsConnected = false;
  /// Whether it is where the cycles through it are cut.
  bool IsHead = false;
  /// In a cut graph: it has lost its inputs, and has its assumed range instead.
  bool IsCut = false;
  unsigned InComponent = 0;
  /// None for what is made between regions: by a call, or by a phi at an entry.
  RegionId InRegion = NoRegion;
  /// The loop around it, if that lies whole in its region.
  const llvm::Loop *InEnclosedLoop = nullptr;
};

/// Code with one entry that has no effect before one of its ends.
struct CodeRegion {
  struct End {
    /// The first instruction that is no longer repeated.
    llvm::Instruction *Before;
    /// The stores that can wait until then.
    llvm::SmallVector<llvm::StoreInst *, 2> Stores{};
    /// False if that instruction starts the next region.
    bool TakesOperands = true;
  };

  llvm::Instruction *First = nullptr;
  llvm::SmallVector<llvm::BasicBlock *, 0> LaterBlocks{};
  llvm::SmallVector<End, 1> Ends{};
};

/// Nodes that depend on each other.
struct Component {
  /// Each comes after its inputs, unless it is a head.
  llvm::SmallVector<NodeId, 1> Members;
  bool IsCycle = false;
};

/// What the analyses may rely on, given a guard.
struct Speculation {
  /// That a divisor is not zero, an argument is in its domain, or a guess
  /// holds.
  bool Guess = false;
  /// Whether the program goes on after a range has failed its check.
  bool Stray = false;
};

struct Graph {
  struct User {
    NodeId Of;
    unsigned Index;
  };

  const Node &operator[](NodeId Id) const { return Nodes[Id]; }
  NodeId size() const { return Nodes.size(); }
  /// The instruction that computes \p Id, or the entry of its function; null
  /// for a constant or a slot.
  llvm::Instruction *placeOf(NodeId Id) const;
  /// The value of \p Id if it is a constant, perhaps moved or cast.
  std::optional<double> constantOf(NodeId Id) const;
  bool closesCycle(NodeId Head, const Input &In) const {
    return Nodes[Head].IsHead &&
           Nodes[In.From].InComponent == Nodes[Head].InComponent;
  }

  std::vector<Node> Nodes;
  std::vector<llvm::SmallVector<User, 2>> Users;
  /// Each comes after those that it depends on.
  std::vector<Component> Components;
  /// In the order of the code, after an empty one for NoRegion.
  std::vector<CodeRegion> Regions;
  Speculation May;
  /// The node of each real value, and of each store of one.
  llvm::DenseMap<const llvm::Value *, NodeId> Numbers;
  /// The same nodes, with the cycles cut where a range is assumed; null if none
  /// is. There a sum inside a larger feedback is a cycle of its own, which has
  /// a far better bound.
  std::shared_ptr<const Graph> Cut;
};

/// What the graph is made from.
struct Subject {
  const Program &Whole;
  const Seeds &Annotations;
  const Cells &Memory;
  llvm::ArrayRef<PartList> SlotParts;
  IntegerRanges &Integers;
  /// With the annotations of integers, which Integers has only if a false one
  /// ends the program.
  IntegerRanges &Claimed;
  Speculation May;
};

Graph buildGraph(const Subject &From);

/// Whether \p Id is computed in one region, and used in another.
bool leavesRegion(const Graph &Flow, NodeId Id);

/// The rounding of a call such as lroundf.
std::optional<MathFunction> roundingToInteger(const llvm::CallBase &Site);

// The steps of buildGraph(), after its nodes and edges.
void addConditions(Graph &Flow, const Subject &From);
void addAssumptions(Graph &Flow, const Subject &From);
void addTerms(Graph &Flow);
void addTableSteps(Graph &Flow, const Subject &From);
void findUsers(Graph &Flow);
/// Returns whether there was a cycle to cut.
bool cutAtAssumptions(Graph &Flow);
void schedule(Graph &Flow, const Subject &From);
void countIterations(Graph &Flow, const Subject &From);
void findRegions(Graph &Flow, const Subject &From);

} // namespace taffo

#endif // TAFFO_GRAPH_GRAPH_H
