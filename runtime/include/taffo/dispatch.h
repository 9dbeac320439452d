// Calls a kernel through the versions that were built for it ahead of time; see
// docs/autotuning.md. It needs C++17, and no C++ library.
//
//   TAFFO_KERNEL(filter);
//   taffo::autotune::Dispatcher<filter> Filter;
//   Filter(samples, {output, count}, count);

#ifndef TAFFO_DISPATCH_H
#define TAFFO_DISPATCH_H

#include "kernel.h"

/// Declares, at global scope, that taffo_add_kernel has built \p Function.
#define TAFFO_KERNEL(Function)                                                 \
  extern "C" const taffo::autotune::detail::Kernel taffo_kernel_##Function;    \
  template <> struct taffo::autotune::detail::DeclaredKernel<Function> {       \
    static const Kernel &get() { return taffo_kernel_##Function; }             \
  }

namespace taffo::autotune {

/// The batches that share a version.
struct Class {
  /// Says that the variable \p Name of the kernel stays in [\p Lo, \p Hi].
  Class &with(const char *Name, double Lo, double Hi) {
    if (Count < detail::MaxRanges)
      Ranges[Count] = {Name, Lo, Hi};
    ++Count;
    return *this;
  }
  /// Keeps batches apart that have the same ranges, but run differently.
  Class &tagged(long Value) {
    Tag = Value;
    return *this;
  }

  // Not defaulted, or Class() would clear every range at each call.
  Class() {}
  unsigned Count = 0;
  long Tag = 0;
  detail::Range Ranges[detail::MaxRanges];
};

/// What stands for a pointer in a call: an array, a contiguous container, or
/// `{pointer, count}`. It must cover all that the kernel reads or writes.
template <class T> struct Array {
  template <class Size>
  Array(T *First, Size Count)
      : First(First), Count(static_cast<size_t>(Count)) {}
  template <size_t Size> Array(T (&All)[Size]) : First(All), Count(Size) {}
  template <class Container,
            class = decltype(static_cast<const Container *>(nullptr)->size())>
  Array(const Container &All) : First(All.data()), Count(All.size()) {}
  template <class Container,
            class = decltype(static_cast<Container *>(nullptr)->size())>
  Array(Container &All) : First(All.data()), Count(All.size()) {}

  T *First;
  size_t Count;
};

namespace detail {

template <auto Function> struct DeclaredKernel {
  // NOLINTNEXTLINE(misc-redundant-expression): false only once instantiated.
  static_assert(Function != Function, "write TAFFO_KERNEL(function); first");
};

template <class T> struct Passing {
  using Type = T;
  static Argument pack(T &Value) { return {&Value, sizeof Value}; }
  static T unpack(const Argument &From) {
    return *static_cast<T *>(From.Address);
  }
};

template <class T> struct Passing<T *> {
  using Type = Array<T>;
  static Argument pack(Array<T> All) {
    return {const_cast<void *>(static_cast<const void *>(All.First)),
            All.Count * sizeof(T)};
  }
  static T *unpack(const Argument &From) {
    return static_cast<T *>(From.Address);
  }
};

/// The user's function for classes, less its type.
struct Classifier {
  void (*Function)() = nullptr;
  Class (*Call)(void (*)(), const Argument *) = nullptr;
};

template <class T> struct Returned {
  T Value;
  T get() const { return Value; }
};
template <> struct Returned<void> {
  void get() const {}
};

template <size_t... Indices> struct Sequence {};
template <size_t Count, size_t... Indices>
struct Counting : Counting<Count - 1, Count - 1, Indices...> {};
template <size_t... Indices> struct Counting<0, Indices...> {
  using Type = Sequence<Indices...>;
};

/// Gives \p Server the kernel's own signature.
template <class Server, class Result, class... Parameters>
class Callable : public Server {
public:
  /// Takes the kernel's arguments, and gives their class.
  using ClassFunction = Class (*)(Parameters...);

  Result operator()(typename Passing<Parameters>::Type... Passed) {
    const Argument Arguments[] = {Passing<Parameters>::pack(Passed)...};
    Returned<Result> Answer;
    this->serve(Arguments, &Answer);
    return Answer.get();
  }

protected:
  template <class... Settings>
  Callable(const Kernel &Served, ClassFunction Own, const Settings &...With)
      : Server(Served, {reinterpret_cast<void (*)()>(Own), classify}, With...) {
  }

private:
  template <size_t... Indices>
  static Class apply(ClassFunction Own, const Argument *Arguments,
                     Sequence<Indices...> /*Order*/) {
    return Own(Passing<Parameters>::unpack(Arguments[Indices])...);
  }
  static Class classify(void (*Own)(), const Argument *Arguments) {
    return apply(reinterpret_cast<ClassFunction>(Own), Arguments,
                 typename Counting<sizeof...(Parameters)>::Type());
  }
};

template <class Server, class Result, class... Parameters>
Callable<Server, Result, Parameters...> callableFor(Result (*)(Parameters...));
template <class Server, auto Function>
using CallableFor = decltype(callableFor<Server>(Function));

class ListedVersions {
public:
  /// How many batches a version has served, and how many float has.
  unsigned tunedBatches() const { return Batches[1]; }
  unsigned floatBatches() const { return Batches[0]; }

protected:
  ListedVersions(const Kernel &Served, Classifier Own)
      : Served(Served), Own(Own) {}
  void serve(const Argument *Arguments, void *Result);

private:
  const Kernel &Served;
  Classifier Own;
  unsigned Batches[2] = {};
};

/// The exact range of each variable in the set \p Chosen. One without numbers
/// is left out, and one with a NaN has a NaN at an end.
Class measure(const Kernel &Served, uint64_t Chosen, const Argument *Arguments);
/// Null if the kernel has no such variable.
const Variable *findVariable(const Kernel &Served, const char *Name);

} // namespace detail

/// Serves each batch with the first listed class that holds it and is at most
/// ten times as large, and otherwise with float.
template <auto Function>
class Dispatcher
    : public detail::CallableFor<detail::ListedVersions, Function> {
  using Base = detail::CallableFor<detail::ListedVersions, Function>;

public:
  explicit Dispatcher(typename Base::ClassFunction Own = nullptr)
      : Base(detail::DeclaredKernel<Function>::get(), Own) {}
};

} // namespace taffo::autotune

#endif // TAFFO_DISPATCH_H
