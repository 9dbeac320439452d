// Brings the tallies of instrumented kernels to the host, which has the files.

#include "offload/Session.h"
#include "profile/Text.h"
#include <vector>

using namespace taffo;

extern "C" void __taffo_profile_fetch(const char *Symbol, profile::Tally *To,
                                      uint32_t Sites) {
  offload::Session Turn;
  std::optional<offload::Device::Symbol> Found = Turn.board().find(Symbol);
  if (!Found)
    return;
  std::vector<profile::Tally> Theirs(Sites), Empty(Sites);
  size_t Bytes = Sites * sizeof(profile::Tally);
  Turn.board().read(Theirs.data(), Found->Address, Bytes);
  Turn.board().write(Found->Address, Empty.data(), Bytes);
  for (uint32_t Site = 0; Site < Sites; ++Site)
    To[Site].add(Theirs[Site]);
}
