#include "memory/Object.h"

#include "llvm/IR/DataLayout.h"
#include "llvm/IR/DerivedTypes.h"

#include <numeric>

using namespace llvm;

namespace taffo {
namespace {

Type *withoutArrays(Type *Ty) {
  while (Ty->isArrayTy())
    Ty = Ty->getArrayElementType();
  return Ty;
}

/// The one type of all that \p Ty holds, or null.
Type *onlyScalar(Type *Ty) {
  auto *Struct = dyn_cast<StructType>(withoutArrays(Ty));
  if (!Struct)
    return withoutArrays(Ty);
  Type *First = Struct->elements().empty()
                    ? nullptr
                    : onlyScalar(Struct->getElementType(0));
  return all_of(Struct->elements(),
                [&](Type *Member) { return onlyScalar(Member) == First; })
             ? First
             : nullptr;
}

struct Window {
  int64_t Begin;
  int64_t End;
};

struct WindowSearch {
  const DataLayout &Layout;
  int64_t Offset;
  int64_t Step;
  bool InDeclaredArray;
  /// An allocation may give the last member more elements than its type has.
  bool MayBeOpenEnded;

  int64_t sizeOf(Type *Ty) const {
    return static_cast<int64_t>(Layout.getTypeAllocSize(Ty));
  }
  std::optional<Window> find(Type *Ty, int64_t Start) const;
};

/// The innermost array member of the struct at \p Start that the steps fit.
std::optional<Window> WindowSearch::find(Type *Ty, int64_t Start) const {
  auto *Struct = dyn_cast<StructType>(Ty);
  if (!Struct || Struct->isLiteral() || !Struct->isSized() ||
      Struct->getName().starts_with("union.") || Struct->elements().empty())
    return std::nullopt;
  const StructLayout &Members = *Layout.getStructLayout(Struct);
  unsigned Index = Members.getElementContainingOffset(Offset - Start);
  Type *Member = Struct->getElementType(Index);
  Type *Element = withoutArrays(Member);
  int64_t Begin = Start + static_cast<int64_t>(Members.getElementOffset(Index));
  int64_t Size = sizeOf(Element);
  if (Size == 0)
    return std::nullopt;
  // A struct of one type is often walked from its start like an array.
  if (!InDeclaredArray && Offset == Start && onlyScalar(Struct) &&
      Struct->getNumElements() > 1)
    return std::nullopt;
  if (auto Inner = find(Element, Begin + (Offset - Begin) / Size * Size))
    return Inner;
  if (!Member->isArrayTy() || Step % Size != 0)
    return std::nullopt;

  bool IsLast = Index + 1 == Struct->getNumElements();
  Window Found{Begin, Begin + sizeOf(Member)};
  if (MayBeOpenEnded && IsLast && Member->getArrayNumElements() <= 1)
    return Window{Begin, Endless};
  if (Step >= Found.End - Found.Begin || Offset >= Found.End)
    return std::nullopt;
  // This may just as well be the end of the array before it.
  if (!InDeclaredArray && Offset == Begin && Index > 0 &&
      withoutArrays(Struct->getElementType(Index - 1)) == Element &&
      Struct->getElementType(Index - 1)->isArrayTy())
    Found.Begin -= sizeOf(Struct->getElementType(Index - 1));
  return Found;
}

} // namespace

Offsets Object::step(const Offsets &From, int64_t Step,
                     bool InDeclaredArray) const {
  Step = std::abs(Step);
  if (Step == 0)
    return From;
  if (From.hasWindow() && Step < From.End - From.Begin)
    return From.steppedWithin(From.Begin, From.End, Step);
  if (!Element)
    return From.repeatedEvery(Step);

  bool Allocated = Is == Heap || Is == Foreign;
  WindowSearch Search{*Layout, From.First, Step, InDeclaredArray, Allocated};
  int64_t Size = Search.sizeOf(Element);
  // What follows the first struct in an allocation may be anything.
  if (Size == 0 || From.Period % Size != 0 ||
      (Allocated && (From.First < 0 || From.First > Size)))
    return From.repeatedEvery(Step);
  int64_t Start = Allocated ? 0 : From.First - wrap(From.First, Size);
  if (std::optional<Window> Found = Search.find(Element, Start))
    return From.steppedWithin(Found->Begin, Found->End, Step);
  return From.repeatedEvery(Step);
}

bool Object::declares(const Offsets &At, Type *Ty) const {
  auto Size = static_cast<int64_t>(
      Element ? Layout->getTypeAllocSize(Element).getFixedValue() : 0);
  if (Size == 0 || At.Period % Size != 0)
    return false;
  Type *Found = Element;
  APInt Offset(64, wrap(At.First, Size));
  while (Found->isAggregateType())
    if ((Found->isStructTy() && !cast<StructType>(Found)->isLiteral() &&
         Found->getStructName().starts_with("union.")) ||
        !Layout->getGEPIndexForOffset(Found, Offset))
      return false;
  return Found == Ty && Offset.isZero();
}

bool Copy::reads(const Region &Source) const {
  return Source.mayOverlap({From, Bytes.value_or(Endless)});
}

std::optional<SmallVector<Offsets, 2>> Copy::image(const Region &Source) const {
  const Offsets &At = Source.At;
  int64_t Length = Bytes.value_or(Endless);
  int64_t Period = std::gcd(At.Period, From.Period);
  SmallVector<Offsets, 2> Images;

  if (At.hasWindow() && !From.hasWindow() && !To.hasWindow() &&
      (Period == 0 || At.End - At.Begin < Period)) {
    // An array member arrives as one, cut to the bytes that are copied.
    int64_t Begin = At.Begin - From.First;
    Begin = Period ? wrap(Begin, Period) : Begin;
    auto Arrive = [&](int64_t Start) {
      int64_t Stop = std::min(Start + At.End - At.Begin, Length);
      Offsets First = Offsets::at(To.First + Start + At.First - At.Begin);
      if (Stop > 0 && Start < Length)
        Images.push_back(
            First
                .steppedWithin(To.First + std::max<int64_t>(Start, 0),
                               To.First + Stop, At.Stride)
                .repeatedEvery(
                    std::gcd(To.Period, Length > Period ? Period : 0)));
    };
    Arrive(Begin);
    if (Period != 0)
      Arrive(Begin - Period);
    return Images;
  }

  int64_t Step = std::gcd(Period, std::gcd(At.Stride, From.Stride));
  int64_t Distance = At.First - From.First;
  Distance = Step ? wrap(Distance, Step) : Distance;
  if (Distance < 0 || Distance + Source.Bytes > Length ||
      (Step != 0 && Distance + Source.Bytes > Step))
    return std::nullopt;
  Offsets First = To.shifted(Distance);
  if (Step == 0 || Distance + Step >= Length)
    Images.push_back(First);
  else if (Bytes && To.isSingle())
    Images.push_back(First.steppedWithin(To.First, To.First + Length, Step));
  else
    Images.push_back(Destination.step(First, Step, false));
  return Images;
}

} // namespace taffo
