#include "suite/suite.h"

#include <algorithm>

namespace breakpath::suite {
namespace {

bool isSameLine(const Location& one, const Location& other) {
  return one.file == other.file && one.caret.line == other.caret.line;
}

bool isSameReason(const Incompleteness& one, const Incompleteness& other) {
  return one.kind == other.kind && one.message == other.message &&
         isSameLine(one.location.value_or(Location{}), other.location.value_or(Location{}));
}

template <typename Item, typename IsSame>
void addNew(std::vector<Item>& items, std::vector<Item> more, IsSame isSame) {
  for (Item& item : more)
    if (std::ranges::none_of(items, [&](const Item& known) { return isSame(known, item); }))
      items.push_back(std::move(item));
}

} // namespace

NamedModel NamedModel::of(const Assignment& input) {
  auto names = std::make_shared<std::vector<std::string>>();
  solver::Model values;
  for (const auto& [name, value] : input) {
    values.set(names->size(), value);
    names->push_back(name);
  }
  return {std::move(names), std::move(values)};
}

bool isSameBug(const Finding& one, const Finding& other) {
  return one.kind == other.kind && isSameLine(one.location, other.location);
}

Outcome outcomeAt(interp::BugKind kind) { return {.bug = std::string(nameOf(kind))}; }

std::string pathInSuite(const Test& test) { return "tests/" + fileNameOf(test); }

std::string Suite::add(Test test) {
  std::string name = pathInSuite(test);
  if (progress.provisionalTests.erase(name) > 0) tests.erase(name);
  tests.insert({name, std::move(test)});
  return name;
}

std::string Suite::addProvisional(Test test) {
  std::string name = pathInSuite(test);
  // Of two with one input, that which has a bug knows more.
  if (test.outcome.bug && progress.provisionalTests.contains(name)) tests.erase(name);
  if (tests.insert({name, std::move(test)}).second) progress.provisionalTests.insert(name);
  keepFor(Purpose::HelpersBranch, name);
  return name;
}

void Suite::keepFor(Purpose purpose, const std::string& test) {
  Purpose& own = purposes.try_emplace(test, purpose).first->second;
  own = std::max(own, purpose);
}

void Suite::drop(const std::string& test) {
  texts.erase(test);
  behaviours.erase(test);
  purposes.erase(test);
  reportData.orders.erase(test);
  progress.provisionalTests.erase(test);
  tests.erase(test);
}

void Suite::takeTestsOf(const Suite& earlier) {
  tests.insert(earlier.tests.begin(), earlier.tests.end());
  reportData.orders.insert(earlier.reportData.orders.begin(), earlier.reportData.orders.end());
}

void Suite::addFinding(Finding finding) {
  const auto known = std::ranges::find_if(
      results.bugs, [&](const Finding& each) { return isSameBug(each, finding); });
  if (known != results.bugs.end()) {
    if (progress.provisionalTests.contains(finding.test) ||
        (!progress.provisionalTests.contains(known->test) && known->test != finding.test))
      return;
    results.bugs.erase(known);
  }
  results.bugs.push_back(std::move(finding));
}

void Suite::dropProvisional() {
  if (results.hasLostInput() || results.isCutShort() ||
      std::ranges::count(results.incompleteBecause, Incompleteness::MissingJob,
                         &Incompleteness::kind) > 0)
    return;
  for (const std::string& name : std::exchange(progress.provisionalTests, {})) {
    if (results.isTestOfBug(name)) {
      progress.provisionalTests.insert(name);
      continue;
    }
    drop(name);
  }
  std::erase_if(purposes, [](const auto& each) { return each.second == Purpose::HelpersBranch; });
  results.statistics.tests = results.statistics.testsAdded = tests.size();
  results.expensiveLines.clear();
  results.blockingBranches.clear();
  std::erase_if(results.buildNotes,
                [](const debugger::BuildNote& note) { return note.kind == noFuzzerNote; });
}

void Suite::absorb(Suite part) {
  for (const auto& [name, test] : part.tests)
    if (!part.progress.provisionalTests.contains(name)) {
      if (progress.provisionalTests.erase(name) > 0) tests.erase(name), texts.erase(name);
    } else if (!tests.contains(name)) {
      progress.provisionalTests.insert(name);
    }
  for (Finding& bug : part.results.bugs) addFinding(std::move(bug));
  addNew(results.incompleteBecause, std::move(part.results.incompleteBecause), isSameReason);

  addNew(results.buildNotes, std::move(part.results.buildNotes), std::equal_to{});
  for (const auto& [name, count] : statisticNames)
    results.statistics.*count += part.results.statistics.*count;
  results.hasConnections |= part.results.hasConnections;
  for (const ConcretizedInput& fixed : part.results.concretizedInput)
    results.addConcretizedInput(fixed);
  for (const ExpensiveLine& line : part.results.expensiveLines) results.addExpensiveLine(line);
  if (!part.results.blockingBranches.empty())
    results.blockingBranches = std::move(part.results.blockingBranches);
  for (const auto& [name, seconds] : part.results.seconds) results.seconds[name] += seconds;

  for (const auto& [id, path] : part.progress.splitPaths) {
    if (progress.splitPaths.try_emplace(id, path).second) continue;
    --results.statistics.paths;
    results.statistics.merged -= path.isMerged;
    if (!results.isTestOfBug(path.test)) part.drop(path.test);
  }
  if (tests.empty()) tests.swap(part.tests);
  tests.merge(part.tests);
  texts.merge(part.texts);
  behaviours.merge(part.behaviours);
  for (const auto& [name, purpose] : part.purposes) keepFor(purpose, name);
  progress.replayed.merge(part.progress.replayed);
  code.absorb(std::move(part.code));
  answers.merge(part.answers);
  mergedInputs.merge(part.mergedInputs);
  reportData.absorb(std::move(part.reportData));
  results.statistics.tests = results.statistics.testsAdded = tests.size();
  results.statistics.testsKept = results.statistics.testsDropped = 0;
}

} // namespace breakpath::suite
