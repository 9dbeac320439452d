// Profiles, matched with the program that is being built.

#ifndef TAFFO_PROFILE_RECORDING_H
#define TAFFO_PROFILE_RECORDING_H

#include "profile/Sites.h"
#include "profile/Text.h"

namespace taffo {

class Recording {
public:
  /// An error names a file that is damaged. What is stale is left out.
  static llvm::Expected<Recording> read(llvm::ArrayRef<std::string> Files,
                                        const Sites &Known);

  /// Empty if no run got there. A context that is shorter than another stands
  /// for all that end in it.
  profile::Tally at(const Place &Where) const;
  /// Whether \p Function has changed, and has not been profiled since.
  bool isStale(unsigned Function) const { return Stale.contains(Function); }
  llvm::ArrayRef<std::string> warnings() const { return Warnings; }

private:
  friend class RecordingReader;

  std::map<std::pair<unsigned, unsigned>,
           std::map<std::vector<Frame>, profile::Tally>>
      Tallies;
  llvm::DenseSet<unsigned> Stale;
  std::vector<std::string> Warnings;
};

} // namespace taffo

#endif // TAFFO_PROFILE_RECORDING_H
