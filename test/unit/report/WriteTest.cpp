#include "report/Write.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

using namespace taffo;

namespace {

class WriteReport : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> Path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("taffo-report", Path));
    Folder = Path.str().str();
    std::string Source = Folder / "pid.c";
    std::ofstream(Source) << "float gain; // <script>alert(1)</script>\r\n"
                             "float sum = a < b && c;\n";
    VariableReport Sum, Gain;
    Sum.Name = "sum";
    Sum.Function = "step";
    Sum.File = Gain.File = Source;
    Sum.Line = 2;
    Sum.Reason = "it grows without bound";
    Sum.Remedy = "give it a range";
    Gain.Name = "gain";
    Gain.Line = 1;
    Gain.Annotated = Gain.Checked = true;
    Gain.Range = Interval::between(-1, 3);
    Gain.Form = Format::fixed(32, 29);
    R.BoardName = "cv32e40p";
    R.Variables = {Sum, Gain};
    R.Targets.resize(2);
    R.Targets[0].Name = "duty";
    R.Targets[0].ErrorBound = 0.1234;
    R.Targets[1].Name = "open";
    R.Tables.push_back({"sin", 64, 768, "L1", 1e-7});
    R.FloatCycles = 1000;
    R.TunedCycles = 40;
  }
  void TearDown() override { std::filesystem::remove_all(Folder); }

  std::string failure(const char *Name) {
    return llvm::toString(writeReport(R, (Folder / Name).string()));
  }
  std::string written(const char *Name) {
    EXPECT_EQ(failure(Name), "");
    std::ostringstream Text;
    Text << std::ifstream(Folder / Name).rdbuf();
    return Text.str();
  }
  llvm::json::Object writtenJson() {
    return *llvm::cantFail(llvm::json::parse(written("r.json"))).getAsObject();
  }
  auto fileCount() const {
    return std::ranges::distance(std::filesystem::directory_iterator(Folder));
  }

  std::filesystem::path Folder;
  Report R;
};

#define EXPECT_HAS(Text, Part)                                                 \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, Part, Text)
#define EXPECT_LACKS(Text, Part)                                               \
  EXPECT_PRED_FORMAT2(testing::IsNotSubstring, Part, Text)

TEST_F(WriteReport, TextListsVariablesInSourceOrder) {
  std::string Text = written("r.txt");
  EXPECT_HAS(Text, "pid.c:1: 'gain': s3.29, range [-1, 3] checked\n");
  EXPECT_HAS(Text, "unbounded\n    stays float: it grows without bound\n"
                   "    remedy: give it a range\n");
  EXPECT_LT(Text.find("'gain'"), Text.find("'sum' in step"));
  EXPECT_HAS(Text, "Converted 1 of 2 variables");
  EXPECT_HAS(Text, "25x");
  EXPECT_HAS(Text, "sin: 64 entries, 768 bytes in L1");
}

TEST_F(WriteReport, PrintedBoundIsRoundedUp) {
  EXPECT_HAS(written("r.txt"), "duty: absolute error at most 0.124\n");
}

TEST_F(WriteReport, JsonHasNullWhereNothingIsProven) {
  llvm::json::Object Json = writtenJson();
  EXPECT_TRUE(Json["targets"] == llvm::cantFail(llvm::json::parse(
                                     R"([
    {"name": "duty", "errorBound": 0.1234, "maxError": null, "contributors": []},
    {"name": "open", "errorBound": null, "maxError": null, "contributors": []}
  ])")));
  llvm::json::Array &Variables = *Json.getArray("variables");
  EXPECT_EQ(Variables[0].getAsObject()->getBoolean("converted"), true);
  EXPECT_EQ(Variables[1].getAsObject()->getBoolean("converted"), false);
  EXPECT_EQ(Variables[1].getAsObject()->getObject("range")->get("max")->kind(),
            llvm::json::Value::Null);
}

TEST_F(WriteReport, JsonSurvivesNamesThatAreNotUtf8) {
  R.BoardName = "caf\xe9\"";
  EXPECT_EQ(writtenJson().getString("board"), "caf\xef\xbf\xbd\"");
}

TEST_F(WriteReport, HtmlEscapesAllThatTheUserWrote) {
  const char *Markup = "\"><script>";
  R.BoardName = R.Targets[0].Name = R.Tables[0].Place = Markup;
  VariableReport &V = R.Variables[0];
  V.Name = V.Function = V.File = V.Reason = V.Remedy = Markup;
  std::string Page = written("r.html");
  EXPECT_LACKS(Page, "<script");
  EXPECT_HAS(Page, "&lt;script&gt;alert(1)");
  EXPECT_HAS(Page, "a &lt; b &amp;&amp; c");
}

TEST_F(WriteReport, HtmlKeepsVariablesWhoseSourceIsGone) {
  R.Variables[0].File = Folder;
  R.Variables[1].Line = 900;
  std::string Page = written("r.html");
  EXPECT_HAS(Page, "could not be read");
  EXPECT_HAS(Page, "<b>sum</b> in step: float");
  EXPECT_HAS(Page, "<b>gain</b>: s3.29");
}

TEST_F(WriteReport, EmptyReportPredictsNothing) {
  R = {};
  EXPECT_LACKS(written("r.TXT"), "speedup");
  EXPECT_HAS(written("r.Html"), "</html>");
  EXPECT_EQ(writtenJson().getObject("predicted")->get("speedup")->kind(),
            llvm::json::Value::Null);
}

TEST_F(WriteReport, FailureNamesTheFileAndLeavesNothing) {
  std::filesystem::create_directory(Folder / "taken.txt");
  auto Before = fileCount();
  EXPECT_HAS(failure("r.pdf"), "r.pdf: unknown kind of report");
  EXPECT_HAS(failure("missing/r.txt"), "missing/r.txt");
  EXPECT_HAS(failure("taken.txt"), "taken.txt");
  EXPECT_EQ(fileCount(), Before);
}

} // namespace
