// Which bugs of two versions of a program are the same, although their lines have moved.
#pragma once

#include "suite/results.h"

namespace breakpath::suite {

struct BugChanges {
  std::vector<Bug> added;
  /// As the new version has them.
  std::vector<Bug> remaining;
  std::vector<Bug> gone;
};

/// Each old bug accounts for one new bug at most.
BugChanges matchBugs(std::vector<Bug> before, std::vector<Bug> after);

} // namespace breakpath::suite
