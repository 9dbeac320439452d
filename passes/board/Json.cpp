#include "board/Json.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Regex.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace taffo {
namespace {

constexpr int MaxNesting = 16;
constexpr size_t MaxQuotedChars = 40;

std::string joinKey(const std::string &Path, const std::string &Key) {
  return Path.empty() ? Key : Path + "." + Key;
}

/// Watches the parser for what JSON allows and a profile doesn't.
class StructureCheck {
public:
  void operator()(int Depth, Json::parse_event_t Event, const Json &Parsed) {
    if (Depth > MaxNesting)
      throw std::runtime_error("nested more than " + itostr(MaxNesting) +
                               " levels deep");
    if (Event == Json::parse_event_t::object_start)
      Open.push_back({Open.empty() ? "" : Open.back().Member, "", {}});
    else if (Event == Json::parse_event_t::object_end)
      Open.pop_back();
    else if (Event == Json::parse_event_t::key)
      addKey(Parsed.get<std::string>());
  }

private:
  void addKey(const std::string &Key) {
    Object &Current = Open.back();
    Current.Member = joinKey(Current.Path, Key);
    if (!Current.Keys.insert(Key).second)
      throw std::runtime_error(Current.Member + ": duplicate key; keep one");
  }

  struct Object {
    std::string Path;
    std::string Member;
    std::set<std::string> Keys;
  };
  std::vector<Object> Open;
};

/// Reads 0x2000, 4096, 20K or "1 MiB".
std::optional<uint64_t> parseBytes(StringRef Text) {
  uint64_t Number = 0;
  unsigned Radix = Text.consume_front_insensitive("0x") ? 16 : 10;
  if (Text.consumeInteger(Radix, Number))
    return std::nullopt;
  Text = Text.ltrim();
  size_t Power = Text.empty() ? 0 : 1 + StringRef("kmg").find(toLower(Text[0]));
  Number = SaturatingMultiply(Number, uint64_t{1} << (10 * Power));
  return isUInt<32>(Number) ? std::optional(Number) : std::nullopt;
}

/// The number or truth value that \p Value spells in another way, such as "16",
/// 1.2e8 or "TRUE".
Json plainValue(Json Value) {
  if (Value.is_string()) {
    Json Parsed = Json::parse(StringRef(Value.get<std::string>()).lower(),
                              nullptr, /*allow_exceptions=*/false);
    if (Parsed.is_number() || Parsed.is_boolean())
      Value = Parsed;
  }
  constexpr double Exact = 0x1p53;
  if (Value.is_number_float())
    if (double Number = Value;
        Number == std::trunc(Number) && std::abs(Number) < Exact)
      return static_cast<int64_t>(Number);
  return Value;
}

/// A remedy for the syntax of other languages, at the byte \p Stop of \p Text.
StringRef syntaxHint(StringRef Text, size_t Stop) {
  StringRef Read = Text.take_front(Stop);
  if ((Read.ends_with("}") || Read.ends_with("]")) &&
      Read.drop_back().rtrim().ends_with(","))
    return "; remove the comma before it";
  if (Read.ends_with("#"))
    return "; start a comment with //";
  if (Read.ends_with("'"))
    return "; use double quotes";
  return "";
}

class Validator {
public:
  explicit Validator(const Json &Root) : Root(Root) {}

  Error check(Json &Value, const Json &Reference, const std::string &Path) {
    Json Rule = resolve(Reference);
    if (Rule.contains("anyOf")) {
      for (const Json &Choice : Rule["anyOf"])
        if (fits(Value, resolve(Choice)))
          return checkParts(Value, resolve(Choice), Path);
    } else if (fits(Value, Rule)) {
      return checkParts(Value, Rule, Path);
    }
    std::string Found = printJson(Value);
    if (Found.size() > MaxQuotedChars)
      Found = Found.substr(0, MaxQuotedChars) + "...";
    return createStringError((Path.empty() ? "" : Path + ": ") + "expected " +
                             describe(Rule) + ", found " + Found);
  }

private:
  Json resolve(const Json &Rule) const {
    if (!Rule.contains("$ref"))
      return Rule;
    return Root.at(
        Json::json_pointer(Rule["$ref"].get<std::string>().substr(1)));
  }

  /// Whether \p Value, apart from its members, satisfies \p Rule. If so it is
  /// also respelled.
  static bool fits(Json &Value, const Json &Rule) {
    if (Rule.contains("enum"))
      return fitsEnum(Value, Rule);
    std::string Type = Rule.at("type");
    if (Type == "integer" || Type == "number" || Type == "boolean")
      return fitsPlain(Value, Type, Rule);
    if (Type != Value.type_name())
      return false;
    if (Rule.value("format", "") != "bytes")
      return true;
    std::string Text = Value;
    if (!Regex(Rule.value("pattern", "")).match(Text))
      return false;
    std::optional<uint64_t> Bytes = parseBytes(Text);
    if (Bytes)
      Value = *Bytes;
    return Bytes.has_value();
  }

  static bool fitsPlain(Json &Value, StringRef Type, const Json &Rule) {
    Json Plain = plainValue(Value);
    if (Type == "integer" ? !Plain.is_number_integer()
                          : Type != Plain.type_name())
      return false;
    if (Plain.is_number())
      if (double Number = Plain;
          Number < Rule.value("minimum", -HUGE_VAL) ||
          Number <= Rule.value("exclusiveMinimum", -HUGE_VAL) ||
          Number > Rule.value("maximum", HUGE_VAL))
        return false;
    Value = Plain;
    return true;
  }

  static bool fitsEnum(Json &Value, const Json &Rule) {
    Json Wanted = plainValue(Value);
    if (Wanted.is_string()) {
      std::string Lower = StringRef(Value.get<std::string>()).trim().lower();
      Wanted = Rule.value("x-aliases", Json::object()).value(Lower, Lower);
    }
    auto Choice = llvm::find(Rule["enum"], Wanted);
    if (Choice == Rule["enum"].end())
      return false;
    Value = *Choice;
    return true;
  }

  Error checkParts(Json &Value, const Json &Rule, const std::string &Path) {
    if (Value.is_array())
      for (Json &Item : Value)
        if (Error Problem = check(Item, Rule.at("items"), Path))
          return Problem;
    if (!Value.is_object())
      return Error::success();
    Json Members = Rule.value("properties", Json::object());
    for (const auto &Member : Value.items()) {
      std::string Key = joinKey(Path, Member.key());
      Json MemberRule =
          Members.value(Member.key(), Rule.at("additionalProperties"));
      if (MemberRule == false)
        return createStringError(Key + ": unknown key; " +
                                 suggest(Member.key(), keysOf(Members)));
      if (Member.value().is_null())
        continue;
      if (Error Problem = check(Member.value(), MemberRule, Key))
        return Problem;
    }
    return Error::success();
  }

  static std::vector<std::string> keysOf(const Json &Object) {
    std::vector<std::string> Keys;
    for (const auto &Member : Object.items())
      Keys.push_back(Member.key());
    return Keys;
  }

  std::string describe(const Json &Rule) const {
    std::vector<std::string> Choices;
    for (const Json &Choice : Rule.value("anyOf", Json::array()))
      Choices.push_back(describe(resolve(Choice)));
    if (!Choices.empty())
      return join(Choices, " or ");
    for (const Json &Choice : Rule.value("enum", Json::array()))
      Choices.push_back(printJson(Choice));
    if (!Choices.empty())
      return "one of " + join(Choices, ", ");
    if (Rule.value("format", "") == "bytes")
      return R"(text such as "0x2000" or "20K", under 4 GiB)";
    if (Rule.contains("exclusiveMinimum"))
      return "a positive number";
    std::string Type = Rule.at("type");
    std::string Text =
        (StringRef("aio").contains(Type[0]) ? "an " : "a ") + Type;
    if (Rule.contains("minimum"))
      Text += " from " + printJson(Rule["minimum"]);
    if (Rule.contains("maximum"))
      Text += " to " + printJson(Rule["maximum"]);
    return Text;
  }

  const Json &Root;
};

} // namespace

Expected<Json> parseJson(StringRef Text) {
  StructureCheck Check;
  auto Watch = [&](int Depth, Json::parse_event_t Event, Json &Parsed) {
    Check(Depth, Event, Parsed);
    return true;
  };
  try {
    return Json::parse(Text.begin(), Text.end(), Watch,
                       /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception &Problem) {
    const auto *Syntax = dynamic_cast<const Json::parse_error *>(&Problem);
    // The library's messages start with "[json.exception.kind] ".
    return createStringError(StringRef(Problem.what()).split("] ").second +
                             (Syntax ? syntaxHint(Text, Syntax->byte) : ""));
  } catch (const std::runtime_error &Problem) {
    return createStringError(Twine(Problem.what()));
  }
}

Error conform(Json &Value, const Json &Schema) {
  return Validator(Schema).check(Value, Schema, "");
}

std::string suggest(StringRef Word, ArrayRef<std::string> Known) {
  constexpr unsigned MaxEdits = 3;
  auto Distance = [&](const std::string &Candidate) {
    if (Word.size() >= MaxEdits &&
        StringRef(Candidate).starts_with_insensitive(Word))
      return 1U;
    return Word.edit_distance_insensitive(Candidate, true, MaxEdits);
  };
  const auto *Best =
      min_element(Known, [&](const std::string &A, const std::string &B) {
        return Distance(A) < Distance(B);
      });
  if (Best != Known.end() &&
      Distance(*Best) <= std::min<size_t>(MaxEdits, (Word.size() + 1) / 2))
    return "did you mean '" + *Best + "'?";
  return "expected one of " + join(Known, ", ");
}

std::string printJson(const Json &Value, int Indent) {
  return Value.dump(Indent, ' ', false, Json::error_handler_t::replace);
}

} // namespace taffo
