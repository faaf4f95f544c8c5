// Open subtrees as text. Paths that wait side by side differ in few values, so each input is
// written as its changes from the one before.
//
// A subtree is "CONDITIONS:ROUTE:NEW_BRANCH:INPUT:SIBLING...;". An input is "VARIABLE=VALUE," for
// each change, with the variables numbered. All numbers are hexadecimal.
#pragma once

#include "suite/suite.h"

namespace breakpath::suite {

struct PackedSubtrees {
  std::vector<std::string> variables;
  /// Digits, lower-case letters and punctuation that JSON need not escape.
  std::string text;
};

PackedSubtrees pack(const std::vector<Subtree>& subtrees);
/// False if it is malformed.
bool unpack(PackedSubtrees packed, std::vector<Subtree>& subtrees);

} // namespace breakpath::suite
