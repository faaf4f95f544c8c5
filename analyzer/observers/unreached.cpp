#include "analyzer/observers/unreached.h"

#include <ranges>
#include <set>

namespace breakpath::analyzer {
namespace {

using interp::CoverageMarks;

constexpr size_t mostBranchesNamed = 5;

std::vector<Way> waysOf(const ir::Function& source, ir::FunctionId function, ir::NodeId at) {
  const ir::Node& node = source.nodes[at];
  if (node.op == ir::Op::Branch)
    return {Way::of(source, function, at, {}, true), Way::of(source, function, at, {}, false)};
  if (node.op != ir::Op::Switch) return {};
  const ir::Switch& table = source.switches[node.table];
  std::vector<Way> ways{{function, at, table.otherwise}};
  for (const ir::Switch::Case& label : table.cases)
    if (std::ranges::count(ways, label.target, &Way::target) == 0)
      ways.push_back({function, at, label.target});
  return ways;
}

/// Counts the statements that follow a node, in its function and in those that it calls, as far as
/// they were not reached.
class HiddenCode {
public:
  HiddenCode(const interp::LoadedProgram& image, std::span<const CoverageMarks* const> marks)
      : image_(image), isReached_(image.program.statements.size()), seenIn_(isReached_.size()) {
    for (ir::StatementId id{}; id < isReached_.size(); ++id)
      isReached_[id] =
          std::ranges::any_of(marks, [&](auto* each) { return each->runsOf(id) != 0; });
  }

  uint64_t countBehind(const Way& way) {
    ++search_;
    addFirstStatements(way);
    uint64_t count = 0;
    std::set<const std::vector<ir::FunctionId>*> calleeLists;
    for (; !left_.empty(); ++count) {
      const ir::StatementId id = left_.back();
      left_.pop_back();
      for (const ir::StatementId next : image_.program.statements[id].successors) add(next);
      // The calls of unknown code share one long list.
      const std::vector<ir::FunctionId>& callees = image_.analysis.calleesOf(id);
      if (callees.size() > 1 && !calleeLists.insert(&callees).second) continue;
      for (const ir::FunctionId callee : callees)
        if (const ir::Function& source = image_.program.functions[callee];
            source.hasSource() && !source.isLibrary)
          add(source.firstStatement);
    }
    return count;
  }

private:
  void add(ir::StatementId id) {
    if (!isReached_[id] && std::exchange(seenIn_[id], search_) != search_) left_.push_back(id);
  }

  void addFirstStatements(const Way& way) {
    const ir::Function& source = image_.program.functions[way.function];
    std::set<ir::NodeId> seen;
    for (std::vector<ir::NodeId> nodes{way.target}; !nodes.empty();) {
      const ir::NodeId at = nodes.back();
      nodes.pop_back();
      if (at >= source.nodes.size() || !seen.insert(at).second) continue;
      const ir::Node& node = source.nodes[at];
      const std::vector<Way> ways = waysOf(source, way.function, at);
      for (const Way& next : ways) nodes.push_back(next.target);
      if (node.op == ir::Op::Statement)
        add(node.statement);
      else if (ways.empty() && node.op != ir::Op::Return)
        nodes.push_back(node.op == ir::Op::Jump ? node.target : at + 1);
    }
  }

  const interp::LoadedProgram& image_;
  std::vector<bool> isReached_;
  /// The last search that came to each statement.
  std::vector<uint32_t> seenIn_;
  uint32_t search_ = 0;
  std::vector<ir::StatementId> left_;
};

std::string describe(const ir::Function& source, const Way& way, SourceIndex& sources) {
  if (way.mark != CoverageMarks::JumpedTo)
    return sources.questionAt(source, way.decision, {}) +
           (way.mark == CoverageMarks::TrueSide ? " is true" : " is false");
  const std::vector<ir::Switch::Case>& cases =
      source.switches[source.nodes[way.decision].table].cases;
  const auto label = std::ranges::find(cases, way.target, &ir::Switch::Case::target);
  return label == cases.end() ? "no case fits"
                              : sources.questionAt(source, way.decision, {&*label, 1});
}

} // namespace

std::vector<bool> reachableFunctions(const ir::Program& program, const taint::Analysis& analysis) {
  std::vector<bool> isReachable(program.functions.size());
  std::vector<ir::FunctionId> left;
  for (ir::FunctionId id{}; id < program.functions.size(); ++id)
    if (program.functions[id].name == "main" || analysis.mayBeCalledFromOutside(id))
      left.push_back(id);
  while (!left.empty()) {
    const ir::FunctionId id = left.back();
    left.pop_back();
    if (isReachable[id]) continue;
    isReachable[id] = true;
    const ir::Function& function = program.functions[id];
    for (ir::StatementId each = function.firstStatement; each < function.endStatement; ++each)
      std::ranges::copy(analysis.calleesOf(each), std::back_inserter(left));
  }
  return isReachable;
}

Way Way::of(const ir::Function& source, ir::FunctionId function, ir::NodeId decision,
            SourceIndex::Labels labels, bool answer) {
  const ir::Node& node = source.nodes[decision];
  if (node.op == ir::Op::Switch)
    return {function, decision,
            answer ? labels.front().target : source.switches[node.table].otherwise};
  return {function, decision, answer ? node.target : node.otherwise,
          answer ? CoverageMarks::TrueSide : CoverageMarks::FalseSide};
}

std::vector<Way> reachableWays(const interp::LoadedProgram& image) {
  const std::vector<bool> isReachable = reachableFunctions(image.program, image.analysis);
  std::vector<Way> ways;
  for (ir::FunctionId id{}; id < isReachable.size(); ++id) {
    const ir::Function& source = image.program.functions[id];
    const bool isOwn = !source.isLibrary && image.program.isUsersOwn(source.place);
    for (ir::NodeId at{}; isReachable[id] && isOwn && at < source.nodes.size(); ++at)
      if (!source.nodes[at].isImplicit)
        std::ranges::copy(waysOf(source, id, at), std::back_inserter(ways));
  }
  return ways;
}

std::vector<suite::BlockingBranch> blockingBranches(const interp::LoadedProgram& image,
                                                    std::span<const CoverageMarks* const> marks) {
  const auto isTaken = [&](const Way& way) {
    return std::ranges::any_of(marks,
                               [&](const CoverageMarks* each) { return way.isTakenIn(*each); });
  };
  HiddenCode hidden(image, marks);
  std::multimap<uint64_t, Way, std::greater<>> ranked;
  for (const Way& way : reachableWays(image))
    if (!isTaken(way) &&
        std::ranges::any_of(
            waysOf(image.program.functions[way.function], way.function, way.decision), isTaken))
      ranked.emplace(hidden.countBehind(way), way);

  SourceIndex sources(image.program);
  std::vector<suite::BlockingBranch> branches;
  for (const auto& [statements, way] : ranked | std::views::take(mostBranchesNamed)) {
    const ir::Function& source = image.program.functions[way.function];
    if (statements > 0)
      branches.push_back({locate(image.program, source.places[source.nodes[way.decision].place]),
                          describe(source, way, sources), statements});
  }
  return branches;
}

} // namespace breakpath::analyzer
