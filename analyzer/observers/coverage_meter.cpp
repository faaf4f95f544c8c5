#include "analyzer/observers/coverage_meter.h"

#include "analyzer/observers/unreached.h"

#include <numeric>
#include <utility>

namespace breakpath::analyzer {

using enum interp::CoverageMarks::Way;
using enum interp::CoverageMarks::Run;

CoverageMeter::CoverageMeter(const interp::Environment& environment, SourceIndex& sources)
    : image_(environment.image), marks_(environment.coverage), sources_(sources),
      isReachable_(reachableFunctions(image_.program, image_.analysis)),
      refuted_(image_.program.functions.size()) {}

void CoverageMeter::refute(ir::FunctionId function, ir::NodeId node, SourceIndex::Labels labels,
                           bool onlyAnswer) {
  auto& refuted = refuted_[function];
  if (labels.empty() || !onlyAnswer) {
    refuted.emplace(node, labels.empty() ? uint32_t{!onlyAnswer} : labels[0].target);
    return;
  }
  const ir::Function& source = image_.program.functions[function];
  const ir::Switch& table = source.switches[source.nodes[node].table];
  for (size_t i = &labels.back() - table.cases.data() + 1; i < table.cases.size(); ++i)
    refuted.emplace(node, table.cases[i].target);
  refuted.emplace(node, table.otherwise);
}

suite::Coverage CoverageMeter::take() {
  const ir::Program& program = image_.program;
  suite::Coverage coverage;
  if (taken_.empty())
    for (const ir::FileId file : sources_.ownFiles()) {
      const std::optional<suite::SourceText>& text = sources_.textOf(file);
      coverage.files[sources_.numberOf(file)] = {program.files[file].path,
                                                 text ? text->hash() : ""};
    }
  taken_.resize(program.functions.size());
  for (ir::FunctionId id{}; id < program.functions.size(); ++id) {
    const ir::Function& function = program.functions[id];
    if (!function.hasSource() || function.isLibrary ||
        sources_.numberOf(function.place.file) == ir::none)
      continue;
    if (const uint64_t marks = countMarks(id); std::exchange(taken_[id], marks) != marks)
      addFunction(id, coverage);
  }
  return coverage;
}

/// Marks are only ever added, so their sum grows with each.
uint64_t CoverageMeter::countMarks(ir::FunctionId function) const {
  const ir::Function& source = image_.program.functions[function];
  const std::vector<uint8_t>& taken = marks_.waysIn(function);
  uint64_t count = std::accumulate(taken.begin(), taken.end(), refuted_[function].size() + 1);
  for (ir::StatementId id = source.firstStatement; id < source.endStatement; ++id)
    count += marks_.runsOf(id);
  return count;
}

void CoverageMeter::addFunction(ir::FunctionId function, suite::Coverage& coverage) const {
  const ir::Function& source = image_.program.functions[function];
  const auto partAt = [&](const ir::Place& place) -> suite::Coverage::Function* {
    const uint32_t file = sources_.numberOf(place.file);
    const uint32_t line = place.file == source.place.file ? source.place.caret.line : 0;
    return file == ir::none ? nullptr : &coverage.functions[{file, line, source.name}];
  };
  std::map<std::pair<ir::FileId, ir::Position>, uint32_t> ordinals;
  for (ir::StatementId id = source.firstStatement; id < source.endStatement; ++id) {
    const ir::Statement& statement = image_.program.statements[id];
    const uint8_t marks = (marks_.runsOf(id) & Interpreted ? suite::Coverage::Reached : 0) |
                          (marks_.runsOf(id) & Native ? suite::Coverage::Delegated : 0);
    const auto site = image_.analysis.reasonOf(id);
    const bool isEntry = id == source.firstStatement;
    // The return at the closing brace is no line of the user's, and often cannot be reached.
    if (!isEntry && (statement.isImplicit || statement.place.begin == source.place.end)) continue;
    if (suite::Coverage::Function* part = partAt(isEntry ? source.place : statement.place))
      part->lines[isEntry ? source.place.caret.line : statement.place.begin.line] |=
          marks | (site ? suite::Coverage::FirstSite << *site : 0) |
          (isReachable_[function] ? 0 : suite::Coverage::Unreachable);

    for (ir::NodeId at = statement.begin; at < statement.end; ++at) {
      const ir::Node& node = source.nodes[at];
      if ((node.op != ir::Op::Branch && node.op != ir::Op::Switch) || node.isImplicit) continue;
      const ir::Place& place = source.places[node.place];
      suite::Coverage::Function* part = partAt(place);
      if (!part) continue;
      suite::Coverage::Function found;
      const ir::Position begin = place.begin;
      suite::Coverage::Decision& decision =
          found.decisions[{begin.line, begin.column, ordinals[{place.file, begin}]++}];
      decision = decisionAt(function, at, marks);
      // A later line of a statement is reached when its decision is.
      for (const uint8_t branch : decision.branches)
        found.lines[begin.line] |= (branch & ~suite::Coverage::Refuted) |
                                   (isReachable_[function] ? 0 : suite::Coverage::Unreachable);
      part->absorb(found);
    }
  }
}

suite::Coverage::Decision CoverageMeter::decisionAt(ir::FunctionId function, ir::NodeId node,
                                                    uint8_t statementMarks) const {
  const ir::Function& source = image_.program.functions[function];
  const std::vector<uint8_t>& taken = marks_.waysIn(function);
  suite::Coverage::Decision decision;
  const auto addBranch = [&](ir::NodeId marked, uint8_t bit, uint32_t side) {
    // Two switches may share a target.
    const bool isTaken = (taken[marked] & bit) != 0;
    decision.branches.push_back(
        (statementMarks & suite::Coverage::Delegated) |
        (isTaken ? statementMarks & suite::Coverage::Reached : 0) |
        (refuted_[function].contains({node, side}) ? suite::Coverage::Refuted : 0));
  };
  const ir::Node& asking = source.nodes[node];
  if (asking.op == ir::Op::Branch) {
    addBranch(node, TrueSide, 1);
    addBranch(node, FalseSide, 0);
    auto [text, isNegated] = sources_.conditionAt(source, node);
    if (isNegated) std::swap(decision.branches[0], decision.branches[1]);
    decision.condition = std::move(text);
    return decision;
  }
  const ir::Switch& table = source.switches[asking.table];
  std::set<ir::NodeId> targets{table.otherwise};
  for (const ir::Switch::Case& label : table.cases) {
    if (!targets.insert(label.target).second) continue;
    addBranch(label.target, JumpedTo, label.target);
    decision.labels.push_back("case " + nameOfLabel(source, asking, label));
  }
  addBranch(table.otherwise, JumpedTo, table.otherwise);
  decision.labels.emplace_back("default");
  return decision;
}

} // namespace breakpath::analyzer
