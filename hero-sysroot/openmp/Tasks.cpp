// Tasks run at once, on the thread that creates them. That meets every
// dependence, and leaves nothing to wait for.

#include "openmp/Team.h"
#include <stdlib.h>

namespace taffo::openmp {
namespace {

struct Task;
using Routine = int32_t (*)(int32_t, Task *);

/// The start of Clang's record, which goes on with the task's private data.
struct Task {
  void *Shared;
  Routine Body;
  int32_t Part;
  Routine Destroy;
};

/// Stands before the record.
struct alignas(2 * sizeof(void *)) Header {
  bool HasDestructors;
  /// An untied task submits itself again at each scheduling point.
  unsigned Submissions;
};

Header &headerOf(Task *Record) {
  return reinterpret_cast<Header *>(Record)[-1];
}

} // namespace

extern "C" {

Task *__kmpc_omp_task_alloc(Location *, int32_t, int32_t Flags,
                            size_t RecordBytes, size_t SharedBytes,
                            Routine Body) {
  constexpr int32_t DestructorsFlag = 8;
  RecordBytes = __builtin_align_up(RecordBytes, alignof(Header));
  auto *Front =
      static_cast<Header *>(malloc(sizeof(Header) + RecordBytes + SharedBytes));
  if (!Front)
    abort();
  *Front = {(Flags & DestructorsFlag) != 0, 0};
  auto *Record = reinterpret_cast<Task *>(Front + 1);
  *Record = {reinterpret_cast<char *>(Record) + RecordBytes, Body, 0, nullptr};
  return Record;
}

Task *__kmpc_omp_target_task_alloc(Location *Where, int32_t Id, int32_t Flags,
                                   size_t RecordBytes, size_t SharedBytes,
                                   Routine Body, int64_t) {
  return __kmpc_omp_task_alloc(Where, Id, Flags, RecordBytes, SharedBytes,
                               Body);
}

void __kmpc_omp_task_begin_if0(Location *, int32_t, Task *Record) {
  ++headerOf(Record).Submissions;
}

void __kmpc_omp_task_complete_if0(Location *, int32_t Id, Task *Record) {
  Header &Front = headerOf(Record);
  if (--Front.Submissions)
    return;
  if (Front.HasDestructors)
    Record->Destroy(Id, Record);
  free(&Front);
}

int32_t __kmpc_omp_task(Location *Where, int32_t Id, Task *Record) {
  __kmpc_omp_task_begin_if0(Where, Id, Record);
  Record->Body(Id, Record);
  __kmpc_omp_task_complete_if0(Where, Id, Record);
  return 0;
}

int32_t __kmpc_omp_task_with_deps(Location *Where, int32_t Id, Task *Record,
                                  int32_t, void *, int32_t, void *) {
  return __kmpc_omp_task(Where, Id, Record);
}

int32_t __kmpc_omp_taskwait(Location *, int32_t) { return 0; }
int32_t __kmpc_omp_taskyield(Location *, int32_t, int) { return 0; }
void __kmpc_omp_taskwait_deps_51(Location *, int32_t, int32_t, void *, int32_t,
                                 void *, int32_t) {}
void __kmpc_taskgroup(Location *, int32_t) {}
void __kmpc_end_taskgroup(Location *, int32_t) {}
}

} // namespace taffo::openmp
