#include "suite/trimming.h"

namespace breakpath::suite {
namespace {

constexpr uint64_t usualTests = 1000;
/// Of the tests that the usual limit is for, since input can be large.
constexpr uint64_t usualBytesOfTests = 1 << 20;

/// The records of a finished exploration spare the next update its work, so they get more room.
struct Room {
  uint64_t answerBytes, inputBytes, treeNodes;
};
constexpr Room ifUnfinished{256 << 10, 256 << 10, 20'000};
constexpr Room ifFinished{4 << 20, 2 << 20, 120'000};

void trimTests(Suite& suite, const RunOptions& options, const Suite& earlier, uint64_t most) {
  std::set<std::string> ofBugs;
  for (const Finding& bug : suite.results.knownBugs()) ofBugs.insert(bug.test);
  const bool isNamed = options.limits.tests.has_value();
  std::vector<std::string> dropped;
  uint64_t count = 0, bytes = 0;
  for (const bool isOld : {true, false})
    for (const auto& [name, test] : suite.tests) {
      if (earlier.tests.contains(name) != isOld || ofBugs.contains(name) ||
          suite.purposes.contains(name))
        continue;
      const bool fits = count < most && (isNamed || bytes < usualBytesOfTests);
      if (!fits && (isNamed || !isOld)) {
        dropped.push_back(name);
        continue;
      }
      ++count;
      bytes += formatTest(test).size();
    }
  for (const std::string& name : dropped) suite.drop(name);
}

template <typename Records, typename SizeOf>
void keepWithin(Records& records, uint64_t room, SizeOf sizeOf) {
  auto end = records.begin();
  for (uint64_t used = 0; end != records.end() && (used += sizeOf(*end)) <= room;) ++end;
  records.erase(end, records.end());
}

void trimRecords(Suite& suite) {
  constexpr uint64_t bytesPerVariable = 14;
  const Room& room = suite.progress.open.empty() ? ifFinished : ifUnfinished;
  keepWithin(suite.answers, room.answerBytes,
             [](const auto& answer) { return answer.first.size() + answer.second.size(); });
  keepWithin(suite.mergedInputs, room.inputBytes,
             [](const Assignment& input) { return input.size() * bytesPerVariable; });
  std::set<uint64_t> ofBugs;
  for (const Finding& bug : suite.results.bugs) ofBugs.insert(numberOfTest(bug.test));
  suite.reportData.tree.prune(room.treeNodes, ofBugs);
}

} // namespace

std::optional<uint64_t> mostTests(const RunOptions& options) {
  if (options.limits.tests || options.coverage == merge::Coverage::Path)
    return options.limits.tests;
  return usualTests;
}

void trim(Suite& suite, const RunOptions& options, const Suite& earlier) {
  std::erase_if(suite.purposes, [&](auto& each) { return !suite.tests.contains(each.first); });
  if (const std::optional<uint64_t> most = mostTests(options)) {
    trimTests(suite, options, earlier, *most);
    trimRecords(suite);
    for (Tree::Node& node : suite.reportData.tree.nodes)
      if (node.test != 0 && !suite.tests.contains(pathOfTest(node.test))) node.test = 0;
  }
  suite.results.statistics.tests = suite.results.statistics.testsAdded = suite.tests.size();
}

} // namespace breakpath::suite
