// The parts of a profile that programs write and the compiler reads: tallies,
// and the frame around a block. docs/profile-format.md defines them.

#ifndef TAFFO_PROFILE_TEXT_H
#define TAFFO_PROFILE_TEXT_H

#include <stddef.h>
#include <stdint.h>

namespace taffo::profile {

inline constexpr char Magic[] = "taffo-profile ";
inline constexpr char TallyTag[] = "tally";
inline constexpr char EndTag[] = "end";
inline constexpr unsigned Version = 1;
inline constexpr size_t MaxFileBytes = size_t{1} << 28;
/// The file that taffo-run offers a board, in place of an environment.
inline constexpr char BoardChannel[] = ":taffo-profile";
inline constexpr char DefaultPath[] = "taffo.profile";

inline uint64_t bitsOf(double X) { return __builtin_bit_cast(uint64_t, X); }
inline double numberOf(uint64_t X) { return __builtin_bit_cast(double, X); }

/// The values that one site has had. All-zero bytes are an empty tally.
struct Tally {
  enum Flag : uint8_t { SawZero = 1, SawNonFinite = 2 };

  /// The finite values other than zero, which the numbers below describe.
  uint64_t Count;
  double Lo, Hi;
  double LeastMagnitude, SumOfMagnitudes;
  int64_t SumOfExponents;
  uint64_t SumOfSquaredExponents;
  uint32_t Flags;
  /// Held while a running program updates the rest.
  uint32_t Lock;

  bool isEmpty() const { return Count == 0 && Flags == 0; }

  bool isPossible() const {
    return Count == 0 ||
           (__builtin_isfinite(Lo) && __builtin_isfinite(Hi) && Lo <= Hi &&
            LeastMagnitude > 0 && SumOfMagnitudes >= LeastMagnitude);
  }

  void add(const Tally &Other) {
    Flags |= Other.Flags;
    if (Other.Count == 0)
      return;
    if (Count == 0 || rankOf(Other.Lo) < rankOf(Lo))
      Lo = Other.Lo;
    if (Count == 0 || rankOf(Other.Hi) > rankOf(Hi))
      Hi = Other.Hi;
    if (Count == 0 || rankOf(Other.LeastMagnitude) < rankOf(LeastMagnitude))
      LeastMagnitude = Other.LeastMagnitude;
    Count += Other.Count;
    SumOfMagnitudes += Other.SumOfMagnitudes;
    SumOfSquaredExponents += Other.SumOfSquaredExponents;
    SumOfExponents =
        static_cast<int64_t>(static_cast<uint64_t>(SumOfExponents) +
                             static_cast<uint64_t>(Other.SumOfExponents));
  }

private:
  /// Orders numbers without a call of the soft-float library.
  static int64_t rankOf(double X) {
    auto Bits = static_cast<int64_t>(bitsOf(X));
    return Bits < 0 ? Bits ^ INT64_MAX : Bits;
  }
};

inline constexpr unsigned WordDigits = 16;
inline constexpr unsigned TallyWords = 9;
/// A tag's terminator stands for the line's newline.
inline constexpr size_t TallyLineBytes =
    sizeof TallyTag + TallyWords * (WordDigits + 1);
inline constexpr size_t EndLineBytes = sizeof EndTag + WordDigits + 1;

/// Writes a line of a tag and some words in hexadecimal.
template <size_t TagBytes, size_t Count>
void writeLine(char *To, const char (&Tag)[TagBytes],
               const uint64_t (&Words)[Count]) {
  for (size_t Index = 0; Index + 1 < TagBytes; ++Index)
    *To++ = Tag[Index];
  for (uint64_t Word : Words) {
    *To++ = ' ';
    for (unsigned Digit = 0; Digit < WordDigits; ++Digit, Word <<= 4)
      *To++ = "0123456789abcdef"[Word >> 60];
  }
  *To = '\n';
}

/// Whether the text from \p From to \p End starts with such a line.
template <size_t TagBytes, size_t Count>
bool readLine(const char *From, const char *End, const char (&Tag)[TagBytes],
              uint64_t (&Words)[Count]) {
  if (static_cast<size_t>(End - From) < TagBytes + Count * (WordDigits + 1))
    return false;
  for (size_t Index = 0; Index + 1 < TagBytes; ++Index)
    if (*From++ != Tag[Index])
      return false;
  for (uint64_t &Word : Words) {
    if (*From++ != ' ')
      return false;
    Word = 0;
    for (unsigned Digit = 0; Digit < WordDigits; ++Digit, ++From) {
      bool IsLetter = *From >= 'a' && *From <= 'f';
      if (!IsLetter && (*From < '0' || *From > '9'))
        return false;
      Word = Word << 4 | (IsLetter ? *From - 'a' + 10 : *From - '0');
    }
  }
  return *From == '\n';
}

inline void writeTally(char *To, uint64_t Site, const Tally &Of) {
  writeLine(To, TallyTag,
            {Site, uint64_t{Of.Flags}, Of.Count, bitsOf(Of.Lo), bitsOf(Of.Hi),
             bitsOf(Of.LeastMagnitude), bitsOf(Of.SumOfMagnitudes),
             static_cast<uint64_t>(Of.SumOfExponents),
             Of.SumOfSquaredExponents});
}

inline bool readTally(const char *From, const char *End, uint64_t &Site,
                      Tally &Of) {
  uint64_t Words[TallyWords];
  if (!readLine(From, End, TallyTag, Words))
    return false;
  Site = Words[0];
  Of = {Words[2],
        numberOf(Words[3]),
        numberOf(Words[4]),
        numberOf(Words[5]),
        numberOf(Words[6]),
        static_cast<int64_t>(Words[7]),
        Words[8],
        static_cast<uint32_t>(Words[1]),
        0};
  return true;
}

/// 64-bit FNV-1a.
class Checksum {
public:
  Checksum &add(const char *Text, size_t Bytes) {
    for (size_t Index = 0; Index < Bytes; ++Index)
      State = (State ^ static_cast<unsigned char>(Text[Index])) * 0x100000001b3;
    return *this;
  }
  uint64_t value() const { return State; }

private:
  uint64_t State = 0xcbf29ce484222325;
};

/// Undoes what editors and version control do to text: byte-order marks, blank
/// lines and other line ends. \p Text has room for one more byte. Returns the
/// new end.
inline char *tidy(char *Text, const char *End) {
  char *To = Text;
  auto EndLine = [&] {
    while (To != Text && (To[-1] == ' ' || To[-1] == '\t'))
      --To;
    if (To != Text && To[-1] != '\n')
      *To++ = '\n';
  };
  for (const char *From = Text; From != End; ++From)
    if (End - From >= 3 && From[0] == '\xef' && From[1] == '\xbb' &&
        From[2] == '\xbf')
      From += 2;
    else if (*From == '\n' || *From == '\r')
      EndLine();
    else
      *To++ = *From;
  EndLine();
  return To;
}

/// What one build of a program has recorded, as four places in its text.
struct Block {
  const char *Start, *Tallies, *EndLine, *End;
};

/// Finds the block that starts at \p From. False if it is cut short or changed.
inline bool findBlock(const char *From, const char *End, Block &Found) {
  for (size_t Index = 0; Index + 1 < sizeof Magic; ++Index)
    if (From + Index == End || From[Index] != Magic[Index])
      return false;
  Found = {From, nullptr, nullptr, nullptr};
  for (const char *Line = From; Line != End;) {
    uint64_t Sum[1], Words[TallyWords];
    if (readLine(Line, End, EndTag, Sum)) {
      Found = {From, Found.Tallies ? Found.Tallies : Line, Line,
               Line + EndLineBytes};
      return Checksum().add(From, Line - From).value() == Sum[0];
    }
    if (readLine(Line, End, TallyTag, Words))
      Found.Tallies = Found.Tallies ? Found.Tallies : Line;
    else if (Found.Tallies)
      return false;
    while (Line != End)
      if (*Line++ == '\n')
        break;
  }
  return false;
}

/// Merges one block into the file that TAFFO_PROFILE names, or says on the
/// standard error why it can't. Needs an operating system.
void addToFile(const char *Text, size_t Bytes);

/// What the compiler adds to an instrumented program.
struct Table {
  /// The block's lines before its tallies.
  const char *Description;
  Tally *Tallies;
  /// Null without an accelerator. Brings its tallies to the host's.
  void (*Fetch)();
  Table *Next;
  uint32_t DescriptionBytes, Sites;
};

} // namespace taffo::profile

#endif // TAFFO_PROFILE_TEXT_H
