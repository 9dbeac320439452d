// OpenMP's device data environment: which host memory has a copy on the device,
// and for how long.

#ifndef TAFFO_OFFLOAD_DATAENVIRONMENT_H
#define TAFFO_OFFLOAD_DATAENVIRONMENT_H

#include "offload/Device.h"
#include <map>
#include <set>
#include <span>
#include <vector>

namespace taffo::offload {

/// The bits of Clang's map types.
namespace map {
constexpr uint64_t To = 0x1, From = 0x2, Always = 0x4, Delete = 0x8,
                   PointerAndObject = 0x10, Parameter = 0x20,
                   ReturnAddress = 0x40, Private = 0x80, Literal = 0x100,
                   Implicit = 0x200, Present = 0x1000, Attach = 0x4000,
                   NonContiguous = 0x100000000000;
/// Two bits of taffo's own: how many times it has halved the item's elements.
/// Clang's sizes and strides are still those of the source's types.
constexpr unsigned HalvingsBit = 40;
} // namespace map

/// One list item of a construct.
struct MapItem {
  /// What the program indexes from; with PointerAndObject or Attach, the
  /// address of that pointer.
  char *Base;
  char *Begin;
  uint64_t Bytes;
  uint64_t Type;

  bool is(uint64_t Bits) const { return Type & Bits; }
  uint64_t narrowed(uint64_t SourceBytes) const {
    return SourceBytes >> (Type >> map::HalvingsBit & 3);
  }
  bool hasStorage() const {
    return Bytes && !is(map::Private | map::Literal | map::Attach);
  }
  char *origin() const {
    return is(map::PointerAndObject | map::Attach)
               ? *reinterpret_cast<char **>(Base)
               : Base;
  }
};

class DataEnvironment {
public:
  explicit DataEnvironment(Device &Board) : Board(Board) {}

  /// Pairs host memory with device memory that outlives every construct.
  bool associate(char *Host, uint64_t Bytes, Device::Symbol Storage);
  bool disassociate(const char *Host);

  /// With IsShared, new storage stands for memory that the device shares with
  /// the host: it is copied around each kernel, and not by map types.
  void enter(std::span<const MapItem> Items, bool IsShared);
  void exit(std::span<const MapItem> Items);
  void update(const MapItem &Item);
  void shareWithDevice();
  void shareWithHost();

  /// The device's address for mapped memory, or zero.
  DeviceAddress translate(const char *Host);
  /// The device's value of the item's origin, or zero if it isn't mapped.
  DeviceAddress translateOrigin(const MapItem &Item);

  /// As Device::allocate, but ends the program if there isn't room.
  DeviceAddress allocateLike(const char *Host, uint64_t Bytes);

private:
  struct Mapping {
    char *Host = nullptr;
    uint64_t Bytes = 0;
    DeviceAddress Address = 0;
    /// Less than Bytes for a global pointer, which has 32 bits there.
    uint64_t DeviceBytes = 0;
    bool IsPermanent = false;
    bool IsShared = false;
    /// What the section was indexed from.
    char *Origin = nullptr;
    uint64_t References = 0;
    /// A construct counts once, however many of its items lie here.
    uint64_t CreatedBy = 0, CountedBy = 0;
    /// Pointers in this memory whose device copies point to device memory.
    std::set<char *> Attached = {};

    DeviceAddress at(const char *Place) const {
      return Address + (Place - Host);
    }
  };

  Mapping *containing(const char *Host);
  Mapping *indexedFrom(const char *Pointer);
  Mapping *overlapping(const MapItem &Item);
  Mapping &findOrCreate(const MapItem &Item, bool IsShared);
  void attach(const MapItem &Item);
  void writePointer(const Mapping &Where, char *Pointer, DeviceAddress Value);
  void copy(Mapping &Where, char *Begin, uint64_t Bytes, bool ToDevice);

  Device &Board;
  /// By host address.
  std::map<const char *, Mapping, std::less<>> Mappings;
  /// The keys of the shared ones, which every kernel visits.
  std::set<const char *> Shared;
  uint64_t Construct = 0;
};

} // namespace taffo::offload

#endif // TAFFO_OFFLOAD_DATAENVIRONMENT_H
