#include "debugger/binary/layout.h"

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
  for (const Row& row : layout.record.rows)
    if (row.position.file != ir::none && row.position.at.column == 0)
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

class Attribution {
public:
  explicit Attribution(Layout& layout) : layout_(layout), spans_(formGroups(layout)) {}

  void run() {
    const std::vector<Step>& steps = layout_.steps;
    layout_.body = findBody();
    layout_.owners.assign(steps.size(), ir::none);
    uint32_t owner = ir::none;
    for (uint32_t index = layout_.body; index < steps.size(); ++index) {
      // Code that has no position of its own stays in the row before it, even past a label.
      if (steps[index].startsRow)
        owner = groupAt(steps[index]);
      else if (!steps[index].jumpsFrom.empty() && steps[index].flow != Step::Call &&
               comesFromElsewhere(index, owner))
        owner = ir::none;
      assign(index, owner);
    }
    if (layout_.compiler == taint::Compiler::Clang) adoptLoopTests();
  }

private:
  void assign(uint32_t step, uint32_t group) {
    layout_.owners[step] = group;
    if (group != ir::none) layout_.groups[group].steps.push_back(step);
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

  /// Clang marks the end of the prologue. GCC starts a second row there, and a third after it has
  /// set up the stack protector.
  uint32_t findBody() const {
    const std::vector<Step>& steps = layout_.steps;
    const std::vector<Row>& rows = layout_.record.rows;
    const auto marked = std::ranges::find_if(rows, &Row::endsPrologue);
    if (marked != rows.end())
      return std::ranges::lower_bound(steps, Address{marked->address}, {}, &Step::address) -
             steps.begin();
    for (uint32_t index = 1; index < steps.size(); ++index) {
      const Step& step = steps[index];
      if (step.startsRow &&
          (step.row->position != rows.front().position || step.isGlue || groupAt(step) != ir::none))
        return index;
    }
    return steps.size();
  }

  /// Clang compiles the condition of `while (p)` to one comparison, and puts it at the keyword, or
  /// at the closing brace of a `do`. It belongs to the next condition that has no code so far. The
  /// initializer of a `for` may lie between.
  void adoptLoopTests() {
    const std::vector<Step>& steps = layout_.steps;
    for (uint32_t index = layout_.body; index + 1 < steps.size(); ++index) {
      const Step& test = steps[index];
      if (layout_.owners[index] != ir::none || !(test.startsRow || test.isLabel) || !test.reads ||
          !test.isPure() || steps[index + 1].flow != Step::ConditionalJump)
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
      steps(decodeFunction(record, info.binary, decoder)) {
  Attribution(*this).run();
}

std::vector<const DebugVariable*> matchLocals(const ir::Function& function,
                                              const DebugFunction& record) {
  struct Namesakes {
    std::vector<ir::LocalId> locals;
    std::vector<const DebugVariable*> records;
  };
  std::map<std::pair<std::string_view, uint32_t>, Namesakes> byNameAndLine;
  for (ir::LocalId id = 0; id < function.locals.size(); ++id) {
    const ir::Local& local = function.locals[id];
    byNameAndLine[{local.name, local.place.caret.line}].locals.push_back(id);
  }
  for (const DebugVariable& variable : record.locals)
    byNameAndLine[{variable.name, variable.position.at.line}].records.push_back(&variable);

  std::vector<const DebugVariable*> matches(function.locals.size());
  for (auto& [key, namesakes] : byNameAndLine) {
    auto& [locals, records] = namesakes;
    if (locals.size() != records.size()) continue;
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
