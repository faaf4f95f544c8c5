// Which bugs of two versions of a program are the same, although their lines have moved.
#pragma once

#include "suite/results.h"

namespace breakpath::suite {

struct BugChanges {
  std::vector<Finding> added;
  /// As the new version has them.
  std::vector<Finding> remaining;
  std::vector<Finding> gone;
};

/// Each old bug accounts for one new bug at most.
BugChanges matchBugs(std::vector<Finding> before, std::vector<Finding> after);

} // namespace breakpath::suite
