// Sorts batches into classes, and takes each class through its stages.
//
// One lock guards the table. It is never held while a kernel runs or a version
// is made; a call owns a share of its version, which may be dropped meanwhile.

#include "Jit.h"
#include "Policy.h"

#include <atomic>
#include <bit>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <mutex>
#include <span>
#include <stdexcept>
#include <taffo/autotune.h>
#include <thread>
#include <unistd.h>
#include <unordered_map>

namespace taffo::autotune::detail {
namespace {

using Clock = std::chrono::steady_clock;

std::span<const Range> rangesOf(const Class &Of) {
  return {Of.Ranges, Of.Count};
}

/// Hashes and compares classes whose names point into the kernel's description.
struct ClassKeys {
  size_t operator()(const Class &Of) const {
    constexpr uint64_t Odd = 0x9e3779b97f4a7c15;
    auto Hash = static_cast<uint64_t>(Of.Tag);
    for (const Range &Each : rangesOf(Of))
      for (double End : {Each.Lo, Each.Hi})
        Hash = std::rotl(Hash * Odd, 1) ^ std::bit_cast<uint64_t>(End);
    return Hash;
  }
  bool operator()(const Class &A, const Class &B) const {
    return A.Tag == B.Tag &&
           std::ranges::equal(rangesOf(A), rangesOf(B), [](Range X, Range Y) {
             return X.Name == Y.Name && X.Lo == Y.Lo && X.Hi == Y.Hi;
           });
  }
};

std::string spell(const Class &Of) {
  auto Number = [](double X) {
    char Digits[32];
    return std::string(Digits, std::to_chars(Digits, std::end(Digits), X).ptr);
  };
  std::string Text;
  for (const Range &Each : rangesOf(Of))
    Text.append(Text.empty() ? "" : " ")
        .append(Each.Name)
        .append("=" + Number(Each.Lo) + ":" + Number(Each.Hi));
  return Text;
}

[[noreturn]] void refuse(const Kernel &Served, const std::string &Why) {
  throw std::invalid_argument("taffo: kernel '" + std::string(Served.Name) +
                              "': " + Why);
}

const Variable &lookUp(const Kernel &Served, const char *Name, bool AsInput) {
  const Variable *Found = findVariable(Served, Name);
  if (Found && (!AsInput || Found->FieldCount != 0))
    return *Found;
  std::string Known;
  for (const Variable &Each : std::span(Served.Variables, Served.VariableCount))
    if (!AsInput || Each.FieldCount != 0)
      Known.append(" ").append(Each.Name);
  refuse(Served, std::string(AsInput ? "no input" : "no variable") +
                     " is called '" + Name + "'; it has" + Known);
}

uint64_t chooseInputs(const Kernel &Served, const Options &Settings) {
  if (Served.VersionCount != 0)
    refuse(Served, "it was built with CLASSES; call it through a Dispatcher");
  // Nearer to one, powers are no longer told apart.
  constexpr double LeastBase = 1.001;
  if (!std::isfinite(Settings.Base) || Settings.Base < LeastBase)
    refuse(Served, "Base must be at least 1.001");
  if (std::isnan(Settings.Patience) || Settings.Patience < 0 ||
      Settings.MaxClasses == 0)
    refuse(Served, "Patience must be at least 0, and MaxClasses at least 1");
  uint64_t Chosen = Settings.Inputs.empty() ? Served.Chosen : 0;
  for (const std::string &Name : Settings.Inputs)
    Chosen |=
        uint64_t{1} << (&lookUp(Served, Name.c_str(), true) - Served.Variables);
  if (std::popcount(Chosen) > static_cast<int>(MaxRanges))
    refuse(Served, "choose at most " + std::to_string(MaxRanges) + " inputs");
  return Chosen;
}

struct Record {
  ClassStatus Status;
  std::shared_ptr<const Code> Version;
  Trial Race;
  double FloatSeconds = 0;
  uint64_t Declined = 0;
  uint64_t FirstUse = 0;
  uint64_t LastUse = 0;
};

/// How one batch is to be served.
struct Ticket {
  std::shared_ptr<const Code> Version;
  bool IsTimed = false;
};

} // namespace

class MadeVersions::Engine {
public:
  Engine(const Kernel &Served, Classifier Own, const Options &Settings)
      : Served(Served), Own(Own), Settings(Settings),
        Chosen(chooseInputs(Served, Settings)), Rules(Settings.Patience) {}
  ~Engine();

  void serve(const Argument *Arguments, void *Result);
  void wait();
  std::vector<ClassStatus> classes() const;
  /// Whether its thread was left behind by a fork.
  bool isOrphaned() const { return Worker.joinable() && WorksIn != getpid(); }

private:
  Class classOf(const Argument *Arguments) const;
  bool normalize(Class &Batch) const;
  void serveTimed(const Class &Batch, const Code *Version,
                  const Argument *Arguments, void *Result);
  Ticket admit(const Class &Batch);
  void noteDeclining(const Class &Batch);
  void noteTime(const Class &Batch, bool IsVersion, double Seconds,
                size_t Bytes);
  void work();

  // These need the lock.
  Record *remember(const Class &Batch);
  void request(const Class &Batch, Record &Of);
  void install(Record &Of, Compiled Made);
  void drop(Record &Of, Stage Next, std::string Reason = {});

  const Kernel &Served;
  const Classifier Own;
  const Options Settings;
  const uint64_t Chosen;
  std::atomic<int> ToSkip = 0;

  mutable std::mutex Lock;
  std::unordered_map<Class, Record, ClassKeys, ClassKeys> Records;
  Policy Rules;
  uint64_t Batches = 0;
  uint64_t FloatStreak = 0;
  size_t KeptBytes = 0;
  /// Its front is being compiled.
  std::deque<Class> Queue;
  std::condition_variable Changed;
  bool IsStopping = false;
  std::thread Worker;
  pid_t WorksIn = 0;
};

MadeVersions::Engine::~Engine() {
  {
    std::scoped_lock Guard(Lock);
    IsStopping = true;
  }
  Changed.notify_all();
  if (Worker.joinable())
    Worker.join();
}

Class MadeVersions::Engine::classOf(const Argument *Arguments) const {
  return Own.Function ? Own.Call(Own.Function, Arguments)
                      : measure(Served, Chosen, Arguments);
}

/// Makes \p Batch a key of the table; false if no version could serve it.
bool MadeVersions::Engine::normalize(Class &Batch) const {
  if (Batch.Count > MaxRanges)
    refuse(Served, "a class has over " + std::to_string(MaxRanges) + " ranges");
  for (Range &Each : std::span(Batch.Ranges, Batch.Count)) {
    auto IsUsable = [&] {
      return std::isfinite(Each.Lo) && std::isfinite(Each.Hi) &&
             Each.Lo <= Each.Hi;
    };
    if (Own.Function)
      Each.Name = lookUp(Served, Each.Name, false).Name;
    else if (IsUsable())
      std::tie(Each.Lo, Each.Hi) =
          roundOutward(Each.Lo, Each.Hi, Settings.Base);
    if (!IsUsable())
      return false;
    // The two zeros must hash alike.
    Each.Lo += 0.0;
    Each.Hi += 0.0;
  }
  return true;
}

void MadeVersions::Engine::serve(const Argument *Arguments, void *Result) {
  constexpr auto Relaxed = std::memory_order_relaxed;
  if (Served.Bitcode &&
      (ToSkip.load(Relaxed) <= 0 || ToSkip.fetch_sub(1, Relaxed) <= 0))
    if (Class Batch = classOf(Arguments); normalize(Batch)) {
      auto [Version, IsTimed] = admit(Batch);
      if (IsTimed)
        return serveTimed(Batch, Version.get(), Arguments, Result);
      if (Version && Version->Tuned.Run(Arguments, Result))
        return;
      if (Version)
        noteDeclining(Batch);
    }
  Served.Float(Arguments, Result);
}

void MadeVersions::Engine::serveTimed(const Class &Batch, const Code *Version,
                                      const Argument *Arguments, void *Result) {
  Clock::time_point Start = Clock::now();
  // A version must also win back the search for its class, which float is
  // spared.
  if (Version)
    classOf(Arguments);
  if (!Version || !Version->Tuned.Run(Arguments, Result)) {
    Served.Float(Arguments, Result);
    if (Version)
      noteDeclining(Batch);
  }
  std::chrono::duration<double> Taken = Clock::now() - Start;
  size_t Bytes = 1;
  for (const Argument &Each : std::span(Arguments, Served.ParameterCount))
    Bytes += Each.Bytes;
  noteTime(Batch, Version != nullptr, Taken.count(), Bytes);
}

Ticket MadeVersions::Engine::admit(const Class &Batch) {
  std::scoped_lock Guard(Lock);
  auto Known = Records.find(Batch);
  Record *Of = Known == Records.end() ? remember(Batch) : &Known->second;
  if (!Of)
    return {};
  Of->LastUse = ++Batches;
  Stage Is = Of->Status.Is;
  FloatStreak = Is == Stage::Float ? FloatStreak + 1 : 0;
  if (FloatStreak != 0)
    ToSkip.store(batchesToSkip(FloatStreak, KeptBytes != 0),
                 std::memory_order_relaxed);
  bool IsTuned =
      Is == Stage::Tuned || (Is == Stage::OnTrial && Of->Race.wantsVersion());
  ++(IsTuned ? Of->Status.TunedBatches : Of->Status.FloatBatches);
  return {IsTuned ? Of->Version : nullptr,
          Is == Stage::Waiting || Is == Stage::OnTrial};
}

/// Null if the table is full of classes that wait for the compiler.
Record *MadeVersions::Engine::remember(const Class &Batch) {
  if (Records.size() >= Settings.MaxClasses) {
    // Forgetting a quarter at once keeps a stream of new classes cheap.
    std::vector<uint64_t> Uses;
    for (const auto &[Key, Each] : Records)
      if (Each.Status.Is != Stage::Compiling)
        Uses.push_back(Each.LastUse);
    if (Uses.empty())
      return nullptr;
    auto Last = Uses.begin() + std::ssize(Uses) / 4;
    std::nth_element(Uses.begin(), Last, Uses.end());
    std::erase_if(Records, [&](const auto &Entry) {
      const Record &Each = Entry.second;
      bool IsOld = Each.LastUse <= *Last && Each.Status.Is != Stage::Compiling;
      KeptBytes -= IsOld ? Each.Status.Bytes : 0;
      return IsOld;
    });
  }
  Record &New = Records[Batch];
  New.FirstUse = Batches;
  return &New;
}

void MadeVersions::Engine::noteDeclining(const Class &Batch) {
  std::scoped_lock Guard(Lock);
  auto Known = Records.find(Batch);
  // The class may have been forgotten since, and even have come back.
  if (Known == Records.end() || Known->second.Status.TunedBatches == 0)
    return;
  Record &Of = Known->second;
  --Of.Status.TunedBatches;
  ++Of.Status.FloatBatches;
  if (declinesTooOften(Of.Status.TunedBatches, ++Of.Declined) && Of.Version)
    drop(Of, Stage::Float, "too many batches have other integers");
}

void MadeVersions::Engine::noteTime(const Class &Batch, bool IsVersion,
                                    double Seconds, size_t Bytes) {
  std::scoped_lock Guard(Lock);
  auto Known = Records.find(Batch);
  if (Known == Records.end())
    return;
  Record &Of = Known->second;
  if (Of.Status.Is == Stage::Waiting) {
    Of.FloatSeconds += Seconds;
    if (Rules.wouldHavePaid(Of.FloatSeconds))
      request(Batch, Of);
  }
  if (Of.Status.Is != Stage::OnTrial)
    return;
  Of.Race.add(IsVersion, Seconds / static_cast<double>(Bytes));
  if (std::optional<double> Relative = Of.Race.relativeTime()) {
    Of.Status.RelativeTime = *Relative;
    Rules.learnGain(*Relative < 1 ? 1 - *Relative : 0);
    if (*Relative < Trial::ToWin)
      Of.Status.Is = Stage::Tuned;
    else
      drop(Of, Stage::Float, "its version proved no faster");
  }
}

void MadeVersions::Engine::request(const Class &Batch, Record &Of) {
  if (isOrphaned())
    return drop(Of, Stage::Float, "versions are made only before a fork");
  if (!Worker.joinable()) {
    // The program's signals are for its own threads.
    sigset_t All, Before;
    sigfillset(&All);
    pthread_sigmask(SIG_SETMASK, &All, &Before);
    try {
      WorksIn = getpid();
      Worker = std::thread([this] { work(); });
    } catch (const std::system_error &Problem) {
      drop(Of, Stage::Float, std::string("no thread: ") + Problem.what());
    }
    pthread_sigmask(SIG_SETMASK, &Before, nullptr);
    if (!Worker.joinable())
      return;
  }
  Queue.push_back(Batch);
  Of.Status.Is = Stage::Compiling;
  Changed.notify_all();
}

void MadeVersions::Engine::work() {
  std::unique_lock Guard(Lock);
  while (true) {
    Changed.wait(Guard, [&] { return IsStopping || !Queue.empty(); });
    if (IsStopping)
      return;
    Class Next = Queue.front();
    Guard.unlock();
    Compiled Made = compile(Served, Next, Settings.Base);
    Guard.lock();
    install(Records.at(Next), std::move(Made));
    Queue.pop_front();
    Changed.notify_all();
  }
}

void MadeVersions::Engine::install(Record &Of, Compiled Made) {
  Of.Status.CompileSeconds = Made.Seconds;
  Rules.learnCompileTime(Made.Seconds);
  if (!Made.Version || Made.Version->Bytes > Settings.MaxBytes) {
    Rules.learnGain(0);
    return drop(Of, Stage::Float,
                Made.Version ? "its version is larger than MaxBytes"
                             : std::move(Made.Reason));
  }
  while (KeptBytes + Made.Version->Bytes > Settings.MaxBytes) {
    auto Oldest = std::ranges::min_element(Records, {}, [](const auto &Entry) {
      return Entry.second.Version ? Entry.second.LastUse : UINT64_MAX;
    });
    drop(Oldest->second, Stage::Waiting);
  }
  Of.Version = std::move(Made.Version);
  Of.Status.Bytes = Of.Version->Bytes;
  Of.Status.Is = Of.Version->MustBeFaster ? Stage::OnTrial : Stage::Tuned;
  KeptBytes += Of.Status.Bytes;
}

/// A class that waits again has to earn its version anew.
void MadeVersions::Engine::drop(Record &Of, Stage Next, std::string Reason) {
  KeptBytes -= std::exchange(Of.Status.Bytes, 0);
  Of.Version.reset();
  Of.Race = {};
  Of.FloatSeconds = 0;
  Of.Status.Is = Next;
  Of.Status.Reason = std::move(Reason);
}

void MadeVersions::Engine::wait() {
  std::unique_lock Guard(Lock);
  Changed.wait(Guard, [&] { return Queue.empty() || isOrphaned(); });
}

std::vector<ClassStatus> MadeVersions::Engine::classes() const {
  std::scoped_lock Guard(Lock);
  std::vector<const decltype(Records)::value_type *> Order;
  Order.reserve(Records.size());
  for (const auto &Entry : Records)
    Order.push_back(&Entry);
  std::ranges::sort(Order, {},
                    [](const auto *Entry) { return Entry->second.FirstUse; });
  std::vector<ClassStatus> Result;
  for (const auto *Entry : Order) {
    ClassStatus &New = Result.emplace_back(Entry->second.Status);
    New.Ranges = spell(Entry->first);
    New.Tag = Entry->first.Tag;
  }
  return Result;
}

MadeVersions::MadeVersions(const Kernel &Served, Classifier Own,
                           const Options &Settings)
    : Inside(new Engine(Served, Own, Settings)) {}

MadeVersions::~MadeVersions() {
  // There is no thread to join, and nobody would answer its condition.
  if (!Inside->isOrphaned())
    delete Inside;
}

void MadeVersions::serve(const Argument *Arguments, void *Result) {
  Inside->serve(Arguments, Result);
}

void MadeVersions::wait() { Inside->wait(); }

std::vector<ClassStatus> MadeVersions::classes() const {
  return Inside->classes();
}

} // namespace taffo::autotune::detail
