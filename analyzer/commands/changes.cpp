#include "analyzer/commands/changes.h"

namespace breakpath::analyzer {

void recordChanges(const suite::Suite& old, const Update& update, suite::Suite& suite) {
  // Of the tests that an unfinished update keeps without having reached them.
  if (update.results.isCutShort())
    suite.reportData.orders.insert(old.reportData.orders.begin(), old.reportData.orders.end());

  std::vector<suite::Change>& changes = suite.reportData.changes;
  if (update.wasUpToDate) {
    changes = old.reportData.changes;
    return;
  }
  const auto addBugs = [&](const char* kind, const std::vector<suite::Finding>& bugs) {
    for (const suite::Finding& bug : bugs)
      changes.push_back({kind, bug.test, std::string(nameOf(bug.kind)), bug.location.file,
                         bug.location.caret.line});
  };
  addBugs("new-bug", update.bugs.added);
  addBugs(update.provesAbsence ? "fixed-bug" : "lost-bug", update.bugs.gone);
  for (const BehaviourChange& change : update.behaviours)
    changes.push_back(
        {"behaviour", change.test,
         change.before == change.after ? "other output" : change.before + ", now " + change.after});
  for (const auto& [name, test] : suite.tests)
    if (!old.tests.contains(name)) changes.push_back({"added-test", name});
  for (const auto& [name, test] : old.tests)
    if (!suite.tests.contains(name)) changes.push_back({"dropped-test", name});
}

} // namespace breakpath::analyzer
