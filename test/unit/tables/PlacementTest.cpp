#include "tables/Placement.h"
#include "board/Profile.h"
#include "tables/L1Budget.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace taffo {
namespace {

constexpr unsigned Cores = 8;
constexpr const char *Math = "call void @math(i32 %n)";
using Words = std::vector<std::string>;

class Placement : public testing::Test {
protected:
  /// A module with two tables, of 512 and 2048 bytes, and the given functions.
  Module &parse(const std::string &Functions) {
    SMDiagnostic Problem;
    Code = parseAssemblyString(R"(
      @small = internal constant [64 x i64] zeroinitializer, !taffo.table !0
      @large = internal constant [256 x i64] zeroinitializer, !taffo.table !0
      @unused = internal constant [8 x i64] zeroinitializer, !taffo.table !0
      !0 = !{!"sin", double 0.5}
      declare ptr @hero_l1malloc(i32)
      declare void @hero_l1free(ptr)
      declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
      declare float @sinf(float)
      define internal void @math(i32 %row) {
        %a = getelementptr i64, ptr @small, i32 %row
        %b = getelementptr i64, ptr @large, i32 %row
        %y = call float @sinf(float 1.0)
        ret void
      }
    )" + Functions,
                               Problem, Context);
    if (!Code)
      reportFatalInternalError(Problem.getMessage());
    return *Code;
  }

  /// A function that holds \p Bytes while it runs \p Body.
  static std::string holding(const std::string &Name, const std::string &Bytes,
                             const std::string &Body = "") {
    return "define void @" + Name +
           "(i32 %n) {\n%p = call ptr @hero_l1malloc(i32 " + Bytes + ")\n" +
           Body + "\ncall void @hero_l1free(ptr %p)\nret void\n}\n";
  }

  /// The bound in thousands of bytes, which hides the overhead of each block.
  std::optional<uint64_t> thousandsIn(const std::string &Functions) {
    std::optional<uint64_t> Bytes = boundL1Heap(parse(Functions), Cores);
    return Bytes ? std::optional(*Bytes / 1000) : std::nullopt;
  }

  /// A kernel that holds \p Bytes while it runs \p Body, and then runs \p
  /// After.
  static std::string kernel(const std::string &Bytes,
                            const std::string &Body = Math,
                            const std::string &After = "") {
    return "define void @kernel(i32 %n) \"taffo-kernel\"=\"kernel\" {\nentry:\n"
           "%p = call ptr @hero_l1malloc(i32 " +
           Bytes + ")\n" + Body + "\ncall void @hero_l1free(ptr %p)\n" + After +
           "\nret void\n}\n";
  }

  Words placesIn(const std::string &Functions) {
    Module Host("host", Context);
    Words Places;
    for (const TableReport &Table : placeTables(Host, &parse(Functions), Hero))
      Places.push_back(std::to_string(Table.Bytes) + " " + Table.Place);
    EXPECT_FALSE(verifyModule(*Code, &errs()));
    return Places;
  }

  /// The kernel's calls in its blocks, with a ! for those in a loop.
  Words calls() {
    Function &Kernel = *Code->getFunction("kernel");
    DominatorTree Tree(Kernel);
    LoopInfo Loops(Tree);
    Words Names;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Kernel))
      for (Instruction &I : *Block)
        if (auto *Call = dyn_cast<CallBase>(&I))
          Names.push_back(Call->getCalledFunction()->getName().str() +
                          (Loops.getLoopFor(Block) ? "!" : ""));
    return Names;
  }

  LLVMContext Context;
  std::unique_ptr<Module> Code;
  Board Hero = cantFail(loadBoard(TAFFO_BOARD_DIR, "hero"));
};

TEST_F(Placement, FollowsWrappersAndSwappedBuffers) {
  EXPECT_EQ(thousandsIn(R"(
    define internal ptr @floats(i32 %count) {
      %bytes = shl i32 %count, 2
      %p = call ptr @hero_l1malloc(i32 %bytes)
      ret ptr %p
    }
    define void @kernel(i1 %swap) {
      %a = call ptr @floats(i32 1000)
      %b = call ptr @floats(i32 2000)
      %first = select i1 %swap, ptr %a, ptr %b
      %second = select i1 %swap, ptr %b, ptr %a
      call void @hero_l1free(ptr %first)
      call void @hero_l1free(ptr %second)
      ret void
    })"),
            12U);
}

TEST_F(Placement, AllowsForHoles) {
  // The last block does not fit where the first one was.
  EXPECT_GE(thousandsIn(R"(
    define void @kernel() {
      %a = call ptr @hero_l1malloc(i32 10000)
      %b = call ptr @hero_l1malloc(i32 10000)
      call void @hero_l1free(ptr %a)
      %c = call ptr @hero_l1malloc(i32 20000)
      call void @hero_l1free(ptr %b)
      call void @hero_l1free(ptr %c)
      ret void
    })"),
            40U);
}

TEST_F(Placement, AddsACalleesBlocksToItsCallers) {
  EXPECT_EQ(thousandsIn(""), 0U);
  EXPECT_EQ(thousandsIn(holding("a", "2000") +
                        holding("kernel", "10000", "call void @a(i32 0)")),
            12U);
}

TEST_F(Placement, CountsAParallelRegionForEachCore) {
  EXPECT_EQ(
      thousandsIn(holding("region", "1000") +
                  holding("kernel", "10000",
                          "call void (ptr, i32, ptr, ...) "
                          "@__kmpc_fork_call(ptr null, i32 0, ptr @region)")),
      18U);
}

TEST_F(Placement, FollowsSharedPointersAndIgnoresFailurePaths) {
  auto Kernel = [](const std::string &Region) {
    return "define void @region(ptr %a, ptr %b, ptr %shared) {\n" + Region + R"(
      ret void
    }
    define void @kernel() {
      %variable = alloca ptr
      %p = call ptr @hero_l1malloc(i32 5000)
      store ptr %p, ptr %variable
      call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr null, i32 1, ptr @region, ptr %variable)
      %again = load ptr, ptr %variable
      %failed = icmp eq ptr %again, null
      br i1 %failed, label %done, label %work
    work:
      call void @hero_l1free(ptr %again)
      br label %done
    done:
      ret void
    })";
  };
  EXPECT_EQ(thousandsIn(Kernel("%p = load ptr, ptr %shared")), 5U);
  EXPECT_EQ(thousandsIn(Kernel("store ptr null, ptr %shared")), std::nullopt);
}

TEST_F(Placement, BoundsALoopOnlyIfItFreesEachBlock) {
  auto Kernel = [](const std::string &Inside, const std::string &After) {
    return R"(define void @kernel() {
    entry:
      br label %loop
    loop:
      %size = phi i32 [1000, %entry], [%next, %loop]
      %p = call ptr @hero_l1malloc(i32 %size)
    )" + Inside +
           R"(
      %next = add i32 %size, 1000
      %more = icmp ule i32 %next, 4000
      br i1 %more, label %loop, label %done
    done:
    )" + After +
           "\nret void\n}";
  };
  std::string Free = "call void @hero_l1free(ptr %p)";
  EXPECT_EQ(thousandsIn(Kernel(Free, "")), 4U);
  EXPECT_EQ(thousandsIn(Kernel("", Free)), std::nullopt);
}

TEST_F(Placement, GivesUpOnUnknownSizesAndCalls) {
  for (const std::string &Functions :
       {holding("kernel", "%n"),
        holding("kernel", "8", "call void @kernel(i32 0)"),
        holding("kernel", "8") + "@pointer = global ptr @kernel"})
    EXPECT_EQ(thousandsIn(Functions), std::nullopt) << Functions;
}

TEST_F(Placement, UsesOnlyTheL1ThatIsLeft) {
  uint64_t Spare = L1Room(parse(""), *Hero.Accelerator).spareDuring({});
  EXPECT_EQ(placesIn(kernel("50000")), (Words{"512 L1", "2048 L1"}));
  EXPECT_FALSE(Code->getNamedGlobal("large"));
  EXPECT_EQ(placesIn(kernel(std::to_string(Spare - 1000))),
            (Words{"512 L1", "2048 L2"}));
  EXPECT_TRUE(Code->getNamedGlobal("large"));
  Words InL2{"512 L2", "2048 L2"};
  EXPECT_EQ(placesIn(kernel("%n")), InL2);
  EXPECT_EQ(placesIn(kernel("8") + "@pointer = global ptr @math"), InL2);
  EXPECT_EQ(placesIn(kernel("8") + "@data = global [" + std::to_string(Spare) +
                     " x i8] zeroinitializer, section \".bss_l1\""),
            InL2);
}

TEST_F(Placement, CountsTheL1InUseAtTheCall) {
  EXPECT_EQ(placesIn(kernel("%n", "", Math)), (Words{"512 L1", "2048 L1"}));
  EXPECT_EQ(calls(),
            (Words{"hero_l1malloc", "hero_l1free", "__hero_load_tables", "math",
                   "__hero_free_tables"}));
}

TEST_F(Placement, CopiesOutsideLoops) {
  placesIn(kernel("8", R"(
      br label %loop
    loop:
      %i = phi i32 [0, %entry], [%next, %latch]
      %odd = trunc i32 %i to i1
      br i1 %odd, label %work, label %latch
    work:
      call void @math(i32 %i)
      br label %latch
    latch:
      %next = add i32 %i, 1
      %more = icmp ult i32 %next, %n
      br i1 %more, label %loop, label %done
    done:)"));
  EXPECT_EQ(calls(), (Words{"hero_l1malloc", "__hero_load_tables", "math!",
                            "__hero_free_tables", "hero_l1free"}));
}

TEST_F(Placement, MakesTablesDearWhereL1IsFull) {
  Core Roomy = withRoomForTables(parse(kernel("50000")), *Hero.Accelerator);
  Core Full = withRoomForTables(parse(kernel("%n")), *Hero.Accelerator);
  EXPECT_EQ(Roomy.Cycles.TableLoad, 0);
  EXPECT_GT(Roomy.TableRows, 256U);
  EXPECT_GT(Full.Cycles.TableLoad, 10 * Full.Cycles.Load);
}

} // namespace
} // namespace taffo
