// Integer idioms, each built from what the core does without a library call.

#ifndef TAFFO_RECIPES_WORDS_H
#define TAFFO_RECIPES_WORDS_H

#include "numeric/Format.h"
#include "recipes/Recipe.h"

namespace taffo::recipes {

inline Word binary(Op Does, Word A, Word B) {
  return A.recipe().add(Does, A.width(), {A, B});
}
inline Word operator+(Word A, Word B) { return binary(Op::Add, A, B); }
inline Word operator-(Word A, Word B) { return binary(Op::Sub, A, B); }
inline Word operator&(Word A, Word B) { return binary(Op::And, A, B); }
inline Word operator|(Word A, Word B) { return binary(Op::Or, A, B); }
inline Word operator^(Word A, Word B) { return binary(Op::Xor, A, B); }
inline Word operator+(Word A, int64_t B) { return A + A.like(B); }
inline Word operator-(Word A, int64_t B) { return A - A.like(B); }
inline Word operator-(int64_t A, Word B) { return B.like(A) - B; }
inline Word operator&(Word A, int64_t B) { return A & A.like(B); }
inline Word operator|(Word A, int64_t B) { return A | A.like(B); }
inline Word operator-(Word A) { return 0 - A; }
inline Word operator~(Word A) { return A ^ A.like(-1); }
/// The low word of the product.
Word operator*(Word A, Word B);

inline Word equal(Word A, Word B) {
  return A.recipe().add(Op::Equal, 1, {A, B});
}
inline Word less(Word A, Word B) { return A.recipe().add(Op::Less, 1, {A, B}); }
/// Unsigned less.
inline Word below(Word A, Word B) {
  return A.recipe().add(Op::Below, 1, {A, B});
}
inline Word isZero(Word X) { return equal(X, X.like(0)); }
inline Word isNegative(Word X) { return less(X, X.like(0)); }
inline Word select(Word Test, Word Then, Word Else) {
  return Test.recipe().add(Op::Select, Then.width(), {Test, Then, Else});
}
inline Word atMost(Word X, int64_t Hi) {
  return binary(Op::SMin, X, X.like(Hi));
}
inline Word atLeast(Word X, int64_t Lo) {
  return binary(Op::SMax, X, X.like(Lo));
}

/// \p X, known to lie from \p Lo up to \p Hi wherever the result matters. The
/// ends may be signed or unsigned.
Word assume(Word X, int64_t Lo, int64_t Hi);
/// Extends with the sign, or truncates.
Word resize(Word X, unsigned Width);
Word resizeUnsigned(Word X, unsigned Width);
/// The upper half of a 64-bit word, and a 64-bit word from its halves.
Word highHalf(Word X);
Word joinHalves(Word High, Word Low);

/// Shifts by any amount that is not negative.
Word shl(Word X, int By);
Word lshr(Word X, int By);
Word ashr(Word X, int By);
/// Shifts by a 32-bit amount, which must be less than the width.
Word shl(Word X, Word By);
Word lshr(Word X, Word By);
Word ashr(Word X, Word By);
/// \p X times 2^Left, in \p Width bits. A half is rounded up.
Word rescale(Word X, int Left, unsigned Width, Rounding Mode = Rounding::Down);

/// The absolute value, to be read as unsigned.
Word magnitudeOf(Word X);
/// 32 ones for a negative number, and otherwise zeros.
Word signOf(Word X);
/// \p X, negated where \p Sign is all ones.
Word withSign(Word X, Word Sign);

/// A 32-bit factor of a wide product.
struct Factor {
  Word Bits;
  bool Signed = true;
};
/// The exact 64-bit product, and its high word.
Word wideProduct(Factor A, Factor B);
Word highProduct(Factor A, Factor B);
/// The high word, less by under roughProductError where that is cheaper.
Word roughHighProduct(Factor A, Factor B);
double roughProductError(const Recipe &Code);

struct Normalized {
  /// Has its top bit set.
  Word Bits;
  /// The number of places it was shifted left, in 32 bits.
  Word Shift;
};
/// Meaningless for zero.
Normalized normalize(Word X);

} // namespace taffo::recipes

#endif // TAFFO_RECIPES_WORDS_H
