// A recipe is an integer program, without loops, for one operation on real
// numbers. Each algorithm is written once, as a recipe: estimate/ counts its
// cycles and convert/ turns it into IR, so the two cannot disagree.
//
// Every step knows the range of its result, and a step that its operands'
// ranges decide is never added. That is how a general algorithm shrinks to fit
// an argument whose sign or size is known. Steps that no result uses cost
// nothing, so alternatives can be built side by side and compared.

#ifndef TAFFO_RECIPES_RECIPE_H
#define TAFFO_RECIPES_RECIPE_H

#include "board/Board.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/ConstantRange.h"

#include <deque>
#include <vector>

namespace taffo::recipes {

/// Arithmetic wraps. No step has undefined behaviour, whatever its operands.
enum class Op : uint8_t {
  /// The input numbered by the immediate.
  Input,
  Constant,
  /// Its operand, with a narrower expected range.
  Assume,
  Add,
  Sub,
  Mul,
  And,
  Or,
  Xor,
  /// A shift by the width or more gives an arbitrary value.
  Shl,
  LShr,
  AShr,
  SMin,
  SMax,
  UMin,
  Abs,
  /// The complement of a negative operand, and any other as it is.
  Fold,
  LeadingZeros,
  SExt,
  ZExt,
  Trunc,
  Equal,
  Less,
  /// Unsigned less.
  Below,
  Select,
  /// The 64-bit product of two 32-bit words, and its high word. Bits 0 and 1 of
  /// the immediate say which operands are signed.
  MulWide,
  MulHigh,
  /// From the column numbered by the immediate, at the row in the operand.
  Load,
};

/// How often the test of a branch holds.
enum class Odds : uint8_t { Even, Seldom, Rare };

struct Step {
  Op Does;
  unsigned Width;
  llvm::SmallVector<unsigned, 3> Operands;
  int64_t Immediate;
  /// Its values when the inputs are in their ranges and the step matters.
  llvm::ConstantRange Expected;
  /// Its values for any input bits.
  llvm::ConstantRange Possible;
  /// For a selection in a branch: the step at which the branch starts. The
  /// immediate is then its odds.
  std::optional<unsigned> Branch = std::nullopt;
};

/// Constant data, stored row by row.
struct Table {
  struct Column {
    /// 8, 16 or 32. Bytes are unsigned, the others signed.
    unsigned Bits;
    std::vector<int32_t> Values;
  };
  std::string Function;
  double Error = 0;
  std::vector<Column> Columns;

  size_t rows() const { return Columns.front().Values.size(); }
};

/// From this many steps on, a recipe is worth a function of its own.
inline constexpr size_t LongRecipe = 24;
/// The most columns in a table.
inline constexpr unsigned MaxColumns = 16;

class Recipe;

/// The result of a step: an integer of 1, 32 or 64 bits.
class Word {
public:
  Word() = default;
  Word(Recipe &Owner, unsigned Index) : Owner(&Owner), Index(Index) {}

  explicit operator bool() const { return Owner != nullptr; }
  bool isSameAs(Word Other) const { return Index == Other.Index; }
  Recipe &recipe() const { return *Owner; }
  unsigned index() const { return Index; }
  const Step &step() const;
  unsigned width() const { return step().Width; }

  /// The ends of the expected range, read as signed and as unsigned.
  int64_t lo() const { return step().Expected.getSignedMin().getSExtValue(); }
  int64_t hi() const { return step().Expected.getSignedMax().getSExtValue(); }
  uint64_t unsignedLo() const;
  uint64_t unsignedHi() const;
  /// The largest absolute value.
  double magnitude() const;
  /// The fewest bits that hold it with its sign.
  unsigned signedBits() const { return step().Expected.getMinSignedBits(); }
  bool isConstant() const { return step().Does == Op::Constant; }
  bool is(int64_t Value) const { return isConstant() && lo() == Value; }
  /// A constant of the same width.
  Word like(int64_t Value) const;

private:
  Recipe *Owner = nullptr;
  unsigned Index = 0;
};

class Recipe {
public:
  /// \p TableRows is the profile's limit on each table.
  explicit Recipe(const Core &Processor,
                  std::optional<unsigned> TableRows = std::nullopt)
      : Processor(Processor), TableRows(TableRows) {}
  Recipe(const Recipe &) = delete;
  Recipe &operator=(const Recipe &) = delete;

  Word input(unsigned Width);
  Word constant(unsigned Width, int64_t Value);
  /// \p X, known to lie in \p Range wherever the result matters.
  Word assume(Word X, const llvm::ConstantRange &Range);
  Word add(Op Does, unsigned Width, llvm::ArrayRef<Word> Operands,
           int64_t Immediate = 0,
           std::optional<unsigned> Branch = std::nullopt);
  /// Selects between two lists of words, and skips the steps that only the
  /// other
  /// list needs.
  llvm::SmallVector<Word, 2> branch(Word Test, Odds Holds,
                                    llvm::ArrayRef<Word> Then,
                                    llvm::ArrayRef<Word> Else);
  /// Each column of one row. The row is kept in bounds for any input bits.
  llvm::SmallVector<Word> load(Table Data, Word Row);

  /// Ends a part that is worth sharing by itself, such as a reciprocal.
  void endStage() { StageEnds.push_back(Steps.size()); }

  /// Which steps \p Results depend on.
  std::vector<bool> stepsFor(llvm::ArrayRef<Word> Results) const;
  double cyclesFor(llvm::ArrayRef<Word> Results) const;
  /// Cycles, plus a charge for the memory that tables take.
  double costOf(llvm::ArrayRef<Word> Results) const;
  /// The cycles that a byte of tables is worth.
  double cyclesPerByte() const;

  const Core &core() const { return Processor; }
  bool hasWideRegisters() const { return Processor.RegisterBits >= 64; }
  bool hasWideMultiply() const;
  unsigned maxTableRows() const;
  double tableLoadCycles() const {
    return std::max(Processor.Cycles.Load, Processor.Cycles.TableLoad);
  }
  const std::deque<Step> &steps() const { return Steps; }
  const Table &tableOf(const Step &Load) const {
    return Tables[Load.Immediate / MaxColumns];
  }
  llvm::ArrayRef<size_t> stageEnds() const { return StageEnds; }

private:
  Word append(Step New);

  const Core &Processor;
  std::optional<unsigned> TableRows;
  std::deque<Step> Steps;
  std::vector<Table> Tables;
  std::vector<size_t> StageEnds;
  unsigned Inputs = 0;
};

inline const Step &Word::step() const { return Owner->steps()[Index]; }

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_RECIPE_H
