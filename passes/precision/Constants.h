// The numbers behind the precision of tuned code. The first group keeps the
// promises. The second only says where formats aim, and so costs only time.

#ifndef TAFFO_PRECISION_CONSTANTS_H
#define TAFFO_PRECISION_CONSTANTS_H

namespace taffo {

/// The promised bits of a result.
inline constexpr int FloatResultBits = 16, DoubleResultBits = 40;
inline constexpr int FloatBits = 24, DoubleBits = 53;
/// An error may be 16 times the source's own.
inline constexpr int BitsBelowSource = 4;
/// Several factors share the error of one result.
inline constexpr int BitsForFactors = 2;
/// Beyond this many repeats a value is state: it keeps a bit more, and is
/// rounded without a bias.
inline constexpr double MostBiasedRepeats = 64;
inline constexpr int BitsForState = 1;

/// Shorter arrays often hold unlike quantities, and are no signal.
inline constexpr unsigned LeastSignalLength = 16;
/// In a constant table, one of this many entries may be short of bits.
inline constexpr unsigned SamplesPerSmallOne = 8;

/// Formats aim at guards that hold for data this many bits below its typical
/// size: where each value is judged alone, and where its neighbours or its terms
/// may vouch for it.
inline constexpr int WindowBits = 6, VouchedWindowBits = 3;
/// Where nothing is guarded, they aim at this many bits more than a result has.
inline constexpr int UnguardedSpareBits = 2;
/// Where a guard would fail in more than this share of its runs, float is quicker.
/// A value that escapes into memory also slows down all that loads it.
inline constexpr double HopelessShare = 0.4, HopelessShareInMemory = 1.0 / 16;
/// Below this share a guard fails so seldom that nothing need vouch for it.
inline constexpr double NegligibleShare = 0x1p-11;
/// An error is multiplied by the largest value of the other factor, unless that is
/// more than this many times its typical one.
inline constexpr double LoosestFactor = 8;

/// A guessed range, in typical sizes. Quotients have long tails.
inline constexpr double GuessedSpan = 24, GuessedQuotientSpan = 128;
/// A proven range of more typical sizes than this is worth a guess.
inline constexpr double WidestUnguessed = 512;

} // namespace taffo

#endif // TAFFO_PRECISION_CONSTANTS_H
