// The stages in order. Set TAFFO_DUMP in the environment to see the simplified
// code ("code") or the plan ("plan") on the standard error.

#include "Pipeline.h"

#include "choose/Budget.h"
#include "choose/Choose.h"
#include "convert/Convert.h"
#include "convert/Narrow.h"
#include "estimate/FloatTime.h"
#include "loops/Factors.h"
#include "loops/HotLoops.h"
#include "loops/SinkStores.h"
#include "memory/Cloning.h"
#include "memory/Refine.h"
#include "program/Lower.h"
#include "report/Describe.h"
#include "report/DescribeErrors.h"
#include "report/Dump.h"
#include "shadows/Shadows.h"
#include "tables/L1Budget.h"
#include "tables/Placement.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace taffo {
namespace {

// Nothing is speculated or combined before conversion: that would part a value
// from the branch that guards it, and erase the types that show arrays'
// extents.
const std::string Flatten = "simplifycfg<no-speculate-blocks>";
const std::string Tidy =
    "sroa<preserve-cfg>,early-cse<memssa>,instsimplify," + Flatten;
const std::string Inline = "globaldce,inferattrs,function(lower-expect," +
                           Tidy + "),cgscc(inline,function-attrs,function(" +
                           Tidy + ")),globaldce";
const std::string Unroll = "ipsccp<no-func-spec>,globaldce,function(" + Tidy +
                           ",loop(loop-rotate,loop-unroll-full)," + Tidy + ")";
const std::string Promote = "function(" + Tidy +
                            ",loop-mssa(licm<no-allowspeculation>)," + Tidy +
                            ",dse,adce,loop-simplify)";

bool dumps(StringRef Stage) {
  return StringRef(sys::Process::GetEnv("TAFFO_DUMP").value_or(""))
      .contains(Stage);
}

/// Brings the program to the form that the analyses expect.
void simplify(Program &Whole, Seeds &Annotations) {
  for (Module *Code : Whole.modules()) {
    lowerOpenMP(*Code);
    lowerCompoundOperations(*Code);
  }
  // Each round of simplification frees more variables from memory.
  Whole.run("globaldce,function(sroa<preserve-cfg>)");
  Annotations.markValues(Whole);
  Whole.run(Inline);
  Annotations.markValues(Whole);
  cloneByContext(Whole);
  Whole.run(Unroll);
  Annotations.markValues(Whole);

  auto Pointers =
      std::make_unique<PointsTo>(Whole, PointsTo::IndirectCalls::Follow);
  if (resolveIndirectCalls(Whole, *Pointers)) {
    Whole.run(Inline);
    cloneByContext(Whole);
    Pointers =
        std::make_unique<PointsTo>(Whole, PointsTo::IndirectCalls::Follow);
  }
  markDisjointAccesses(Whole, *Pointers);
  Cells Memory(Whole, *Pointers);
  markStoredValues(Whole, Annotations, Memory);
  retypeMoves(Whole, Memory);
  weakenMarks(Whole);
  Whole.run(Promote);
  sinkStores(Whole);
  unmarkDisjointAccesses(Whole);
}

Report convert(Program &Whole, const Seeds &Annotations, const Board &Profile,
               const TuneOptions &Options, Shadows &Copies) {
  PointsTo Pointers(Whole, PointsTo::IndirectCalls::Opaque);
  emptyUnusedFunctions(Whole, Pointers);
  if (dumps("code"))
    for (Module *Code : Whole.modules())
      errs() << *Code;
  Cells Memory(Whole, Pointers);
  std::vector<PartList> SlotParts =
      findAnnotatedSlots(Whole, Annotations, Memory);
  IntegerRanges Integers(Whole, Annotations, Memory, SlotParts);
  Subject From{Whole, Annotations, Memory, SlotParts, Integers};
  Graph Flow = buildGraph(From);
  Plan Chosen = choosePlan(Flow, From, Profile);
  if (Copies.removeUseless(Flow, Chosen))
    return convert(Whole, Annotations, Profile, Options, Copies);
  if (hoistFactors(Flow, From, Chosen)) {
    Flow = buildGraph(From);
    Chosen = choosePlan(Flow, From, Profile);
  }
  fitToBudget(Flow, From, Profile, Chosen);
  if (dumps("plan"))
    dumpPlan(errs(), Flow, Chosen);
  std::vector<Narrowing> Narrowed = chooseNarrowings(Flow, From, Chosen);
  Report Result = describePlan(Flow, From, Chosen,
                               floatCyclesAround(Flow, From, Chosen, Profile));
  if (Options.Reports || !Profile.MaxError.empty())
    describeErrors(Flow, From, Chosen, Profile, Result);
  markHotLoops(Flow, From, Chosen);
  applyPlan(Flow, From, Chosen, Profile);
  applyNarrowings(Narrowed);
  return Result;
}

/// Passes on to LLVM's optimiser what only the whole program shows.
void polish(Program &Whole) {
  Whole.run("function(dce),globaldce");
  mergeEqualClones(Whole);
  markDisjointAccesses(Whole, PointsTo(Whole, PointsTo::IndirectCalls::Opaque));
  // Long operations are calls for now. Once inlined they could not be hoisted.
  Whole.run("function(early-cse<memssa>,loop-mssa(licm))");
}

} // namespace

Expected<Report> tune(Side Main, Side Device, const Board &Profile,
                      const TuneOptions &Options) {
  Program Whole;
  Whole.add(*Main.Code, Main.Target, Profile.Main);
  Core Accelerator = Profile.Accelerator.value_or(Core());
  if (Device.Code)
    Whole.add(*Device.Code, Device.Target, Accelerator);
  Expected<Seeds> Annotations = Seeds::read(Whole);
  if (!Annotations)
    return Annotations.takeError();

  Report Result;
  bool Tunes = Options.Tune && !Annotations->empty();
  if (Tunes) {
    simplify(Whole, *Annotations);
    if (Device.Code)
      Accelerator = withRoomForTables(*Device.Code, Accelerator);
    Shadows Copies(Whole, *Annotations, Profile);
    Result = convert(Whole, *Annotations, Profile, Options, Copies);
    if (Error Problem = checkBudgets(Result, Profile, Options.IsWhole))
      return Problem;
  }
  removeMarks(Whole);
  Result.BoardName = Profile.Name;
  if (!Tunes)
    return Result;

  for (Module *Code : Whole.modules())
    if (verifyModule(*Code, &errs()))
      return createStringError("internal error: tuning made invalid code; "
                               "--no-tune builds without it");
  polish(Whole);
  for (Module *Code : Whole.modules())
    append_range(Result.Tables,
                 placeTables(*Code, Profile, Code == Device.Code));
  if (Device.Code && Options.Reports)
    Result.L1 = usesOfL1(*Device.Code, Accelerator);
  return Result;
}

} // namespace taffo
