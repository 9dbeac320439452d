// What serving a batch takes on any board: its ranges, and a listed class for
// them.

#include <taffo/dispatch.h>

namespace taffo::autotune::detail {
namespace {

template <class T> struct Extremes {
  T Least;
  T Most;
};

/// Reorders the bits of a real so that integers compare as the reals do, with
/// NaNs outermost. That is fast without an FPU, and is its own inverse.
template <class Bits> Bits ordered(Bits X) {
  constexpr Bits Magnitude = ~(Bits{1} << (8 * sizeof X - 1));
  return X ^ (X >> (8 * sizeof X - 1) & Magnitude);
}

/// Not inlined, and on a board not unrolled: all ten of these are linked.
template <class T, bool IsReal>
[[gnu::noinline]] Extremes<T> scan(const Field &Of, const Argument &In) {
  size_t Elements = In.Bytes / Of.ElementBytes, Count = Of.Count;
  if (Count * sizeof(T) == Of.ElementBytes) {
    Count *= Elements;
    Elements = 1;
  }
  auto Read = [](const char *At) {
    T X;
    __builtin_memcpy(&X, __builtin_assume_aligned(At, alignof(T)), sizeof X);
    if constexpr (IsReal)
      X = ordered(X);
    return X;
  };
  const char *At = static_cast<const char *>(In.Address) + Of.Offset;
  T Least = Read(At), Most = Least;
#pragma nounroll
  for (size_t Element = 0; Element < Elements; ++Element)
#if !__STDC_HOSTED__
#pragma nounroll
#endif
    for (size_t I = 0; I < Count; ++I) {
      T X = Read(At + Element * Of.ElementBytes + I * sizeof(T));
      Least = X < Least ? X : Least;
      Most = X > Most ? X : Most;
    }
  return {Least, Most};
}

template <class Real, class Bits>
Extremes<double> scanReals(const Field &Of, const Argument &In) {
  auto [Least, Most] = scan<Bits, true>(Of, In);
  return {__builtin_bit_cast(Real, ordered(Least)),
          __builtin_bit_cast(Real, ordered(Most))};
}

template <class Signed, class Unsigned>
Extremes<double> scanIntegers(const Field &Of, const Argument &In) {
  auto Widen = [](auto Found) -> Extremes<double> {
    return {static_cast<double>(Found.Least), static_cast<double>(Found.Most)};
  };
  return Of.Is == Field::Signed ? Widen(scan<Signed, false>(Of, In))
                                : Widen(scan<Unsigned, false>(Of, In));
}

[[gnu::noinline]] Extremes<double> rangeOf(const Field &Of,
                                           const Argument &In) {
  // A packed struct's members have no class, and so are left to float.
  if (((reinterpret_cast<uintptr_t>(In.Address) + Of.Offset) |
       Of.ElementBytes) &
      (Of.NumberBytes - 1))
    return {__builtin_nan(""), __builtin_nan("")};
  bool IsReal = Of.Is == Field::Real;
  switch (Of.NumberBytes) {
  case 1:
    return scanIntegers<int8_t, uint8_t>(Of, In);
  case 2:
    return scanIntegers<int16_t, uint16_t>(Of, In);
  case 4:
    return IsReal ? scanReals<float, int32_t>(Of, In)
                  : scanIntegers<int32_t, uint32_t>(Of, In);
  default:
    return IsReal ? scanReals<double, int64_t>(Of, In)
                  : scanIntegers<int64_t, uint64_t>(Of, In);
  }
}

bool isSameName(const char *A, const char *B) {
  return A == B || __builtin_strcmp(A, B) == 0;
}

double magnitude(const Range &Of) { return -Of.Lo > Of.Hi ? -Of.Lo : Of.Hi; }

bool fits(const Kernel &Served, const Range &Batch, const Range &Listed) {
  if (!(Batch.Lo >= Listed.Lo && Batch.Hi <= Listed.Hi))
    return false;
  // Small numbers would starve in the formats of large ones; integers are
  // exact.
  const Variable *Of = findVariable(Served, Listed.Name);
  return (Of->FieldCount != 0 && Of->Fields->Is != Field::Real) ||
         magnitude(Batch) * ListedSlack >= magnitude(Listed);
}

bool holds(const Kernel &Served, const Version &Listed, const Class &Batch) {
  if (Batch.Count > MaxRanges)
    return false;
  for (unsigned I = 0; I < Batch.Count; ++I) {
    const Range &Each = Batch.Ranges[I];
    if (!findVariable(Served, Each.Name))
      return false;
    for (unsigned J = 0; J < Listed.RangeCount; ++J)
      if (isSameName(Each.Name, Listed.Ranges[J].Name) &&
          !fits(Served, Each, Listed.Ranges[J]))
        return false;
  }
  return true;
}

} // namespace

const Variable *findVariable(const Kernel &Served, const char *Name) {
  for (unsigned I = 0; I < Served.VariableCount; ++I)
    if (isSameName(Served.Variables[I].Name, Name))
      return &Served.Variables[I];
  return nullptr;
}

Class measure(const Kernel &Served, uint64_t Chosen,
              const Argument *Arguments) {
  Class Result;
  for (const Variable *Each = Served.Variables; Chosen; Chosen >>= 1, ++Each) {
    const Argument &In = Arguments[Each->Parameter];
    if ((Chosen & 1) == 0 || In.Bytes < Each->Fields->ElementBytes)
      continue;
    Extremes<double> All = rangeOf(Each->Fields[0], In);
    for (unsigned I = 1; I < Each->FieldCount; ++I) {
      auto [Least, Most] = rangeOf(Each->Fields[I], In);
      if (Least < All.Least || __builtin_isnan(Least))
        All.Least = Least;
      if (Most > All.Most || __builtin_isnan(Most))
        All.Most = Most;
    }
    Result.with(Each->Name, All.Least, All.Most);
  }
  return Result;
}

void ListedVersions::serve(const Argument *Arguments, void *Result) {
  bool IsTuned = false;
  if (Served.VersionCount != 0) {
    Class Batch = Own.Function ? Own.Call(Own.Function, Arguments)
                               : measure(Served, Served.Chosen, Arguments);
    for (unsigned I = 0; I < Served.VersionCount; ++I)
      if (holds(Served, Served.Versions[I], Batch)) {
        IsTuned =
            Served.Versions[I].Run && Served.Versions[I].Run(Arguments, Result);
        break;
      }
  }
#if __GCC_ATOMIC_INT_LOCK_FREE == 2
  __atomic_fetch_add(&Batches[IsTuned], 1, __ATOMIC_RELAXED);
#else
  ++Batches[IsTuned];
#endif
  if (!IsTuned)
    Served.Float(Arguments, Result);
}

} // namespace taffo::autotune::detail
