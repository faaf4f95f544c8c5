// What a suite records only for its reports. No verdict and no later run depends on it, and a suite
// from an earlier version has none.
#pragma once

#include "suite/coverage.h"
#include "suite/execution_tree.h"

namespace breakpath::suite {

/// One thing that an update did.
struct Change {
  /// "new-bug", "fixed-bug", "lost-bug", "behaviour", "added-test" or "dropped-test".
  std::string kind;
  std::string test;
  /// The kind of a bug, or how a behaviour changed.
  std::string detail;
  /// Of a bug.
  std::string file;
  uint32_t line = 0;
};

/// One result of an input function.
struct NondetCall {
  std::string function;
  uint64_t value = 0;
};

struct ReportData {
  Coverage coverage;
  Tree tree;
  /// By test, for those that call several input functions: in which order. See addToOrder().
  std::map<std::string, std::string> orders;
  /// Of the last update that changed anything.
  std::vector<Change> changes;
  /// Some of the paths were explored without one, so the rest would mislead.
  bool isMissing = false;

  void absorb(ReportData part);
  /// The results that a test holds, in the order of the calls if that is on record, and otherwise
  /// function by function.
  std::vector<NondetCall> nondetCallsOf(const std::string& test,
                                        const debugger::Input& input) const;
};

/// Appends so many calls of a function.
void addToOrder(std::string& order, std::string_view function, uint64_t calls);

} // namespace breakpath::suite
