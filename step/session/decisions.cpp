// The decisions of the path.
#include "step/session/session.h"

#include "step/paths/questions.h"
#include "step/syntax/command_error.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include <fmt/format.h>

namespace breakpath::step {
namespace {

using solver::Expr;
using solver::Reading;

constexpr size_t conditionRoom = 70;
constexpr size_t mostConflicts = 12;

std::string labelsText(const Edge& edge) {
  constexpr size_t mostLabels = 6;
  const auto text = [&](solver::Bits bits) {
    return solver::printNumber(bits & solver::lowBits(edge.labelType.bits), edge.labelType.bits,
                               edge.labelType.isSigned ? Reading::Signed : Reading::Unsigned);
  };
  std::vector<std::string> labels;
  for (const ir::Switch::Case& label : edge.labels | std::views::take(mostLabels))
    labels.push_back(label.least == label.greatest
                         ? text(label.least)
                         : text(label.least) + " ... " + text(label.greatest));
  return fmt::format("{}{}", fmt::join(labels, ", "),
                     edge.labels.size() > mostLabels ? ", ..." : "");
}

} // namespace

std::string Session::wordsFor(const Edge& edge, bool isOther) {
  if (edge.kind == Edge::Bug) return fmt::format("{} at {}", edge.text, text_.nameOf(edge.place));
  if (edge.isEnding()) return edge.text;
  const std::string where = text_.nameOf(edge.place);
  if (edge.kind == Edge::Assumed) return fmt::format("{}: {} is assumed", where, edge.text);
  std::string source = text_.excerpt(edge.place);
  if (isHidden(edge)) {
    const Expr holds =
        isOther ? debuggee.terms.unary(solver::Op::Not, edge.condition) : edge.condition;
    const std::string condition = formulaText(holds, Reading::Unsigned, conditionRoom);
    // A driver's code has no place in the user's source.
    if (edge.place.file == ir::none) return "outside your code, " + condition;
    return fmt::format("{}: in {}, {}", where, source, condition);
  }
  const bool answer = *edge.answer != isOther;
  if (edge.labels.empty()) return fmt::format("{}: {} is {}", where, source, answer);
  if (source.starts_with('(') && source.ends_with(')'))
    source = source.substr(1, source.size() - 2);
  return fmt::format("{}: {} is {}case {}", where, source, answer ? "" : "not ", labelsText(edge));
}

bool Session::isHidden(const Edge& edge) {
  if (!edge.answer) return true;
  // All decisions of a macro stand where it is used, and look like one call.
  const std::string source = text_.excerpt(edge.place);
  const std::string name(source.begin(), std::ranges::find_if_not(source, isNamePart));
  if (name.empty() || !trimmed(source.substr(name.size())).starts_with('(')) return false;
  const auto isNamed = [&](const ir::Function& function) {
    return function.name == name || function.name.ends_with("::" + name);
  };
  int depth = 0;
  const auto close = std::ranges::find_if(source, [&](char each) {
    return (depth += (each == '(') - (each == ')')) == 0 && each == ')';
  });
  return source.end() - close <= 1 && std::ranges::none_of(debuggee.program.functions, isNamed);
}

void Session::showPath(uint64_t count) {
  requireStarted();
  const std::vector<Decision>& decisions = timeline_.decisions();
  if (decisions.empty()) return say(Tone::Plain, "No decision has depended on input yet.");
  const size_t first = decisions.size() - std::min<size_t>(count, decisions.size());
  if (first > 0)
    say(Tone::Note, "{} before these; `path {}` shows all.", counted(first, "decision"),
        decisions.size());
  const std::vector<Expr> conditions = timeline_.state().condition.conditions();
  solver::PathCondition before;
  for (size_t i = first; i < decisions.size() && !debuggee.interruption.isRequested(); ++i) {
    while (before.size() < decisions[i].conditions) before = before.with(conditions[before.size()]);
    Edge edge = decisions[i].edge;
    // What is forced may come down to a constant, which says nothing.
    if (const Expr simple = simplifyUnder(debuggee, before, edge.condition, originals_);
        !simple.isConstant())
      edge.condition = simple;
    std::string remark = edge.kind == Edge::Forced ? " (forced)" : "";
    if (const auto [text, isWhole, hasNames] = solver::printAsC(
            edge.condition, Reading::Unsigned, debuggee.input.namer(), conditionRoom);
        isWhole && !isHidden(edge))
      remark += "  // " + text;
    say(Tone::Plain, "{:<3} {}{}", i + 1, wordsFor(edge, false), remark);
  }
}

void Session::showConflict(const solver::Answer& answer) {
  const std::vector<Expr>& core = std::get<solver::Unsat>(answer).core;
  const std::unordered_set<Expr> conflicting(core.begin(), core.end());
  const std::vector<Expr> conditions = timeline_.state().condition.conditions();
  const std::vector<Decision>& decisions = timeline_.decisions();
  const size_t given = debuggee.origin.condition.size();
  std::vector<std::string> lines;
  for (size_t i = 0; i < conditions.size() && lines.size() <= mostConflicts; ++i) {
    if (!conflicting.contains(conditions[i])) continue;
    // Forced decisions add no condition, so this one's is the last with so few before it.
    const auto after = std::ranges::upper_bound(decisions, i, {}, &Decision::conditions);
    const Edge* edge =
        after == decisions.begin() || after[-1].conditions != i ? nullptr : &after[-1].edge;
    const std::string formula = formulaText(conditions[i], Reading::Unsigned, conditionRoom);
    if (i < given)
      lines.push_back("    the kind and size of the input: " + formula);
    else if (edge && edge->kind != Edge::Forced)
      lines.push_back(fmt::format("{:<3} {}", after - decisions.begin(), wordsFor(*edge, false)));
    else
      lines.push_back(fmt::format(
          "    {}: the path got past this line, so {}",
          text_.nameOf(debuggee.placeOf(
              timeline_.visits()[timeline_.statementOf(timeline_.conditionMoments()[i - given])]
                  .statement)),
          formula));
  }
  if (lines.empty())
    return say(Tone::Plain, "  That is so for every input, by the values on this path.");
  if (lines.size() > mostConflicts) lines.back() = "    ...";
  say(Tone::Plain, "  It conflicts with:");
  for (const std::string& line : lines) say(Tone::Plain, "  {}", line);
}

void Session::flip(std::optional<uint64_t> number) {
  requireStarted();
  const std::vector<Decision>& decisions = timeline_.decisions();
  if (!number) {
    const auto isQuestion = [&](const Decision& each) { return each.edge.kind != Edge::Assumed; };
    number = decisions.rend() - std::find_if(decisions.rbegin(), decisions.rend(), isQuestion);
    if (number == 0) throw CommandError("no decision has depended on input yet");
  }
  if (number == 0 || number > decisions.size())
    throw CommandError(
        fmt::format("there is no decision {}; the path has {}", *number, decisions.size()));
  const Decision decision = decisions[*number - 1];
  const Edge edge = decision.edge;
  if (edge.kind == Edge::Assumed) throw CommandError("that is an assumption; `back` drops it");

  const interp::State& state = timeline_.state();
  solver::PathCondition before;
  for (const Expr condition : state.condition.conditions() | std::views::take(decision.conditions))
    before = before.with(condition);
  solver::Answer answer =
      findInput(debuggee, state, before, debuggee.terms.unary(solver::Op::Not, edge.condition));
  refuseIfUnknown(answer);
  if (std::holds_alternative<solver::Unsat>(answer)) {
    say(Tone::Warning, "No input takes the other side: {}", wordsFor(edge, true));
    return showConflict(answer);
  }
  debuggee.input.model = std::get<solver::Sat>(answer).model;
  say(Tone::Good, "Flipped to {}", wordsFor(edge, true));
  showInput();
  goBackTo(decision.moment.time, decision.conditions);
  const Goal nextLine{[this](ir::StatementId statement, const interp::Frame&) {
                        return debuggee.isLine(statement);
                      },
                      [](const interp::Frame&, interp::NodeRange) { return false; }};
  const Arrival arrival = move(nextLine, false);
  announce(arrival);
  if (arrival.isAsWished() && isOnSameLine(placeOf(0), edge.place))
    say(Tone::Note, "Next on this line: {}", text_.excerpt(placeOf(0)));
}

void Session::showTree(uint64_t lines) {
  constexpr uint64_t mostLines = 10'000;
  std::vector<uint32_t> path{0};
  for (const Decision& decision : timeline_.decisions()) path.push_back(decision.node);
  for (const std::string& line :
       tree_.draw(path, std::min(lines, mostLines),
                  [this](const Edge& edge, bool isOther) { return wordsFor(edge, isOther); }))
    screen_.print(line.starts_with('*') ? Tone::Heading : Tone::Plain, line);
}

} // namespace breakpath::step
