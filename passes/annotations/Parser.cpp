// A recursive-descent parser. The first error stops it: from then on every
// step sees the end of the text.

#include "annotations/Annotation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <cmath>
#include <cstdlib>

using namespace llvm;

namespace taffo {
namespace {

constexpr StringLiteral TopLevelWords[] = {
    "scalar", "struct", "target", "errtarget", "backtracking", "bufferid"};
constexpr StringLiteral DataWords[] = {"range", "final",    "error",
                                       "type",  "disabled", "bufferid"};
/// Keeps 2^fraction well inside a double.
constexpr int MaxFraction = 256;

bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

/// The word of the language that \p Word may be a slip for.
std::optional<StringRef> nearestWord(StringRef Word,
                                     ArrayRef<StringLiteral> Words) {
  for (unsigned Slips = 0; Slips <= (Word.size() < 5 ? 1U : 2U); ++Slips)
    for (StringRef Known : Words)
      if (Word.edit_distance_insensitive(Known, true, 3) <= Slips)
        return Known;
  return std::nullopt;
}

bool isOldForm(StringRef Word) {
  auto DigitAfter = [&](StringRef Prefix) {
    return Word.starts_with(Prefix) && Word.size() > Prefix.size() &&
           isDigit(Word[Prefix.size()]);
  };
  return Word == "taffo" || Word == "range_" || Word.ends_with("no_float") ||
         Word.starts_with("force_taffo") || DigitAfter("taffo_") ||
         DigitAfter("range_");
}

/// Whether \p Text is meant for us, even if it is misspelt.
bool isOurs(StringRef Text) {
  Text = Text.ltrim();
  StringRef Word = Text.take_while(isWordCharacter);
  StringRef After = Text.drop_front(Word.size()).ltrim();
  if (isOldForm(Word) || Text.contains("scalar(") || Text.contains("struct["))
    return true;
  if (After.starts_with("(") || After.starts_with("["))
    return nearestWord(Word, TopLevelWords) || Word == "range" ||
           Word == "type";
  return Word.equals_insensitive("scalar") || Word == "backtracking" ||
         (Word == "range" && !After.empty() &&
          (isDigit(After.front()) || After.front() == '-'));
}

class Parser {
public:
  explicit Parser(StringRef Text) : Text(Text), Rest(Text) {}
  Expected<std::optional<Annotation>> parse();

private:
  void fail(const Twine &Message);
  void failExpecting(const Twine &Wanted, ArrayRef<StringLiteral> Words = {});
  StringRef peekWord();
  bool acceptWord(StringRef Word);
  bool accept(StringRef Sign);
  void expect(StringRef Sign);

  double parseFactor(unsigned Depth);
  double parseReal(unsigned Depth = 0);
  long long parseInteger();
  std::string parseName();
  void parseBacktracking();
  Interval parseRange();
  Format parseType();
  Facts parseFacts();
  Pattern parsePattern(unsigned Depth);

  StringRef Text;
  StringRef Rest;
  std::string Failure;
};

void Parser::fail(const Twine &Message) {
  if (Failure.empty())
    Failure =
        ("column " + Twine(Text.size() - Rest.size() + 1) + ": " + Message)
            .str();
  Rest = {};
}

void Parser::failExpecting(const Twine &Wanted, ArrayRef<StringLiteral> Words) {
  StringRef Word = peekWord();
  std::string Found =
      Rest.empty()
          ? "the end"
          : "'" + (Word.empty() ? Rest.take_front() : Word).str() + "'";
  if (std::optional<StringRef> Near = nearestWord(Word, Words))
    Found += "; write '" + Near->str() + "'";
  fail("expected " + Wanted + ", found " + Found);
}

StringRef Parser::peekWord() {
  Rest = Rest.ltrim();
  return Rest.take_while(isWordCharacter);
}

bool Parser::acceptWord(StringRef Word) {
  return peekWord() == Word && Rest.consume_front(Word);
}

bool Parser::accept(StringRef Sign) {
  Rest = Rest.ltrim();
  return Rest.consume_front(Sign);
}

void Parser::expect(StringRef Sign) {
  if (!accept(Sign))
    failExpecting("'" + Sign + "'");
}

/// Macros that are pasted in leave brackets, suffixes and arithmetic.
double Parser::parseFactor(unsigned Depth) {
  double Sign = 1;
  while (accept("-"))
    Sign = -Sign;
  if (Depth > MaxPatternDepth)
    fail("brackets nest more than " + Twine(MaxPatternDepth) + " deep");
  if (accept("(")) {
    double Inner = parseReal(Depth + 1);
    expect(")");
    return Sign * Inner;
  }
  std::string Digits = Rest.take_front(128).str();
  char *End = nullptr;
  double Number = std::strtod(Digits.c_str(), &End);
  if (End == Digits.c_str() || !std::isfinite(Number)) {
    failExpecting("a finite number");
    return 0;
  }
  Rest = Rest.drop_front(End - Digits.c_str()).ltrim("fFlLuU");
  return Sign * Number;
}

double Parser::parseReal(unsigned Depth) {
  double Sum = 0, Term = parseFactor(Depth);
  for (;;) {
    if (accept("*"))
      Term *= parseFactor(Depth);
    else if (accept("/"))
      Term /= parseFactor(Depth);
    else if (accept("+") || Rest.starts_with("-"))
      Sum += std::exchange(Term, parseFactor(Depth));
    else
      break;
  }
  if (std::isfinite(Sum + Term))
    return Sum + Term;
  fail("expected a finite number, found arithmetic that gives none");
  return 0;
}

long long Parser::parseInteger() {
  long long Number = 0;
  Rest = Rest.ltrim();
  if (Rest.consumeInteger(0, Number))
    failExpecting("an integer");
  return Number;
}

std::string Parser::parseName() {
  expect("(");
  if (!accept("'"))
    failExpecting("a name in single quotes");
  std::string Name;
  while (!Rest.empty() && Rest.front() != '\'') {
    if (Rest.starts_with("@@") || Rest.starts_with("@'"))
      Rest = Rest.drop_front();
    Name += Rest.front();
    Rest = Rest.drop_front();
  }
  if (!accept("'"))
    failExpecting("the name's closing quote");
  expect(")");
  return Name;
}

void Parser::parseBacktracking() {
  if (!accept("("))
    return;
  if (!acceptWord("true") && !acceptWord("false") && !acceptWord("yes") &&
      !acceptWord("no"))
    parseInteger();
  expect(")");
}

Interval Parser::parseRange() {
  expect("(");
  double Lo = parseReal();
  expect(",");
  double Hi = parseReal();
  if (Lo > Hi)
    fail("the range's lower end is above its upper end; swap them");
  expect(")");
  return Interval::between(Lo, Hi);
}

Format Parser::parseType() {
  expect("(");
  bool Signed = acceptWord("signed") || !acceptWord("unsigned");
  long long Bits = parseInteger();
  long long MostBits = Signed ? 64 : 63;
  if (Bits < 2 || Bits > MostBits)
    fail("expected a width from 2 to " + Twine(MostBits) + " bits");
  long long Fraction = parseInteger();
  if (Fraction < -MaxFraction || Fraction > MaxFraction)
    fail("expected at most " + Twine(MaxFraction) + " fraction bits");
  expect(")");
  return Failure.empty()
             ? Format::fixed(Bits, static_cast<int>(Fraction), Signed)
             : Format::fixed(32, 0);
}

Facts Parser::parseFacts() {
  Facts Says;
  expect("(");
  while (Failure.empty() && !accept(")")) {
    if (acceptWord("range")) {
      Says.Range = parseRange();
    } else if (acceptWord("type")) {
      Says.Type = parseType();
    } else if (acceptWord("error")) {
      expect("(");
      Says.Error = parseReal();
      if (Says.Error < 0)
        fail("expected an error that is not negative");
      expect(")");
    } else if (acceptWord("bufferid")) {
      Says.Buffer = parseName();
    } else if (acceptWord("final")) {
      Says.Final = true;
    } else if (acceptWord("disabled")) {
      Says.Disabled = true;
    } else {
      failExpecting("range, final, error, type, disabled, bufferid or ')'",
                    DataWords);
    }
  }
  if (Says.Type && Says.Range && !Says.Type->span().contains(*Says.Range))
    fail("the type holds only " + Says.Type->span().str() + ", not the range " +
         Says.Range->str() + "; give it fewer fraction bits");
  return Says;
}

Pattern Parser::parsePattern(unsigned Depth) {
  Pattern Result;
  if (Depth > MaxPatternDepth) {
    fail("patterns nest more than " + Twine(MaxPatternDepth) + " deep");
  } else if (acceptWord("scalar")) {
    Result.Is = Pattern::Scalar;
    Result.Says = parseFacts();
  } else if (acceptWord("struct")) {
    Result.Is = Pattern::Struct;
    expect("[");
    if (accept("]"))
      return Result;
    do
      Result.Members.push_back(parsePattern(Depth + 1));
    while (accept(","));
    if (!accept("]"))
      failExpecting("',' or ']'");
  } else if (!acceptWord("void")) {
    failExpecting("scalar(...), struct[...] or void", TopLevelWords);
  }
  return Result;
}

/// Each member of a struct has a buffer of its own.
void nameBuffers(Pattern &Data, const std::string &Name) {
  if (!Data.Says.Buffer)
    Data.Says.Buffer = Name;
  for (auto [Index, Member] : enumerate(Data.Members))
    nameBuffers(Member, Name + "." + std::to_string(Index));
}

Expected<std::optional<Annotation>> Parser::parse() {
  Annotation Result;
  std::optional<std::string> Buffer;
  while (peekWord(), !Rest.empty()) {
    StringRef Word = peekWord();
    if (acceptWord("target") || acceptWord("errtarget"))
      Result.Target = parseName();
    else if (acceptWord("bufferid"))
      Buffer = parseName();
    else if (acceptWord("backtracking"))
      parseBacktracking();
    else if ((Word == "scalar" || Word == "struct") &&
             Result.Data.Is != Pattern::Void)
      fail("expected only one scalar(...) or struct[...]");
    else if (Word == "scalar" || Word == "struct")
      Result.Data = parsePattern(0);
    else if (isOldForm(Word))
      fail("'" + Word +
           "' is an old form; write scalar(range(lo, hi)), with "
           "type(bits fraction) inside it to force a format");
    else if (is_contained(DataWords, Word))
      fail("expected '" + Word + "' inside scalar(...)");
    else
      failExpecting("scalar(...), struct[...], target, errtarget, bufferid or "
                    "backtracking",
                    TopLevelWords);
  }
  if (Result.Data.Is == Pattern::Void)
    failExpecting("scalar(...) or struct[...]");
  if (!Failure.empty())
    return createStringError(Failure);
  if (Buffer)
    nameBuffers(Result.Data, *Buffer);
  return Result;
}

} // namespace

Expected<std::optional<Annotation>> parseAnnotation(StringRef Text) {
  if (!isOurs(Text))
    return std::nullopt;
  if (Text.size() > MaxAnnotationBytes)
    return createStringError("longer than " + Twine(MaxAnnotationBytes) +
                             " bytes; annotate the struct's fields instead");
  return Parser(Text).parse();
}

} // namespace taffo
