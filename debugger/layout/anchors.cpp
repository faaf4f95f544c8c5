// Finds the instruction at which each statement starts. The line table proposes, and two checks
// dispose: a statement's code must be in one piece with one entry, and the binary must not be able
// to go from anchor to anchor in a way that the source cannot.
#include "debugger/layout/layout.h"

#include <algorithm>
#include <set>
#include <utility>

namespace breakpath::debugger {

namespace {

/// Stands for the caller among the statements that may come next.
constexpr uint32_t leaving = ir::none;

class AnchorFinder {
public:
  explicit AnchorFinder(const Layout& layout)
      : layout_(layout), steps_(layout.steps), starts_(layout.statements.size(), ir::none),
        statementAt_(steps_.size(), ir::none), seenSteps_(steps_.size()),
        predecessors_(starts_.size()) {
    for (uint32_t statement = 0; statement < starts_.size(); ++statement)
      for (const ir::StatementId next : layout.statements[statement].successors)
        predecessors_[local(next)].push_back(statement);
  }

  std::vector<std::optional<Anchor>> find() {
    std::vector<std::optional<Anchor>> anchors(starts_.size());
    anchors[0] = Anchor{{layout_.record.begin}, 0};
    if (steps_.empty()) return anchors;
    place(0, 0);
    for (uint32_t group = 0; group < layout_.groups.size(); ++group) propose(group);
    dropContradictions();
    for (uint32_t statement = 0; statement < starts_.size(); ++statement)
      if (const uint32_t start = starts_[statement]; start != ir::none)
        anchors[statement] = Anchor{steps_[start].address, roomAt(start)};
    return anchors;
  }

private:
  uint32_t local(ir::StatementId id) const { return id - layout_.function.firstStatement; }

  void place(uint32_t statement, uint32_t step) {
    starts_[statement] = step;
    statementAt_[step] = statement;
  }

  /// Both compilers put jumps at the position of a neighbour, so only other instructions count.
  bool isWork(uint32_t step) const {
    return !steps_[step].isGlue && steps_[step].flow != Step::ConditionalJump;
  }

  bool isWorkOfOther(uint32_t step, uint32_t group) const {
    return isWork(step) && layout_.owners[step] != group && layout_.owners[step] != ir::none;
  }

  void propose(uint32_t id) {
    const Group& group = layout_.groups[id];
    if (!startsOnlyAtFirst(group) || isImplicit(id)) return;
    const uint32_t statement = group.statements.front();
    std::vector<uint32_t> work;
    std::ranges::copy_if(group.steps, std::back_inserter(work),
                         [&](uint32_t step) { return isWork(step); });
    if (work.empty()) {
      // A bare `return` is a single jump or nop.
      if (group.steps.size() == 1 && group.statements.size() == 1 && isBareReturn(statement) &&
          steps_[group.steps.front()].isGlue && steps_[group.steps.front()].startsRow)
        place(statement, group.steps.front());
      return;
    }
    const uint32_t first = withLeadingLoads(work.front());
    if (first != 0 && !followsStrayEffect(first) && !followsOpenLoad(first) &&
        hasOneEntry(id, first, work))
      place(statement, first);
  }

  bool isImplicit(uint32_t group) const {
    return std::ranges::any_of(layout_.groups[group].statements, [&](uint32_t statement) {
      return layout_.statements[statement].isImplicit;
    });
  }

  /// The ways out of a scope share its destructors, and part again by a flag that each has set.
  bool mayPartAfterCleanup(uint32_t step) const {
    const uint32_t owner = layout_.owners[step];
    const Step& jump = steps_[step];
    // GCC keeps that flag in a register, so a test of memory at no statement is the program's own.
    const bool isOwnTest = layout_.compiler == frontend::Compiler::Gcc && layout_.testsMemory(step);
    return layout_.function.isCpp &&
           (jump.flow == Step::ConditionalJump || jump.jumpsTo.size() > 1) &&
           (owner == ir::none ? !isOwnTest : owner == layout_.groupOf.back() || isImplicit(owner));
  }

  bool isBareReturn(uint32_t statement) const {
    const auto nodes = layout_.nodesOf(statement);
    return statement + 1 < starts_.size() && nodes.size() >= 2 && nodes[1].op == ir::Op::Return;
  }

  /// Whether, in the source, the group is entered at its first statement and never goes back there.
  bool startsOnlyAtFirst(const Group& group) const {
    const uint32_t first = group.statements.front();
    const uint32_t last = group.statements.back();
    // Every `return` runs through the code at the closing brace.
    const auto earlier = layout_.statements.first(first);
    if (first + 1 == starts_.size() && std::ranges::any_of(earlier, &ir::Statement::mayReturn))
      return false;
    if (first == last) return true;
    if (last - first + 1 != group.statements.size()) return false;
    for (const uint32_t statement : group.statements)
      for (const uint32_t from : predecessors_[statement])
        if ((first <= from && from <= last) == (statement == first)) return false;
    return true;
  }

  /// A statement's first loads may have an odd position, or none, so that they go on in the row of
  /// the last effect of the statement before. If they are that one's, their results are unused.
  uint32_t withLeadingLoads(uint32_t first) const {
    const auto canExtend = [&](uint32_t from) {
      return from > layout_.body && !steps_[from].isLabel && steps_[from - 1].isPure() &&
             !steps_[from - 1].isGlue;
    };
    while (canExtend(first) && isStray(first - 1)) --first;
    uint32_t start = first;
    for (; canExtend(start) && !steps_[start - 1].movesStack; --start)
      if (steps_[start - 1].startsRow || hasAssembly(layout_.owners[start - 1])) return first;
    return start;
  }

  bool hasAssembly(uint32_t group) const {
    if (group == ir::none) return false;
    return std::ranges::any_of(layout_.groups[group].statements, [&](uint32_t statement) {
      return std::ranges::count(layout_.nodesOf(statement), ir::Op::Native, &ir::Node::op) != 0;
    });
  }

  bool isStray(uint32_t step) const { return layout_.owners[step] == ir::none && isWork(step); }

  /// A store or a call that belongs to nobody may be the statement's own.
  bool followsStrayEffect(uint32_t first) const {
    return first > layout_.body && !steps_[first].isLabel && isStray(first - 1) &&
           steps_[first - 1].fallsThrough();
  }

  /// GCC puts some loads at the first token of their line, which may be another statement's. They
  /// show as a load that comes after that statement's last effect.
  bool followsOpenLoad(uint32_t first) const {
    const uint32_t owner = layout_.owners[first - 1];
    bool hasLoad = false;
    for (; !steps_[first].isLabel && steps_[first - 1].isPure() && first > layout_.body; --first)
      hasLoad |= steps_[first - 1].reads;
    return hasLoad && owner != ir::none && layout_.groups[owner].steps.front() < first;
  }

  bool hasOneEntry(uint32_t group, uint32_t first, const std::vector<uint32_t>& work) const {
    const uint32_t last = work.back();
    // What follows the last instruction, up to the next statement, may be this one's branches.
    uint32_t end = work.front();
    while (end < steps_.size() && !isWorkOfOther(end, group)) ++end;
    if (end <= last) return false;
    const auto isInside = [&](uint32_t step) { return first <= step && step < end; };
    for (uint32_t step = first + 1; step <= last; ++step)
      if (!std::ranges::all_of(steps_[step].jumpsFrom, isInside)) return false;

    const std::vector<uint32_t>& statements = layout_.groups[group].statements;
    const bool repeats = std::ranges::count(predecessors_[statements[0]], statements[0]) != 0;
    return std::ranges::none_of(steps_[first].jumpsFrom, [&](uint32_t from) {
      return isInside(from) && (hasInnerLoop(statements) || (from <= last && !repeats));
    });
  }

  /// Whether control can go backward here without starting the first statement again.
  bool hasInnerLoop(const std::vector<uint32_t>& statements) const {
    const ir::NodeId begin = layout_.statements[statements.front()].begin;
    const ir::NodeId end = layout_.statements[statements.back()].end;
    for (ir::NodeId id = begin; id < end; ++id) {
      const ir::Node& node = layout_.function.nodes[id];
      const auto goesBack = [&](int64_t target) { return begin < target && target <= id; };
      if (node.op == ir::Op::Native) return true;
      if ((node.op == ir::Op::Jump || node.op == ir::Op::Branch) && goesBack(node.target))
        return true;
      if (node.op == ir::Op::Branch && goesBack(node.otherwise)) return true;
    }
    return false;
  }

  /// The statements with an anchor that may come next according to the source.
  std::set<uint32_t> nextInSource(uint32_t from) const {
    std::set<uint32_t> next;
    std::set<uint32_t> seen;
    for (std::vector<uint32_t> pending{from}; !pending.empty();) {
      const ir::Statement& statement = layout_.statements[pending.back()];
      pending.pop_back();
      if (statement.mayReturn) next.insert(leaving);
      for (const ir::StatementId id : statement.successors) {
        if (starts_[local(id)] != ir::none)
          next.insert(local(id));
        else if (seen.insert(id).second)
          pending.push_back(local(id));
      }
    }
    return next;
  }

  /// The binary may test what the source knows, such as a `const` variable. The way that is never
  /// taken is then no successor.
  bool isDecidedInSource(uint32_t group) const {
    if (group == ir::none) return false;
    return std::ranges::any_of(layout_.groups[group].statements, [&](uint32_t statement) {
      return layout_.statements[statement].successors.size() == 1 &&
             layout_.nodesOf(statement).back().op == ir::Op::Jump;
    });
  }

  std::set<uint32_t> nextInMachine(uint32_t from) {
    std::set<uint32_t> next;
    std::vector<uint32_t> pending{starts_[from]};
    ++walk_;
    const auto reach = [&](uint32_t step) {
      if (statementAt_[step] != ir::none)
        next.insert(statementAt_[step]);
      else if (std::exchange(seenSteps_[step], walk_) != walk_)
        pending.push_back(step);
    };
    while (!pending.empty()) {
      const uint32_t index = pending.back();
      const Step& step = steps_[index];
      pending.pop_back();
      if (isDecidedInSource(layout_.owners[index]) || mayPartAfterCleanup(index)) continue;
      if (step.flow == Step::Return) next.insert(leaving);
      std::ranges::for_each(step.jumpsTo, reach);
      // A call that is followed by a label may be one that never returns.
      if (step.fallsThrough() && index + 1 < steps_.size() &&
          !(step.flow == Step::Call && steps_[index + 1].isLabel))
        reach(index + 1);
    }
    return next;
  }

  /// A way that only the binary has may start or end at a wrong anchor, or go around one.
  void dropContradictions() {
    std::set<uint32_t> suspects;
    for (uint32_t statement = 0; statement < starts_.size(); ++statement) {
      if (starts_[statement] == ir::none) continue;
      const std::set<uint32_t> allowed = nextInSource(statement);
      for (const uint32_t next : nextInMachine(statement)) {
        if (allowed.contains(next)) continue;
        suspects.insert({statement, next});
        suspects.insert(allowed.begin(), allowed.end());
      }
    }
    suspects.erase(0);
    suspects.erase(leaving);
    for (const uint32_t statement : suspects)
      statementAt_[std::exchange(starts_[statement], ir::none)] = ir::none;
  }

  /// A call's return enters the code as a jump does.
  uint32_t roomAt(uint32_t start) const {
    const uint32_t limit = start < layout_.body ? layout_.body : steps_.size();
    const uint32_t owner = layout_.groupOf[statementAt_[start]];
    bool hasBegun = false;
    uint32_t last = start;
    for (; last + 1 < limit; ++last) {
      const uint32_t next = last + 1;
      hasBegun |= layout_.owners[last] == owner;
      if (steps_[last].flow == Step::Call || !steps_[last].fallsThrough() || steps_[next].isLabel ||
          statementAt_[next] != ir::none || (hasBegun && isWorkOfOther(next, owner)))
        break;
    }
    return steps_[last].end() - steps_[start].address;
  }

  const Layout& layout_;
  const std::vector<Step>& steps_;
  /// The instruction of each statement's anchor, and the reverse.
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> statementAt_;
  /// The last walk that passed each instruction.
  std::vector<uint32_t> seenSteps_;
  uint32_t walk_ = 0;
  std::vector<std::vector<uint32_t>> predecessors_;
};

} // namespace

std::vector<std::optional<Anchor>> findAnchors(const Layout& layout) {
  return AnchorFinder(layout).find();
}

} // namespace breakpath::debugger
