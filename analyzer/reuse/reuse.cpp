#include "analyzer/reuse/reuse.h"

#include <algorithm>

namespace breakpath::analyzer {

using suite::Tree;

void Reuse::begin(std::span<const interp::CoverageMarks* const> marks) {
  if (!canVouch()) return;
  isOn_ = true;
  isTreeWhole_ = std::ranges::count(parts_.earlier.reportData.tree.nodes, Tree::End::Omitted,
                                    &Tree::Node::end) == 0;
  parts_.impact.addLostBranches(marks);
  for (const ir::FunctionId function : parts_.impact.changed())
    parts_.environment.coverage.watch(parts_.environment.image.program.functions[function]);
}

bool Reuse::canVouch() const {
  const suite::StoredSuite& earlier = parts_.earlier;
  const suite::Results& results = earlier.results;
  const suite::CodeRecord& code = earlier.code;
  const bool hasAllTests = parts_.coverage != merge::Coverage::Path ||
                           results.statistics.tests >= results.statistics.paths;
  return results.isComplete() && !results.isPartial && earlier.progress.open.empty() &&
         earlier.damaged.empty() && hasAllTests && !earlier.reportData.isMissing &&
         code.setting == parts_.hashes.setting() && !code.sawOutside &&
         code.listed == code.functions.size() && !parts_.environment.options.verify &&
         std::ranges::all_of(results.bugs, std::bind_front(&Reuse::isFoundAgain, this));
}

/// Or else another input may still have it, in a subtree that has no test for it.
bool Reuse::isFoundAgain(const suite::Finding& bug) const {
  const auto& files = parts_.earlier.reportData.coverage.files;
  const auto file = std::ranges::find(files, bug.location.file,
                                      [](const auto& each) { return each.second.path; });
  if (file == files.end()) return false;
  const std::optional<uint32_t> line = parts_.impact.lineNow(file->first, bug.location.caret.line);
  // No path that is skipped runs a changed function.
  return !line || std::ranges::any_of(parts_.suite.results.bugs, [&](const suite::Finding& now) {
    return now.kind == bug.kind && now.location.caret.line == *line &&
           parts_.hashes.sources().numberOf(now.location.file) ==
               parts_.impact.fileNow(file->first);
  });
}

uint32_t Reuse::placeOf(const Path& path) {
  // One path runs at a time, and this is asked before another does.
  const uint64_t runs = parts_.environment.coverage.watchedRuns();
  if (std::exchange(changedRuns_, runs) != runs || !isOn_) places_.erase(path.id);
  const auto place = places_.find(path.id);
  return place == places_.end() ? Tree::none : place->second;
}

uint32_t Reuse::takeFork(const Path& path, bool isCheck) {
  const uint32_t place = placeOf(path);
  if (place == Tree::none) return place;
  places_.erase(path.id);
  const Tree& tree = parts_.earlier.reportData.tree;
  const Tree::Node& node = tree.nodes[place];
  return node.end == Tree::End::Fork && (tree.steps()[node.step].kind == Tree::Step::Bug) == isCheck
             ? node.trueSide
             : Tree::none;
}

void Reuse::forked(const Path& path, const Path& other) {
  if (const uint32_t side = takeFork(path, false); side != Tree::none)
    places_.insert({{path.id, side}, {other.id, side + 1}});
}

void Reuse::reachedBug(const Path& path, BugLeaf&) {
  if (const uint32_t side = takeFork(path, true); side != Tree::none) places_[path.id] = side + 1;
}

void Reuse::removed(const Path& path) {
  placeOf(path);
  places_.erase(path.id);
}

bool Reuse::skips(const Path& path) {
  const uint32_t place = placeOf(path);
  return place != Tree::none && (isTreeWhole_ || path.state.depth == 0) &&
         parts_.earlier.reportData.tree.nodes[place].end == Tree::End::Fork &&
         !parts_.impact.mayReachChange(path.state);
}

void Reuse::skipped(const Path& path) {
  if (!std::exchange(hasSkipped_, true)) keepRecords();
  keepTests(path);
  const uint32_t place = places_.at(path.id);
  countPaths(path, place);
  parts_.suite.reportData.tree.graft(
      parts_.tree.nodeOf(path), parts_.earlier.reportData.tree, place, [&](Tree::Step step) {
        step.line = parts_.impact.lineNow(step.file, step.line).value_or(step.line);
        step.file = parts_.impact.fileNow(step.file);
        return step;
      });
}

void Reuse::keepTests(const Path& path) {
  suite::Suite& suite = parts_.suite;
  const suite::Suite& earlier = parts_.earlier;
  const std::vector<const suite::Test*> tests = parts_.seedMap.testsOf(path.seeds);
  for (const suite::Test* test : tests) {
    const std::string name = suite.add(*test);
    const auto purpose = earlier.purposes.find(name);
    if (suite.purposes.contains(name) ||
        (purpose != earlier.purposes.end() && purpose->second == suite::Purpose::Branch))
      suite.keepFor(suite::Purpose::Branch, name);
    if (const auto order = earlier.reportData.orders.find(name);
        order != earlier.reportData.orders.end())
      suite.reportData.orders.insert(*order);
  }
  if (!tests.empty() || !path.state.coversNewBranch) return;
  suite::Test test =
      parts_.blank.with(parts_.environment.inputs.valuesOf(path.state.model, path.state.input));
  suite.keepFor(suite::Purpose::Branch, suite.add(std::move(test)));
}

void Reuse::countPaths(const Path& path, uint32_t node) {
  suite::Statistics& statistics = parts_.suite.results.statistics;
  if (path.state.depth == 0) {
    statistics.paths = parts_.earlier.results.statistics.paths;
    statistics.merged = parts_.earlier.results.statistics.merged;
    return;
  }
  parts_.earlier.reportData.tree.forEachNode(
      [&](const Tree::Node& leaf) {
        const bool isMerged = leaf.end == Tree::End::Merged;
        statistics.merged += isMerged;
        // A leaf without a test repeats the decisions of another, or has lost it to --max-tests.
        statistics.paths +=
            isMerged || ((leaf.end == Tree::End::Exit || leaf.end == Tree::End::Bug) &&
                         (leaf.test != 0 || parts_.coverage != merge::Coverage::Path));
      },
      node);
}

/// All that a later update or a report needs of the subtrees that are not explored.
void Reuse::keepRecords() {
  suite::Suite& suite = parts_.suite;
  const suite::Suite& earlier = parts_.earlier;
  const Impact& impact = parts_.impact;
  suite.answers.insert(earlier.answers.begin(), earlier.answers.end());
  suite.mergedInputs.insert(earlier.mergedInputs.begin(), earlier.mergedInputs.end());
  suite.results.hasConnections |= earlier.results.hasConnections;
  for (const auto& entry : earlier.code.functions)
    if (const ir::FunctionId function = parts_.hashes.functionWith(entry.first);
        function != ir::none)
      suite.code.functions.try_emplace(entry.first, parts_.hashes.describe(function));

  // The old tests have given the other marks.
  suite::Coverage refuted;
  for (const auto& [place, function] : earlier.reportData.coverage.functions) {
    const std::optional<uint32_t> line = impact.lineNow(place.file, place.line);
    const suite::Coverage::FunctionPlace now{impact.fileNow(place.file), line.value_or(0),
                                             place.name};
    const bool wasReached = std::ranges::any_of(function.lines, [](const auto& each) {
      return (each.second & suite::Coverage::Reached) != 0;
    });
    if (!line || !wasReached || !suite.reportData.coverage.functions.contains(now)) continue;
    for (auto [at, decision] : function.decisions) {
      for (uint8_t& marks : decision.branches) marks &= suite::Coverage::Refuted;
      refuted.functions[now].decisions[{at.line + *line - place.line, at.column, at.ordinal}] =
          std::move(decision);
    }
  }
  suite.reportData.coverage.absorb(std::move(refuted));
}

} // namespace breakpath::analyzer
