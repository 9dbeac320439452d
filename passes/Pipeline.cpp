// The stages in order. Set TAFFO_DUMP in the environment to see the simplified
// code ("code"), the plan ("plan") or its result ("converted") on the standard
// error.

#include "Pipeline.h"

#include "Simplify.h"
#include "choose/Budget.h"
#include "choose/Choose.h"
#include "convert/Convert.h"
#include "convert/arithmetic/WideProducts.h"
#include "estimate/Prediction.h"
#include "loops/HotLoops.h"
#include "loops/Reshape.h"
#include "memory/Refine.h"
#include "profile/Guide.h"
#include "profile/Instrument.h"
#include "report/Describe.h"
#include "report/DescribeErrors.h"
#include "report/Dump.h"
#include "rewrite/Edges.h"
#include "rewrite/Factors.h"
#include "rewrite/Shadows.h"
#include "rewrite/Squares.h"
#include "tables/L1Budget.h"
#include "tables/Placement.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace taffo {
namespace {

bool dumps(StringRef Stage) {
  return StringRef(sys::Process::GetEnv("TAFFO_DUMP").value_or(""))
      .contains(Stage);
}

/// All that is known of the code as it stands. Its parts refer to each other.
struct Analyses {
  Analyses(Program &Whole, const Seeds &Annotations, const Board &Profile)
      : Pointers(Whole, PointsTo::IndirectCalls::Opaque),
        Memory((emptyUnusedFunctions(Whole, Pointers), Whole), Pointers),
        SlotParts(findAnnotatedSlots(Whole, Annotations, Memory)),
        Claimed(Whole, Annotations, Memory, SlotParts),
        Proven(Whole, Annotations, Memory, SlotParts, false),
        From{Whole,
             Annotations,
             Memory,
             SlotParts,
             Profile.Overflow == OverflowMode::Float ? Proven : Claimed,
             Claimed,
             // A proven bound on an error can't rest on a guess.
             {.Guess = Profile.MaxError.empty(),
              .Stray = Profile.Overflow == OverflowMode::Float}} {}

  PointsTo Pointers;
  Cells Memory;
  std::vector<PartList> SlotParts;
  IntegerRanges Claimed, Proven;
  Subject From;
};

Report convert(Program &Whole, Seeds &Annotations, const Board &Profile,
               const TuneOptions &Options, Guide &Profiles) {
  Shadows Copies(Whole, Annotations, Profile, !Profiles.empty());
  // Only a plan shows which of those copies are worth keeping.
  std::optional<Analyses> Known;
  Graph Flow;
  std::optional<Plan> Trial;
  do {
    splitEdges(Whole);
    Known.emplace(Whole, Annotations, Profile);
    Flow = Profiles.build(Known->From, Annotations, Profile);
    Trial = choosePlan(Flow, Known->From, Profile);
  } while (Copies.removeUseless(Flow, *Trial));

  const Subject &From = Known->From;
  Plan Chosen = std::move(*Trial);
  for (auto *Rewrite : {invertRoots, compareSquares, hoistFactors})
    if (Rewrite(Flow, From, Chosen)) {
      Flow = Profiles.rebuild(From);
      Chosen = choosePlan(Flow, From, Profile);
    }
  fitToBudget(Flow, From, Profile, Chosen,
              [&] { return Profiles.rebuild(From); });
  if (dumps("code"))
    for (Module *Code : Whole.modules())
      errs() << *Code;
  if (dumps("plan"))
    dumpPlan(errs(), Flow, Chosen);

  std::vector<Narrowing> Narrowed = chooseNarrowings(Flow, From, Chosen);
  Report Result = describePlan(Flow, From, Chosen,
                               floatCyclesAround(Flow, From, Chosen, Profile));
  Result.Coverage = Profiles.coverage();
  if (Options.Reports || !Profile.MaxError.empty())
    describeErrors(Flow, From, Chosen, Profile, Result);
  describeCycles(predictCycles(Flow, From, Chosen, Profile), Result);
  if (Options.Reports)
    describeFallbacks(Flow, From, Chosen, Profile, Result);
  if (Options.Observe)
    Options.Observe(Flow, From, Chosen);
  markHotLoops(Flow, From, Chosen);
  applyPlan(Flow, From, Chosen, Profile, Narrowed);
  if (dumps("converted"))
    for (Module *Code : Whole.modules())
      errs() << *Code;
  return Result;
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
  if (Options.Amend)
    if (Error Problem = Options.Amend(*Annotations))
      return Problem;

  Report Result;
  bool Tunes = Options.Tune && !Options.Instrument &&
               !(Annotations->empty() && Options.Profiles.empty());
  if (Tunes || Options.Instrument)
    lower(Whole);
  if (Options.Instrument)
    instrument(Whole);
  if (Tunes) {
    Guide Profiles(Profile.Headroom);
    if (Error Problem = Profiles.read(Whole, Options.Profiles))
      return Problem;
    simplify(Whole, *Annotations, Profiles);
    if (Device.Code)
      Accelerator = withRoomForTables(*Device.Code, Accelerator);
    Result = convert(Whole, *Annotations, Profile, Options, Profiles);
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
  Result.Tables = placeTables(*Main.Code, Device.Code, Profile);
  if (Device.Code && Options.Reports)
    Result.L1 = usesOfL1(*Device.Code, Accelerator);
  return Result;
}

void extendOptimizer(PassBuilder &Passes) {
  keepWideProductsShort(Passes);
  reshapeHotLoops(Passes);
}

} // namespace taffo
