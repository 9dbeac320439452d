#include "annotations/Annotation.h"

#include <gtest/gtest.h>

#include <random>

using namespace taffo;

namespace {

Annotation parsed(llvm::StringRef Text) {
  return llvm::cantFail(parseAnnotation(Text)).value();
}

std::string errorOf(llvm::StringRef Text) {
  return toString(parseAnnotation(Text).takeError());
}

TEST(Annotation, ReadsTheWholeLanguage) {
  Annotation Whole =
      parsed(" target('it@'s') backtracking(yes) struct[void, scalar(final "
             "range(1.5, 2e1) error(1e-6) type(unsigned 16 4) disabled), "
             "struct[scalar(bufferid('b'))]]"
             " ");
  EXPECT_EQ(Whole.Target, "it's");
  ASSERT_EQ(Whole.Data.Members.size(), 3U);
  EXPECT_EQ(Whole.Data.Members[0].Is, Pattern::Void);
  const Facts &Says = Whole.Data.Members[1].Says;
  EXPECT_EQ(Says.Range, Interval::between(1.5, 20));
  EXPECT_EQ(Says.Type, Format::fixed(16, 4, false));
  EXPECT_EQ(Says.Error, 1e-6);
  EXPECT_TRUE(Says.Final && Says.Disabled);
  EXPECT_EQ(Whole.Data.Members[2].Members.at(0).Says.Buffer, "b");
}

TEST(Annotation, WorksOutWhatMacrosLeave) {
  EXPECT_EQ(parsed("scalar(range(-2*(1.5f), (64U)-1 + 3/2))").Data.Says.Range,
            Interval::between(-3, 64.5));
}

TEST(Annotation, LeavesOtherToolsAlone) {
  for (const char *Text : {"", "hot", "lock_returned(m)", "section:fast"})
    EXPECT_FALSE(llvm::cantFail(parseAnnotation(Text))) << Text;
}

TEST(Annotation, SaysWhatIsWrong) {
  const std::pair<std::string, const char *> Cases[] = {
      {"scaler(range(0, 1))", "write 'scalar'"},
      {"scalar(rang(0, 1))", "write 'range'"},
      {"Scalar(range(0, 1))", "write 'scalar'"},
      {"scalar(range(1, -1))", "swap them"},
      {"scalar(range(0 1))", "column 16: expected ',', found '1'"},
      {"scalar(range(0, N))", "expected a finite number, found 'N'"},
      {"scalar(range(0, 1/0))", "expected a finite number"},
      {"scalar(range(0, 1)", "found the end"},
      {"scalar(range(0, 9) type(8 4))", "fewer fraction bits"},
      {"scalar(type(65 0))", "a width from 2 to 64"},
      {"range(0, 1)", "inside scalar(...)"},
      {"target('x')", "expected scalar(...) or struct[...]"},
      {"taffo_20_12", "old form"},
      {"force_taffo", "old form"},
      {"scalar(range(0, " + std::string(999, '('), "nest more than 32"},
      {"scalar(" + std::string(MaxAnnotationBytes, ' '), "longer than"}};
  for (const auto &[Text, Message] : Cases)
    EXPECT_NE(errorOf(Text).find(Message), std::string::npos) << errorOf(Text);
}

TEST(Annotation, NeverAcceptsAnEmptyRange) {
  const char *Words[] = {"scalar(", "range(", "type(", "struct[", "]",
                         ")",       ")",      ",",     "-",       "1",
                         "32 ",     "/",      "0",     "("};
  std::mt19937 Random(1);
  for (unsigned Trial = 0; Trial < 20000; ++Trial) {
    std::string Text = "scalar(range(1,";
    for (unsigned Count = Random() % 6; Count > 0; --Count)
      Text += Words[Random() % std::size(Words)];
    auto Result = parseAnnotation(Text + "))");
    if (!Result) {
      ASSERT_EQ(toString(Result.takeError()).rfind("column ", 0), 0U) << Text;
    } else {
      Interval Range = Result->value().Data.Says.Range.value();
      ASSERT_TRUE(Range.isFinite() && Range.hasNumbers()) << Text;
    }
  }
}

} // namespace
