#include "offload/DataEnvironment.h"
#include <cinttypes>
#include <cstring>
#include <utility>

namespace taffo::offload {

DeviceAddress DataEnvironment::allocateLike(const char *Host, uint64_t Bytes) {
  DeviceAddress Block = Board.allocate(Bytes, Host);
  if (!Block)
    fail("mapping %" PRIu64 " bytes exhausts the device's L3; map less at "
         "once, or enlarge accelerator.memories.l3 in the board's profile",
         Bytes);
  return Block;
}

DataEnvironment::Mapping *DataEnvironment::containing(const char *Host) {
  auto After = Mappings.upper_bound(Host);
  if (After == Mappings.begin())
    return nullptr;
  Mapping &Before = std::prev(After)->second;
  return Host < Before.Host + Before.Bytes ? &Before : nullptr;
}

DataEnvironment::Mapping *DataEnvironment::overlapping(const MapItem &Item) {
  Mapping *Found = containing(Item.Begin);
  if (auto After = Mappings.upper_bound(Item.Begin);
      !Found && After != Mappings.end() &&
      After->first < Item.Begin + Item.Bytes)
    Found = &After->second;
  if (!Found && Item.is(map::Present))
    fail("%" PRIu64 " bytes at %p have the 'present' modifier, but aren't "
         "mapped",
         Item.Bytes, static_cast<void *>(Item.Begin));
  return Found;
}

bool DataEnvironment::associate(char *Host, uint64_t Bytes,
                                Device::Symbol Storage) {
  if (overlapping({Host, Host, Bytes, 0}))
    return translate(Host) == Storage.Address;
  Mappings[Host] = {Host, Bytes, Storage.Address, Storage.Bytes, true};
  return true;
}

bool DataEnvironment::disassociate(const char *Host) {
  auto Found = Mappings.find(Host);
  if (Found == Mappings.end() || !Found->second.IsPermanent)
    return false;
  Mappings.erase(Found);
  return true;
}

DeviceAddress DataEnvironment::translate(const char *Host) {
  Mapping *Found = containing(Host);
  return Found ? Found->at(Host) : 0;
}

/// The mapping for a pointer that lies outside it: the base of a section such
/// as p[4:3], or the end of an array.
DataEnvironment::Mapping *DataEnvironment::indexedFrom(const char *Pointer) {
  auto After = Mappings.upper_bound(Pointer);
  if (After != Mappings.end() && After->second.Origin &&
      After->second.Origin <= Pointer)
    return &After->second;
  return containing(Pointer - 1);
}

DeviceAddress DataEnvironment::translateOrigin(const MapItem &Item) {
  Mapping *Found = overlapping(Item);
  if (!Found && Item.Begin && !Item.Bytes)
    Found = indexedFrom(Item.Begin);
  return Found ? Found->at(Item.origin()) : 0;
}

DataEnvironment::Mapping &DataEnvironment::findOrCreate(const MapItem &Item,
                                                        bool IsShared) {
  Mapping *Old = overlapping(Item);
  if (!Old)
    return Mappings[Item.Begin] = {.Host = Item.Begin,
                                   .Bytes = Item.Bytes,
                                   .Address =
                                       allocateLike(Item.Begin, Item.Bytes),
                                   .DeviceBytes = Item.Bytes,
                                   .IsShared = IsShared,
                                   .Origin = Item.origin(),
                                   .CreatedBy = Construct};
  bool Extends = Item.Begin < Old->Host ||
                 Item.Begin + Item.Bytes > Old->Host + Old->Bytes;
  // An implicit map of a whole array settles for the part that is there.
  if (Extends && !Item.is(map::Implicit))
    fail("a map of %" PRIu64 " bytes at %p overlaps an earlier one of %" PRIu64
         " bytes at %p; map the larger section first",
         Item.Bytes, static_cast<void *>(Item.Begin), Old->Bytes,
         static_cast<void *>(Old->Host));
  return *Old;
}

void DataEnvironment::writePointer(const Mapping &Where, char *Pointer,
                                   DeviceAddress Value) {
  uint64_t Room = Where.Address + Where.DeviceBytes - Where.at(Pointer);
  Board.write(Where.at(Pointer), &Value, std::min(Room, sizeof Value));
}

/// Copies the part of the bytes that is mapped. Attached pointers keep their
/// values on both sides.
void DataEnvironment::copy(Mapping &Where, char *Begin, uint64_t Bytes,
                           bool ToDevice) {
  char *End = std::min(Begin + Bytes, Where.Host + Where.Bytes);
  Begin = std::max(Begin, Where.Host);
  auto CopyUpTo = [&](char *Limit) {
    if (Begin >= Limit)
      return;
    if (Where.DeviceBytes != Where.Bytes)
      fail("a variable has %" PRIu64 " bytes on the host and %" PRIu64
           " on the device; use types of a fixed width",
           Where.Bytes, Where.DeviceBytes);
    if (ToDevice)
      Board.write(Where.at(Begin), Begin, Limit - Begin);
    else
      Board.read(Begin, Where.at(Begin), Limit - Begin);
  };
  for (auto Next = Where.Attached.lower_bound(Begin);
       Next != Where.Attached.end() && *Next < End; ++Next) {
    CopyUpTo(*Next);
    Begin = *Next + sizeof(void *);
  }
  CopyUpTo(End);
}

void DataEnvironment::attach(const MapItem &Item) {
  Mapping *Holder = containing(Item.Base);
  Mapping *Pointee = containing(Item.Begin);
  if (!Holder || !Pointee)
    return;
  Holder->Attached.insert(Item.Base);
  writePointer(*Holder, Item.Base, Pointee->at(Item.origin()));
}

void DataEnvironment::enter(std::span<const MapItem> Items, bool IsShared) {
  ++Construct;
  for (const MapItem &Item : Items) {
    if (!Item.hasStorage())
      continue;
    Mapping &Where = findOrCreate(Item, IsShared);
    if (Where.IsShared)
      Shared.insert(Where.Host);
    if (std::exchange(Where.CountedBy, Construct) != Construct)
      ++Where.References;
    if (Item.is(map::To) && !Where.IsShared &&
        (Where.CreatedBy == Construct || Item.is(map::Always)))
      copy(Where, Item.Begin, Item.Bytes, true);
  }
  for (const MapItem &Item : Items)
    if (Item.is(map::Attach | map::PointerAndObject) && !Item.is(map::Literal))
      attach(Item);
}

void DataEnvironment::exit(std::span<const MapItem> Items) {
  ++Construct;
  std::vector<std::pair<const MapItem *, Mapping *>> Mapped;
  for (const MapItem &Item : Items) {
    // Deleting a section of no length deletes the array around it.
    bool Counts = Item.hasStorage() || (!Item.Bytes && Item.is(map::Delete));
    Mapping *Where = Counts ? overlapping(Item) : nullptr;
    if (!Where)
      continue;
    Mapped.emplace_back(&Item, Where);
    if (Item.is(map::Delete))
      Where->References = 0;
    if (std::exchange(Where->CountedBy, Construct) != Construct &&
        Where->References)
      --Where->References;
  }
  std::set<const char *> Unused;
  for (auto [Item, Where] : Mapped) {
    bool IsLast = !Where->References && !Where->IsPermanent;
    if (Item->is(map::From) && !Where->IsShared &&
        (IsLast || Item->is(map::Always)))
      copy(*Where, Item->Begin, Item->Bytes, false);
    if (IsLast)
      Unused.insert(Where->Host);
  }
  for (const char *Host : Unused) {
    Shared.erase(Host);
    Board.free(Mappings.extract(Host).mapped().Address);
  }
}

void DataEnvironment::update(const MapItem &Item) {
  Mapping *Where = Item.hasStorage() ? overlapping(Item) : nullptr;
  if (Where && !Where->IsShared && Item.is(map::To | map::From))
    copy(*Where, Item.Begin, Item.Bytes, Item.is(map::To));
}

void DataEnvironment::shareWithDevice() {
  for (const char *Host : Shared) {
    Mapping &Where = Mappings[Host];
    copy(Where, Where.Host, Where.Bytes, true);
  }
}

void DataEnvironment::shareWithHost() {
  for (const char *Host : Shared) {
    Mapping &Where = Mappings[Host];
    // Only what has changed: the host's memory may be read-only.
    std::string Copy(Where.Bytes, '\0');
    Board.read(Copy.data(), Where.Address, Where.Bytes);
    for (char *Pointer : Where.Attached)
      memcpy(&Copy[Pointer - Host], Pointer, sizeof(void *));
    if (memcmp(Copy.data(), Host, Where.Bytes) != 0)
      memcpy(Where.Host, Copy.data(), Where.Bytes);
  }
}

} // namespace taffo::offload
