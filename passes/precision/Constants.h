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
/// Like steps round alike, so over this many the errors add up as a bias would.
inline constexpr double LongState = 4096;
inline constexpr int BitsForLongState = 3;

/// Shorter arrays often hold unlike quantities, and are no signal.
inline constexpr unsigned LeastSignalLength = 16;
/// In a constant table, one of this many entries may be short of bits.
inline constexpr unsigned SamplesPerSmallOne = 8;

/// Formats aim at guards that hold for data this many bits below its typical
/// size.
inline constexpr int WindowBits = 6;
/// State that is fed back more often is rounded to nearest, for a wider window.
inline constexpr double FewRepeats = 8;
/// Where nothing is guarded, they aim at this many bits more than a result has.
inline constexpr int UnguardedSpareBits = 2;
/// By the share of its runs in which a guard would fail, the sums before it get
/// a second word, all before it gets what it aims at, or it all stays float. A
/// value that escapes into memory also slows down all that loads it.
inline constexpr double ShareToWiden = 1.0 / 64, ShareToInsist = 1.0 / 6,
                        HopelessShare = 0.6, HopelessShareInMemory = 0.3;
/// Below this share a guard fails too seldom to be worth another.
inline constexpr double NegligibleShare = 0x1p-11;
/// An error is multiplied by the largest value of the other factor, unless that
/// is more than this many times its typical one.
inline constexpr double LoosestFactor = 8;

/// A guessed range, in typical sizes. Quotients have long tails.
inline constexpr double GuessedSpan = 24, GuessedQuotientSpan = 128;
/// A proven range of more typical sizes than this is worth a guess.
inline constexpr double WidestUnguessed = 256;

} // namespace taffo

#endif // TAFFO_PRECISION_CONSTANTS_H
