// Ranges and plans of small functions, seen before the code is converted.

#include "plan/Plan.h"
#include "Pipeline.h"
#include "board/Profile.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <gtest/gtest.h>

#include <random>

using namespace llvm;
using namespace taffo;

namespace {

/// What the tuner made of the values that have names.
struct Outcome {
  StringMap<Interval> Range;
  StringMap<Step> Planned;
  unsigned Tests = 0;
  bool FallsBack = false;
};

/// Tunes a function of %x, in [-1, 1], and %y, in [1, 4], that returns %r.
Outcome plan(const std::string &Body,
             const std::vector<std::string> &Settings = {}) {
  InitializeNativeTarget();
  std::string Text = R"(
@file = private constant [4 x i8] c"f.c\00", section "llvm.metadata"
@unit = private constant [21 x i8] c"scalar(range(-1, 1))\00", section "llvm.metadata"
@gain = private constant [20 x i8] c"scalar(range(1, 4))\00", section "llvm.metadata"
declare float @sqrtf(float)
define float @f(float %a, float %b) {
entry:
  %px = alloca float
  %py = alloca float
  call void @llvm.var.annotation(ptr %px, ptr @unit, ptr @file, i32 1, ptr null)
  call void @llvm.var.annotation(ptr %py, ptr @gain, ptr @file, i32 2, ptr null)
  store float %a, ptr %px
  store float %b, ptr %py
  %x = load float, ptr %px
  %y = load float, ptr %py
)" + Body + "\n  ret float %r\n}";
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> Code = parseAssemblyString(Text, Problem, Context);
  if (!Code)
    report_fatal_error(Problem.getMessage());
  Board Profile = cantFail(loadBoard(TAFFO_BOARD_DIR, "host-soft", Settings));
  Triple Host(LLVM_HOST_TRIPLE);
  std::string Unknown;
  std::unique_ptr<TargetMachine> Machine(
      TargetRegistry::lookupTarget(Host, Unknown)
          ->createTargetMachine(Host, "", "", {}, {}));
  Code->setTargetTriple(Host);
  Code->setDataLayout(Machine->createDataLayout());

  Outcome Result;
  TuneOptions Options;
  Options.Observe = [&](const Graph &Flow, const Subject &,
                        const Plan &Chosen) {
    for (NodeId Id = 0; Id < Flow.size(); ++Id) {
      Result.Tests += Chosen[Id].Guarded.count();
      if (const Value *Origin = Flow[Id].Origin; Origin && Origin->hasName()) {
        Result.Range.insert({Origin->getName(), Chosen.Proven.of(Id)});
        Result.Planned[Origin->getName()] = Chosen[Id];
      }
    }
    Result.FallsBack = is_contained(Chosen.FallsBack, true);
  };
  cantFail(tune({Code.get(), Machine.get()}, {}, Profile, Options));
  return Result;
}

const char *const Cubic = R"(
  %p = fmul float %x, %y
  %q = fmul float %p, %p
  %s = fadd float %q, %p
  %t = fmul float %s, %y
  %r = fsub float %t, %x)";

TEST(Ranges, HoldEveryValueOfRandomFormulas) {
  std::mt19937 Random(1);
  std::uniform_real_distribution<float> Unit(-1, 1), Gain(1, 4);
  constexpr unsigned Length = 6;
  for (int Formula = 0; Formula < 30; ++Formula) {
    std::vector<std::string> Names = {"x", "y"};
    std::vector<std::array<size_t, 3>> Steps;
    std::string Body;
    for (unsigned Index = 0; Index < Length; ++Index) {
      std::array<size_t, 3> Each = {Random() % 3, Names.size() - 1,
                                    Random() % Names.size()};
      Steps.push_back(Each);
      Names.push_back(Index + 1 == Length ? "r" : "v" + std::to_string(Index));
      Body += "%" + Names.back() + " = " +
              std::array{"fadd", "fsub", "fmul"}[Each[0]] + " float %" +
              Names[Each[1]] + ", %" + Names[Each[2]] + "\n";
    }
    Interval Proven = plan(Body).Range.at("r");
    ASSERT_TRUE(Proven.isFinite()) << Body;
    for (int Point = 0; Point < 200; ++Point) {
      std::vector<double> Values = {Unit(Random), Gain(Random)};
      for (auto [Kind, Left, Right] : Steps) {
        double A = Values[Left], B = Values[Right];
        Values.push_back(std::array{A + B, A - B, A * B}[Kind]);
      }
      ASSERT_GE(Values.back(), Proven.lo() - 1e-12) << Body;
      ASSERT_LE(Values.back(), Proven.hi() + 1e-12) << Body;
    }
  }
}

TEST(Ranges, KnowThatASquareIsNotNegative) {
  Interval Square = plan(Cubic).Range.at("q");
  EXPECT_EQ(Square.lo(), 0);
  EXPECT_NEAR(Square.hi(), 16, 1.5);
}

TEST(Ranges, BoundASumByItsPasses) {
  Interval Sum = plan(R"(
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %sum = phi float [0.0, %entry], [%r, %loop]
  %r = fadd float %sum, %y
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 1000
  br i1 %more, label %loop, label %end
end:)")
                     .Range.at("r");
  EXPECT_GE(Sum.hi(), 4000);
  EXPECT_LE(Sum.hi(), 4200);
}

TEST(Plan, GuardsAResultThatMayBeSmall) {
  Outcome Made = plan(Cubic);
  EXPECT_TRUE(Made.Planned.at("r").isConverted());
  EXPECT_GT(Made.Tests, 0U);
  EXPECT_TRUE(Made.FallsBack);
}

TEST(Plan, HasNoFloatCopyWhereBothPromisesAreGivenUp) {
  Outcome Made = plan(Cubic, {"overflow=trap", "underflow=unchecked"});
  EXPECT_TRUE(Made.Planned.at("r").isConverted());
  EXPECT_EQ(Made.Tests, 0U);
  EXPECT_FALSE(Made.FallsBack);
}

TEST(Plan, StillGuardsADomainThere) {
  Outcome Made = plan(R"(
  %p = fmul float %x, %y
  %root = call float @sqrtf(float %p)
  %q = fmul float %root, %y
  %r = fadd float %q, %y)",
                      {"overflow=trap", "underflow=unchecked"});
  EXPECT_TRUE(Made.Planned.at("root").isConverted());
  EXPECT_TRUE(Made.Planned.at("root").Guarded.at(0).Within);
  EXPECT_TRUE(Made.FallsBack);
}

} // namespace
