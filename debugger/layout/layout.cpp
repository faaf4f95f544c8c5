#include "debugger/layout/layout.h"

#include <algorithm>
#include <set>

namespace breakpath::debugger {

namespace {

/// A position that sorts across files.
using Point = std::pair<uint32_t, ir::Position>;

struct Span {
  Point begin;
  Point end;
  uint32_t index = 0;
};

/// Both compilers put the dispatch of a `switch` at its keyword, and GCC a variable's load too.
void includeKeyword(std::vector<Span>& spans) {
  constexpr uint32_t width = std::string_view("switch ").size();
  Point begin = spans.back().begin;
  begin.second.column -= std::min(begin.second.column, width);
  if (spans.size() > 1 && begin <= spans[spans.size() - 2].end) return;
  spans.back().begin = begin;
}

/// Fills in the groups, and returns the text that each covers, in order.
std::vector<Span> formGroups(Layout& layout) {
  std::set<Point> linesWithoutColumns;
  // Clang gives the prologue a line and no column.
  for (const Row& row : layout.record.rows)
    if (row.position.file != ir::none && row.position.at.column == 0 &&
        layout.body < layout.steps.size() && row.address >= layout.steps[layout.body].address.value)
      linesWithoutColumns.emplace(layout.info.fileKeys[row.position.file], row.position.at);

  std::vector<Span> places;
  for (uint32_t index = 1; index < layout.statements.size(); ++index) {
    const ir::Place& place = layout.statements[index].place;
    if (place.file == ir::none) continue;
    const uint32_t file = layout.info.programFileKeys[place.file];
    Span span{{file, place.begin}, {file, std::max(place.begin, place.end)}, index};
    if (linesWithoutColumns.contains({file, {place.begin.line, 0}})) span.begin.second.column = 0;
    if (linesWithoutColumns.contains({file, {place.end.line, 0}}))
      span.end.second.column = ir::none;
    places.push_back(span);
  }
  std::ranges::sort(places, {}, &Span::begin);

  std::vector<Span> covered;
  layout.groupOf.assign(layout.statements.size(), ir::none);
  for (const Span& place : places) {
    if (covered.empty() || covered.back().end < place.begin) {
      covered.push_back({place.begin, place.end, static_cast<uint32_t>(layout.groups.size())});
      layout.groups.emplace_back();
      if (std::ranges::count(layout.nodesOf(place.index), ir::Op::Switch, &ir::Node::op) != 0)
        includeKeyword(covered);
    }
    covered.back().end = std::max(covered.back().end, place.end);
    layout.groups.back().statements.push_back(place.index);
    layout.groupOf[place.index] = covered.back().index;
  }
  for (Group& group : layout.groups) std::ranges::sort(group.statements);
  return covered;
}

/// Clang marks the end of the prologue. GCC starts a second row there.
uint32_t endOfPrologue(const Layout& layout) {
  const std::vector<Step>& steps = layout.steps;
  const auto marked = std::ranges::find_if(layout.record.rows, &Row::endsPrologue);
  const auto startsBody = [&](const Step& step) {
    return marked != layout.record.rows.end() ? step.address.value >= marked->address
                                              : step.startsRow && &step != &steps.front();
  };
  return std::ranges::find_if(steps, startsBody) - steps.begin();
}

class Attribution {
public:
  explicit Attribution(Layout& layout) : layout_(layout), spans_(formGroups(layout)) {}

  void run() {
    const std::vector<Step>& steps = layout_.steps;
    skipStackProtector();
    layout_.owners.assign(steps.size(), ir::none);
    uint32_t owner = ir::none;
    for (uint32_t index = layout_.body; index < steps.size(); ++index) {
      if (steps[index].startsRow) {
        if (!finishesCondition(index, owner)) owner = groupAt(steps[index]);
        if (owner == ir::none) owner = conditionAfterKeyword(index);
      } else if (owner != layout_.groupOf.back() && comesFromElsewhere(index, owner)) {
        // Code that has no position of its own stays in the row before it, even past a label.
        owner = ir::none;
      }
      assign(index, owner);
    }
    if (layout_.compiler == frontend::Compiler::Clang) adoptLoopTests();
    if (!layout_.record.landingPads.empty()) disownUnwinding();
  }

private:
  void assign(uint32_t step, uint32_t group) {
    layout_.owners[step] = group;
    if (group != ir::none) layout_.groups[group].steps.push_back(step);
  }

  /// The code that destroys a statement's temporaries when an exception passes has its position.
  void disownUnwinding() {
    const std::vector<uint32_t> depths = unwindingDepths(layout_.steps, layout_.record);
    for (Group& group : layout_.groups) {
      uint32_t least = ir::none;
      for (const uint32_t step : group.steps)
        if (!layout_.steps[step].isGlue) least = std::min(least, depths[step]);
      // What belongs to nobody costs the next statement its anchor.
      const bool isImplicit = std::ranges::any_of(
          group.statements, [&](uint32_t each) { return layout_.statements[each].isImplicit; });
      std::erase_if(group.steps, [&](uint32_t step) {
        if (depths[step] > least && !isImplicit) layout_.owners[step] = ir::none;
        return depths[step] > least;
      });
    }
  }

  bool comesFromElsewhere(uint32_t label, uint32_t owner) const {
    return std::ranges::any_of(layout_.steps[label].jumpsFrom, [&](uint32_t from) {
      return from < label && layout_.owners[from] != owner;
    });
  }

  /// The first span that does not end before the instruction's position.
  std::vector<Span>::const_iterator spanFrom(const Step& step) const {
    if (!step.row || step.row->position.file == ir::none) return spans_.end();
    return std::ranges::lower_bound(spans_, pointOf(step), {}, &Span::end);
  }

  Point pointOf(const Step& step) const {
    return {layout_.info.fileKeys[step.row->position.file], step.row->position.at};
  }

  uint32_t groupAt(const Step& step) const {
    const auto span = spanFrom(step);
    return span != spans_.end() && span->begin <= pointOf(step) ? span->index : ir::none;
  }

  /// GCC sets it up in a row of its own, with the position of the prologue.
  void skipStackProtector() {
    const std::vector<Step>& steps = layout_.steps;
    const auto isPrologue = [&](const Step& step) {
      return step.row->position == layout_.record.rows.front().position && !step.isGlue &&
             !step.isLabel && groupAt(step) == ir::none;
    };
    if (layout_.compiler != frontend::Compiler::Gcc) return;
    while (layout_.body < steps.size() && isPrologue(steps[layout_.body])) ++layout_.body;
  }

  bool isTest(uint32_t index) const {
    return layout_.steps[index].isPure() && index + 1 < layout_.steps.size() &&
           layout_.steps[index + 1].flow == Step::ConditionalJump;
  }

  /// Clang puts the last comparison of a loop's condition at the keyword, or at a `do`'s body.
  bool finishesCondition(uint32_t index, uint32_t group) const {
    const Step& step = layout_.steps[index];
    return layout_.compiler == frontend::Compiler::Clang && group != ir::none && isTest(index) &&
           !step.isLabel && layout_.steps[index - 1].isPure() && !layout_.steps[index - 1].isGlue &&
           step.row->position.file != ir::none && pointOf(step) < spans_[group].begin;
  }

  /// In C++, GCC puts the first test of `if (a == 1 && b)` at the keyword.
  uint32_t conditionAfterKeyword(uint32_t index) const {
    const auto span = spanFrom(layout_.steps[index]);
    if (layout_.compiler != frontend::Compiler::Gcc || !layout_.function.isCpp ||
        span == spans_.end())
      return ir::none;
    const std::vector<Step>& steps = layout_.steps;
    uint32_t jump = index;
    while (jump + 1 < steps.size() && steps[jump].isPure() && !steps[jump + 1].startsRow) ++jump;
    const Group& group = layout_.groups[span->index];
    const auto nodes = layout_.nodesOf(group.statements.front());
    const bool opensIt = steps[jump].flow == Step::ConditionalJump && layout_.testsMemory(jump) &&
                         group.steps.empty() &&
                         span->begin.second.line == pointOf(steps[index]).second.line &&
                         std::ranges::count(nodes, ir::Op::Branch, &ir::Node::op) != 0;
    return opensIt ? span->index : ir::none;
  }

  /// Clang compiles the condition of `while (p)` to one comparison, and puts it at the keyword, or
  /// at the closing brace of a `do`. It belongs to the next condition that has no code so far. The
  /// initializer of a `for` may lie between.
  void adoptLoopTests() {
    const std::vector<Step>& steps = layout_.steps;
    for (uint32_t index = layout_.body; index < steps.size(); ++index) {
      const Step& test = steps[index];
      if (layout_.owners[index] != ir::none || !(test.startsRow || test.isLabel) || !test.reads ||
          !isTest(index))
        continue;
      for (auto span = spanFrom(test); span != spans_.end(); ++span) {
        const Group& group = layout_.groups[span->index];
        if (!group.steps.empty() && group.steps.back() < index) continue;
        if (group.steps.empty() && isPlainTest(group)) assign(index, span->index);
        break;
      }
    }
  }

  bool isPlainTest(const Group& group) const {
    const auto nodes = layout_.nodesOf(group.statements.front());
    const auto count = [&](ir::Op op) { return std::ranges::count(nodes, op, &ir::Node::op); };
    return group.statements.size() == 1 && count(ir::Op::Branch) == 1 &&
           count(ir::Op::Load) + count(ir::Op::LoadLocal) == 1;
  }

  Layout& layout_;
  std::vector<Span> spans_;
};

} // namespace

Layout::Layout(const Sources& sources, ir::FunctionId id, const Decoder& decoder)
    : function(sources.program.functions[id]),
      statements(
          std::span(sources.program.statements)
              .subspan(function.firstStatement, function.endStatement - function.firstStatement)),
      info(*sources.debugInfo), record(*info.functionRecords[id]),
      compiler(info.unitRecords[function.unit]->compiler),
      steps(decodeFunction(record, info.binary, decoder)), body(endOfPrologue(*this)) {
  Attribution(*this).run();
}

bool Layout::testsMemory(uint32_t jump) const {
  for (; jump > body && !steps[jump].startsRow && steps[jump - 1].isPure(); --jump)
    if (steps[jump - 1].reads) return true;
  return false;
}

std::vector<const DebugVariable*> matchLocals(const ir::Function& function,
                                              const DebugFunction& record) {
  struct Namesakes {
    std::vector<ir::LocalId> locals;
    std::vector<const DebugVariable*> records;
  };
  std::map<std::pair<std::string_view, uint32_t>, Namesakes> byNameAndLine;
  for (ir::LocalId id{}; id < function.locals.size(); ++id) {
    const ir::Local& local = function.locals[id];
    byNameAndLine[{local.name, isHiddenLocal(local.name) ? 0 : local.place.caret.line}]
        .locals.push_back(id);
  }
  for (const DebugVariable& variable : record.locals)
    byNameAndLine[{variable.name, isHiddenLocal(variable.name) ? 0 : variable.position.at.line}]
        .records.push_back(&variable);

  std::vector<const DebugVariable*> matches(function.locals.size());
  for (auto& [key, namesakes] : byNameAndLine) {
    auto& [locals, records] = namesakes;
    if (locals.size() != records.size()) continue;
    // Blocks are listed in the order of their code, and GCC puts handlers last.
    if (isLoopVariable(key.first))
      std::ranges::sort(records, {}, [](const DebugVariable* each) {
        return std::pair(each->position.at, each);
      });
    // Clang lists the variable of a handler with those of the scope around it.
    else if (locals.size() > 1 && !function.handlers.empty() && !isHiddenLocal(key.first))
      continue;
    // Debug info lists a scope's own variables before its inner scopes, wherever they are declared.
    const auto encloses = [&](ir::LocalId outer, ir::LocalId inner) {
      return function.locals[outer].scopeEnd > function.locals[inner].scopeEnd &&
             function.locals[outer].scopeBegin <= function.locals[inner].scopeBegin;
    };
    for (auto local = locals.begin(); local != locals.end(); ++local)
      std::rotate(std::find_if(locals.begin(), local,
                               [&](ir::LocalId earlier) { return encloses(*local, earlier); }),
                  local, local + 1);
    for (size_t index = 0; index < locals.size(); ++index) matches[locals[index]] = records[index];
  }
  return matches;
}

} // namespace breakpath::debugger
