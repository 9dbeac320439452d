// Memory as the tuner sees it.
//
// A slot is the places in one object that hold one kind of number: a variable,
// an array's elements, or one field in each struct of an array. It has a range.
// A cell is the slots that must share a format, because one instruction may
// access any of them or bytes are copied between them. A converted number takes
// the bytes of the float that it replaces; only convert/Narrow.h changes sizes.

#ifndef TAFFO_MEMORY_CELLS_H
#define TAFFO_MEMORY_CELLS_H

#include "memory/PointsTo.h"

#include <map>

namespace taffo {

using SlotId = unsigned;

/// Why some memory must keep IEEE's format.
struct Exposure {
  enum Kind : uint8_t { None, Escapes, Volatile, Bits };

  Kind Why = None;
  llvm::Value *At = nullptr;

  explicit operator bool() const { return Why != None; }
};

struct Slot {
  ObjectId Owner;
  /// The type of its first access.
  llvm::Type *Ty;
  int64_t Offset;
  /// Slots with equal numbers form a cell.
  unsigned Cell = 0;
  /// Set on all the slots of a cell alike.
  Exposure Exposed{};
  /// Whether it may be written in ways that are not listed here.
  bool HasUnknownWriter = false;
  /// Whether it may hold zero bytes from an initialiser or a fill.
  bool StartsAtZero = false;
  /// The calls that fill it with zeros.
  llvm::SmallVector<llvm::Instruction *, 0> Fills{};
  /// Its other initial values, by their offset in the object.
  std::vector<std::pair<int64_t, llvm::Constant *>> Initial{};
  llvm::SmallVector<llvm::Instruction *, 2> Loads{};
  llvm::SmallVector<llvm::Instruction *, 2> Stores{};
  /// The slots that are copied to it, and the calls that do so.
  llvm::SmallVector<std::pair<SlotId, llvm::Instruction *>, 0> CopiedFrom{};
};

class Cells {
public:
  Cells(const Program &Whole, const PointsTo &Pointers);

  const PointsTo &pointers() const { return Pointers; }
  llvm::ArrayRef<Slot> slots() const { return Slots; }
  const Slot &slot(SlotId Id) const { return Slots[Id]; }
  /// The slots that a load, a store or an atomic update may touch.
  llvm::ArrayRef<SlotId> slotsOf(const llvm::Instruction &Access) const;
  llvm::SmallVector<SlotId> slotsIn(ObjectId Owner, const Region &Where) const;
  /// Whether some access reads or writes exactly \p Where as \p Ty.
  bool isAccessedAs(ObjectId Owner, const Region &Where, llvm::Type *Ty) const;

private:
  friend class CellBuilder;

  /// One way in which an object is accessed.
  struct Shape {
    ObjectId Owner;
    Region Where;
    llvm::Type *Ty;
    SlotId InSlot = 0;
  };
  /// An object's shapes, with those at one offset apart for a quick search.
  struct ShapeIndex {
    std::multimap<int64_t, unsigned> Single;
    llvm::SmallVector<unsigned, 1> Repeating;
    int64_t Widest = 0;
  };
  llvm::SmallVector<unsigned> shapesIn(ObjectId Owner,
                                       const Region &Where) const;

  const PointsTo &Pointers;
  std::vector<Shape> Shapes;
  std::vector<ShapeIndex> ShapesOf;
  std::vector<Slot> Slots;
  llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<SlotId, 1>>
      Accessed;
};

/// The address and the type of a load, a store or an atomic update; otherwise
/// nulls.
std::pair<llvm::Value *, llvm::Type *> accessOf(const llvm::Instruction &I);

/// Calls \p Visit with the offset of each number in \p Initial, and of each run
/// of zeros as a whole.
void forEachLeaf(llvm::Constant &Initial, const llvm::DataLayout &Layout,
                 llvm::function_ref<void(int64_t, llvm::Constant &)> Visit,
                 int64_t Offset = 0);

/// The offset of element \p Index of a struct, an array or a vector.
int64_t elementOffset(llvm::Type *Ty, unsigned Index,
                      const llvm::DataLayout &Layout);

} // namespace taffo

#endif // TAFFO_MEMORY_CELLS_H
