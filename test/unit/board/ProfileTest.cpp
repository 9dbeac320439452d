#include "board/Profile.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>
#include <unistd.h>

using namespace taffo;

namespace {

class ProfileTest : public testing::Test {
protected:
  void SetUp() override { std::filesystem::create_directories(Folder); }
  void TearDown() override { std::filesystem::remove_all(Folder); }

  std::string write(const std::string &Text,
                    const std::string &Name = "my.json") {
    std::ofstream(Folder / Name, std::ios::binary) << Text;
    return Folder / Name;
  }

  static Board load(const std::string &Name,
                    llvm::ArrayRef<std::string> Settings = {}) {
    llvm::Expected<Board> Result = loadBoard(TAFFO_BOARD_DIR, Name, Settings);
    if (!Result)
      throw std::runtime_error(toString(Result.takeError()));
    return *Result;
  }

  static testing::AssertionResult
  refused(const std::string &Name, const std::string &Wanted,
          llvm::ArrayRef<std::string> Settings = {}) {
    std::string Message =
        toString(loadBoard(TAFFO_BOARD_DIR, Name, Settings).takeError());
    if (Message.find(Wanted) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the error was '" << Message << "'";
  }

  std::filesystem::path Folder =
      testing::TempDir() + "taffo-profile-" + std::to_string(getpid());
};

TEST_F(ProfileTest, ShippedBoardsLoadAndReadBack) {
  std::vector<std::string> Names = listBoards(TAFFO_BOARD_DIR);
  EXPECT_EQ(Names.size(), 9U);
  for (const std::string &Name : Names) {
    Board Loaded = load(Name);
    EXPECT_EQ(Loaded.Name, Name);
    EXPECT_EQ(Loaded.MaxBits, 64U);
    EXPECT_EQ(cantFail(parseBoard(Loaded.Resolved)).Main.Triple,
              Loaded.Main.Triple);
  }
}

TEST_F(ProfileTest, FpuSelectsTheAcceleratorsVariant) {
  Board Soft = load("hero");
  EXPECT_TRUE(Soft.Main.HasDoubleUnit);
  EXPECT_FALSE(Soft.Accelerator->HasFloatUnit);
  EXPECT_EQ(Soft.Accelerator->Count, 8U);
  EXPECT_EQ(Soft.Accelerator->Memories.at("l2").Origin, 0x1C000000U);
  EXPECT_EQ(Soft.Accelerator->Memories.at("l1").Bytes, 128U << 10);
  Board Hard = load("hero", {"fpu=hard"});
  EXPECT_TRUE(Hard.Accelerator->HasFloatUnit);
  EXPECT_FALSE(Hard.Accelerator->HasDoubleUnit);
  EXPECT_EQ(Hard.Accelerator->Flags[0], "-march=rv32imafc");
}

TEST_F(ProfileTest, ReadsFilesAsPeopleWriteThem) {
  Board Loaded =
      load(write("\xEF\xBB\xBF// Ours.\r\n{ \"extends\": \"HERO\",\r\n"
                 "/* paper */ \"fpu\": \"HARD\", \"dma\": \"noDMA\","
                 "\"maxError\": {\"price\": 1e-3}}\r\n"));
  EXPECT_EQ(Loaded.Name, "my");
  EXPECT_TRUE(Loaded.Accelerator->HasFloatUnit);
  EXPECT_EQ(Loaded.Dma, DmaMode::Off);
  EXPECT_EQ(Loaded.MaxError.at("price"), 1e-3);
}

TEST_F(ProfileTest, ReadsOtherSpellingsOfNumbersAndTruth) {
  Board Loaded = load(write(R"({"extends": "cortex-m3", "maxBits": "16",
      "overflow": " Saturate ", "maxError": "1E-3", "description": "64",
      "main": {"clockHz": 1.2e8}})"),
                      {"verifyRanges=TRUE"});
  EXPECT_EQ(Loaded.MaxBits, 16U);
  EXPECT_EQ(Loaded.Overflow, OverflowMode::Saturate);
  EXPECT_EQ(Loaded.MaxError.at(""), 1e-3);
  EXPECT_EQ(Loaded.Description, "64");
  EXPECT_EQ(Loaded.Main.ClockHz, 120000000U);
  EXPECT_TRUE(Loaded.VerifyRanges);
  EXPECT_TRUE(
      refused("cortex-m3", "expected an integer", {"main.clockHz=1.5"}));
  EXPECT_TRUE(refused("host", "a positive number", {"maxError=0,001"}));
}

TEST_F(ProfileTest, NamesTheSyntaxOfOtherLanguages) {
  EXPECT_TRUE(refused(write("{\"fpu\": \"soft\",\r\n}"), "remove the comma"));
  EXPECT_TRUE(refused(write("# Ours.\n{}"), "start a comment with //"));
  EXPECT_TRUE(refused(write("{'fpu': 'soft'}"), "use double quotes"));
}

TEST_F(ProfileTest, SettingsWinOverFilesAndFilesOverTheirBase) {
  write(R"({"extends": "cortex-m3", "maxBits": 16, "lutEntries": 64})",
        "base.json");
  Board Loaded = load(write(R"({"extends": "base.json", "maxBits": 8})"),
                      {"overflow=Saturate", "maxError=1e-4", "lutEntries=off",
                       "main.memories.ram.bytes=3 MiB", "verifyRanges=true"});
  EXPECT_EQ(Loaded.MaxBits, 8U);
  EXPECT_EQ(Loaded.LutEntries, 0U);
  EXPECT_EQ(Loaded.Overflow, OverflowMode::Saturate);
  EXPECT_EQ(Loaded.MaxError.at(""), 1e-4);
  EXPECT_EQ(Loaded.Main.Memories.at("ram").Bytes, 3U << 20);
  EXPECT_TRUE(Loaded.VerifyRanges);
  EXPECT_EQ(Loaded.Files.size(), 3U);
}

TEST_F(ProfileTest, ErrorsNameFileAndKey) {
  const std::pair<const char *, const char *> Cases[] = {
      {R"({"maxbit": 8})", "maxbit: unknown key; did you mean 'maxBits'?"},
      {R"({"main": {"costs": {"alu": "fast"}}})",
       R"(main.costs.alu: expected a positive number, found "fast")"},
      {R"({"maxBits": 24})",
       "maxBits: expected one of \"auto\", 8, 16, 32, 64, found"},
      {R"({"maxError": {"y": -1}})", "maxError.y: expected a positive number"},
      {R"({"main": {"cores": 1, "cores": 2}})", "main.cores: duplicate key"},
      {R"({"main": {"stackBytes": "5G"}})", "main.stackBytes: expected an int"},
      {R"({"extends": "my.json"})", "extends: a cycle leads back to"},
      {R"({"extends": "heor"})",
       "extends: unknown board 'heor'; did you mean 'hero'?"},
      {R"({"extends": "cortex-m3", "fpu": "hard"})", "main.hard: missing, so"},
      {R"({"fpu": "soft"})", "main: missing"},
      {"{\n\"fpu\": soft}", "parse error at line 2"},
      {"[]", "expected an object"},
      {"", "parse error at line 1"},
  };
  for (auto [Text, Message] : Cases)
    EXPECT_TRUE(refused(write(Text), std::string("my.json: ") + Message));
}

TEST_F(ProfileTest, RefusesImpossibleHardware) {
  EXPECT_TRUE(refused("cv32e40p", "ram: overlaps flash",
                      {"main.memories.ram.origin=0x10000100"}));
  EXPECT_TRUE(refused("hero", "accelerator.stackBytes: leaves nothing of l1",
                      {"accelerator.stackBytes=16K"}));
  EXPECT_TRUE(refused("cortex-m3", "main.timing", {"main.timing=ri5cy"}));
  EXPECT_TRUE(refused("host", "names no known processor", {"main.triple=z80"}));
  EXPECT_TRUE(refused("host", "--set fpu: expected KEY=VALUE", {"fpu"}));
}

TEST_F(ProfileTest, StopsAtItsLimits) {
  EXPECT_TRUE(refused(write(std::string(100000, '[')), "nested more than 16"));
  EXPECT_TRUE(refused(write(std::string(2 << 20, ' ')), "limit of 1 MiB"));
  EXPECT_TRUE(refused(Folder, "not a regular file"));
  std::string Path;
  for (int Level = 0; Level < 20; ++Level)
    Path = write(R"({"extends": ")" + (Level ? Path : "host") + "\"}",
                 std::to_string(Level) + ".json");
  EXPECT_TRUE(refused(Path, "more than 16 profiles"));
}

} // namespace
