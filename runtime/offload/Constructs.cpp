// The calls that Clang emits on the host for OpenMP's target constructs.

#include "offload/Session.h"

namespace taffo::offload {
namespace {

struct Location;

/// A construct's list items, as Clang's parallel arrays.
struct ItemArrays {
  char **Bases, **Begins;
  const uint64_t *Sizes, *Types;
  void **Names, **Mappers;

  std::vector<MapItem> items(uint32_t Count) const {
    std::vector<MapItem> Items;
    for (uint32_t Index = 0; Index != Count; ++Index) {
      if (Mappers && Mappers[Index])
        fail("'declare mapper' isn't supported; map the members directly");
      MapItem Item{Bases[Index], Begins[Index], Sizes[Index], Types[Index]};
      // The size of a strided section counts its dimensions.
      if (!Item.is(map::NonContiguous))
        Item.Bytes = Item.narrowed(Item.Bytes);
      Items.push_back(Item);
    }
    return Items;
  }
};

/// The start of Clang's __tgt_kernel_arguments.
struct KernelArguments {
  uint32_t Version, Count;
  ItemArrays Arrays;
};

/// One dimension of a strided section, outermost first.
struct Dimension {
  /// In the last dimension, taffo puts the section's first element here.
  char *First;
  uint64_t Count, Stride;
};

/// The last dimension is the element, whose Stride is its size.
void updateStrided(DataEnvironment &Data, MapItem Item,
                   std::span<const Dimension> Dimensions) {
  const Dimension &Outer = Dimensions.front();
  if (Dimensions.size() == 1) {
    Item.Bytes = Item.narrowed(Outer.Count * Outer.Stride);
    return Data.update(Item);
  }
  for (uint64_t Index = 0; Index != Outer.Count;
       ++Index, Item.Begin += Item.narrowed(Outer.Stride))
    updateStrided(Data, Item, Dimensions.subspan(1));
}

/// The value of a kernel's parameter. Temporaries collects what to release.
uint64_t slotFor(const Session &Use, const MapItem &Item, Destination Where,
                 std::vector<DeviceAddress> &Temporaries) {
  if (Item.is(map::Literal))
    return reinterpret_cast<uintptr_t>(Item.Base);
  if (Item.is(map::Private)) {
    DeviceAddress Copy = Use.data().allocateLike(Item.Begin, Item.Bytes);
    Temporaries.push_back(Copy);
    if (Item.is(map::To))
      Use.board().write(Copy, Item.Begin, Item.Bytes);
    return Copy - (Item.Begin - Item.Base);
  }
  DeviceAddress Address = Use.data().translateOrigin(Item);
  if (!Address && Item.Begin && Where == Destination::SharedMemory)
    fail("BIGPULP_SVM is modelled by copying, so it can't follow the pointer "
         "%p; give its extent in a map clause",
         static_cast<void *>(Item.Begin));
  return Address;
}

void runKernel(const char *Name, std::span<const MapItem> Items,
               Destination Where) {
  Session Use;
  std::optional<Device::Symbol> Kernel = Use.board().find(Name);
  if (!Kernel)
    fail("the device image has no kernel '%s'", Name);
  Use.data().enter(Items, Where == Destination::SharedMemory);

  std::vector<DeviceAddress> Temporaries;
  std::vector<uint64_t> Slots;
  for (const MapItem &Item : Items)
    if (Item.is(map::Parameter))
      Slots.push_back(slotFor(Use, Item, Where, Temporaries));
  uint64_t SlotBytes = Slots.size() * sizeof(uint64_t);
  Temporaries.push_back(Use.data().allocateLike(nullptr, SlotBytes));
  if (SlotBytes)
    Use.board().write(Temporaries.back(), Slots.data(), SlotBytes);

  Use.data().shareWithDevice();
  Use.board().launch(Kernel->Address, Temporaries.back());
  Use.data().shareWithHost();
  for (DeviceAddress Temporary : Temporaries)
    Use.board().free(Temporary);
  Use.data().exit(Items);
}

void beginData(Destination Where, std::span<const MapItem> Items,
               char **Bases) {
  Session Use;
  Use.data().enter(Items, Where == Destination::SharedMemory);
  // For use_device_ptr and use_device_addr.
  for (const MapItem &Item : Items)
    if (DeviceAddress Address =
            Item.is(map::ReturnAddress) ? Use.data().translateOrigin(Item) : 0)
      Bases[&Item - Items.data()] = reinterpret_cast<char *>(Address);
}

void endData(Destination, std::span<const MapItem> Items, char **) {
  Session().data().exit(Items);
}

void updateData(Destination, std::span<const MapItem> Items, char **) {
  Session Use;
  for (MapItem Item : Items) {
    if (!Item.is(map::NonContiguous)) {
      Use.data().update(Item);
      continue;
    }
    std::span Dimensions(reinterpret_cast<Dimension *>(Item.Begin), Item.Bytes);
    Item.Begin = Dimensions.back().First;
    if (!Item.Begin)
      fail("a strided 'target update' must be compiled by taffo");
    updateStrided(Use.data(), Item, Dimensions);
  }
}

} // namespace

// Clang makes a `nowait` construct a task, so both forms can just do the work.
// The extra parameters of that form are unused.
#define DEFINE_DATA_CONSTRUCT(Name, Action)                                    \
  void __tgt_target_data_##Name##_mapper(                                      \
      Location *, int64_t DeviceNumber, uint32_t Count, char **Bases,          \
      char **Begins, uint64_t *Sizes, uint64_t *Types, void **Names,           \
      void **Mappers) {                                                        \
    ItemArrays Arrays = {Bases, Begins, Sizes, Types, Names, Mappers};         \
    if (Destination Where = destinationOf(DeviceNumber);                       \
        Where != Destination::Host)                                            \
      Action(Where, Arrays.items(Count), Bases);                               \
  }                                                                            \
  [[gnu::alias("__tgt_target_data_" #Name                                      \
               "_mapper")]] decltype(__tgt_target_data_##Name##_mapper)        \
      __tgt_target_data_##Name##_nowait_mapper;

extern "C" {

DEFINE_DATA_CONSTRUCT(begin, beginData)
DEFINE_DATA_CONSTRUCT(end, endData)
DEFINE_DATA_CONSTRUCT(update, updateData)

/// Any result but zero makes the caller run the region on the host. A kernel
/// that needs tables for its math functions takes them as a last parameter.
int __taffo_target_kernel(Location *, int64_t DeviceNumber, int32_t, int32_t,
                          const char *Name, KernelArguments *Arguments,
                          char *Tables, uint64_t Bytes) {
  Destination Where = destinationOf(DeviceNumber);
  if (Where == Destination::Host)
    return 1;
  std::vector<MapItem> Items = Arguments->Arrays.items(Arguments->Count);
  if (Tables)
    Items.push_back(
        {Tables, Tables, Bytes, map::Private | map::To | map::Parameter});
  runKernel(Name, Items, Where);
  return 0;
}

int __tgt_target_kernel(Location *At, int64_t DeviceNumber, int32_t Teams,
                        int32_t Threads, const char *Name,
                        KernelArguments *Arguments) {
  return __taffo_target_kernel(At, DeviceNumber, Teams, Threads, Name,
                               Arguments, nullptr, 0);
}
}

} // namespace taffo::offload
