// The path and its inputs.
#include "analyzer/step/walk.h"

#include "analyzer/exploration.h"
#include "analyzer/step/mistake.h"
#include "analyzer/step/questions.h"
#include "analyzer/step/search.h"
#include "support/error.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>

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

void refuseIfUnknown(const solver::Answer& answer, const Interruption& interruption) {
  if (const auto* unknown = std::get_if<solver::Unknown>(&answer))
    throw Mistake(interruption.isRequested()
                      ? "interrupted"
                      : fmt::format("there is no answer: {} (--solver-time)", unknown->reason));
}

} // namespace

std::string Walk::wordsFor(const Edge& edge, bool isOther) {
  if (edge.kind == Edge::Bug) return fmt::format("{} at {}", edge.text, text_.nameOf(edge.place));
  if (edge.isEnding()) return edge.text;
  const std::string where = text_.nameOf(edge.place);
  if (edge.kind == Edge::Assumed) return fmt::format("{}: {} is assumed", where, edge.text);
  const std::string source = text_.excerpt(edge.place);
  if (!edge.answer) {
    const Expr holds =
        isOther ? stage.context.unary(solver::Op::Not, edge.condition) : edge.condition;
    return fmt::format("{}: in {}, {}", where, source,
                       formulaText(holds, Reading::Unsigned, conditionRoom));
  }
  const bool answer = *edge.answer != isOther;
  if (edge.labels.empty()) return fmt::format("{}: {} is {}", where, source, answer);
  return fmt::format("{}: {} is {}case {}", where, source, answer ? "" : "not ", labelsText(edge));
}

void Walk::showPath(uint64_t count) {
  if (timeline_.position() == Timeline::Position::NotStarted) requireRunning();
  const std::vector<Decision>& decisions = timeline_.decisions();
  if (decisions.empty()) return say(Tone::Plain, "No decision has depended on input yet.");
  const size_t first = decisions.size() - std::min<size_t>(count, decisions.size());
  if (first > 0)
    say(Tone::Note, "{} before these; `path {}` shows all.", counted(first, "decision"),
        decisions.size());
  for (size_t i = first; i < decisions.size() && !stage.interruption.isRequested(); ++i) {
    const Edge& edge = tree_[decisions[i].edge];
    std::string remark = edge.kind == Edge::Forced ? " (forced)" : "";
    if (const auto [text, isWhole] =
            solver::printAsC(edge.condition, Reading::Unsigned, stage.input.namer(), conditionRoom);
        isWhole && edge.answer)
      remark += "  // " + text;
    say(Tone::Plain, "{:<3} {}{}", i + 1, wordsFor(edge, false), remark);
  }
}

void Walk::showInput(const debugger::Input& input) {
  for (const std::string& line : stage.input.lines(input)) say(Tone::Plain, "  {}", line);
}

void Walk::showInput() { showInput(stage.input.values(stage.input.model)); }

std::string Walk::readInputFile(const std::string& file) {
  constexpr uintmax_t largest = 64 << 20;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw Mistake(fmt::format("cannot read {}: {}", file, error.message()));
  if (size > largest) throw Mistake(fmt::format("{} is too large to be input", file));
  return readFile(file);
}

void Walk::changeInput(const InputChange& change) {
  const std::string name = change.name.empty() ? "stdin" : change.name;
  const CurrentInput::Part* part = stage.input.findPart(name);
  const auto& functions = stage.program.functions;
  const auto function = std::ranges::find(functions, name, &ir::Function::name);
  const interp::Routine* routine =
      function == functions.end() ? nullptr : &stage.engine.routine(function - functions.begin());
  const bool givesResults = routine && (routine->returnsInput || name.find("rand") != name.npos ||
                                        name.starts_with("__VERIFIER_nondet"));
  if (part && change.numbers.empty())
    stage.input.set(*part, change.bytes ? *change.bytes : readInputFile(change.file));
  else if (givesResults && !change.numbers.empty())
    stage.input.set(name, change.numbers);
  else if (!part && change.bytes && stage.input.setObject(name, *change.bytes))
    stage.input.isUsersOwn = true;
  else
    throw Mistake(part ? fmt::format("{} takes bytes in quotes", name)
                  : givesResults
                      ? fmt::format("{} takes numbers", name)
                      : fmt::format("`{}` is no part of the input; `input` shows the parts", name));
  showInput();
  followNewInput();
}

/// Stays here if the current input comes this way, and else goes back to where it does not.
void Walk::followNewInput() {
  if (!timeline_.isRunning()) return timeline_.restart();
  const size_t given = stage.origin.condition.size();
  const std::vector<Expr> conditions = timeline_.state().condition.conditions(given);
  const auto broken = std::ranges::find_if(
      conditions, [&](Expr each) { return stage.engine.evaluator(each, stage.input.model) == 0; });
  if (broken == conditions.end()) {
    if (timeline_.position() == Timeline::Position::AtStatement && stage.isUsers(placeOf(0)))
      showOutlook();
    return;
  }
  const size_t index = broken - conditions.begin();
  say(Tone::Note, "This input does not come here. It takes another way at:");
  goBackTo(timeline_.statementOf(timeline_.conditionMoments()[index]), given + index);
  showStop("", false);
}

Expr Walk::conditionOf(const std::string& expression, bool& isWhole) {
  const Syntax syntax = parse(expression);
  const Formula formula = formulaOf(viewpoint(), [&](Evaluator& evaluator) {
    const Operand operand = evaluator.evaluate(syntax);
    return evaluator.truthOf(operand);
  });
  isWhole = formula.isWhole;
  return stage.context.binary(solver::Op::And, formula.isDefined, formula.value);
}

void Walk::showConflict(const solver::Answer& answer) {
  const std::vector<Expr>& core = std::get<solver::Unsat>(answer).core;
  const std::unordered_set<Expr> conflicting(core.begin(), core.end());
  const std::vector<Expr> conditions = timeline_.state().condition.conditions();
  const std::vector<Decision>& decisions = timeline_.decisions();
  const size_t given = stage.origin.condition.size();
  std::vector<std::string> lines;
  for (size_t i = 0; i < conditions.size() && lines.size() <= mostConflicts; ++i) {
    if (!conflicting.contains(conditions[i])) continue;
    // Forced decisions add no condition, so this one's is the last with so few before it.
    const auto after = std::ranges::upper_bound(decisions, i, {}, &Decision::conditions);
    const Edge* edge =
        after == decisions.begin() || after[-1].conditions != i ? nullptr : &tree_[after[-1].edge];
    const std::string formula = formulaText(conditions[i], Reading::Unsigned, conditionRoom);
    if (i < given)
      lines.push_back("    the kind and size of the input: " + formula);
    else if (edge && edge->kind != Edge::Forced)
      lines.push_back(fmt::format("{:<3} {}", after - decisions.begin(), wordsFor(*edge, false)));
    else
      lines.push_back(fmt::format(
          "    {}: the path got past this line, so {}",
          text_.nameOf(stage.placeOf(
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

std::optional<solver::Model> Walk::inputFor(const std::string& expression, Expr& condition) {
  bool isWhole = true;
  condition = conditionOf(expression, isWhole);
  const interp::State& state = timeline_.state();
  solver::Answer answer = findInput(stage, state, state.condition, condition);
  refuseIfUnknown(answer, stage.interruption);
  if (auto* sat = std::get_if<solver::Sat>(&answer)) return std::move(sat->model);
  if (!isWhole) throw Mistake("there is no answer: the expression has more cases than were tried");
  say(Tone::Warning, "No: {} cannot hold here.", expression);
  showConflict(answer);
  return std::nullopt;
}

void Walk::solve(const std::string& expression) {
  Expr condition;
  const std::optional<solver::Model> model = inputFor(expression, condition);
  if (!model) return;
  lastSolved_ = expression;
  if (!model->isSameAs(stage.input.model)) {
    say(Tone::Good, "Yes: {} can hold here, with this input. `assume` takes it.", expression);
  } else {
    const solver::Answer other = stage.solver.check(
        timeline_.state().condition, stage.context.unary(solver::Op::Not, condition), *model);
    say(Tone::Good, "Yes: {} holds {}.", expression,
        std::holds_alternative<solver::Unsat>(other)
            ? "for every input that comes here, such as the current one"
            : "with the current input");
  }
  showInput(stage.input.values(*model));
}

void Walk::assume(std::string expression) {
  if (expression.empty()) expression = lastSolved_;
  if (expression.empty()) throw Mistake("usage: assume EXPR");
  Expr condition;
  const std::optional<solver::Model> model = inputFor(expression, condition);
  if (!model) return;
  const bool stays = model->isSameAs(stage.input.model);
  stage.input.model = *model;
  timeline_.assume(condition, expression, placeOf(selected_));
  say(Tone::Good, "Assumed {}. The input {}:", expression, stays ? "stays" : "is now");
  showInput();
  // Where that takes a stop for each turn of a loop, the process follows when it is needed.
  if (!stays) bringProcess(false);
  followNewInput();
}

void Walk::flip(std::optional<uint64_t> number) {
  if (timeline_.position() == Timeline::Position::NotStarted) requireRunning();
  const std::vector<Decision>& decisions = timeline_.decisions();
  if (!number) {
    const auto isQuestion = [&](const Decision& each) {
      return tree_[each.edge].kind != Edge::Assumed;
    };
    number = decisions.rend() - std::find_if(decisions.rbegin(), decisions.rend(), isQuestion);
    if (number == 0) throw Mistake("no decision has depended on input yet");
  }
  if (number == 0 || number > decisions.size())
    throw Mistake(
        fmt::format("there is no decision {}; the path has {}", *number, decisions.size()));
  const Decision decision = decisions[*number - 1];
  const Edge edge = tree_[decision.edge];
  if (edge.kind == Edge::Assumed) throw Mistake("that is an assumption; `back` drops it");

  const interp::State& state = timeline_.state();
  solver::PathCondition before;
  for (const Expr condition : state.condition.conditions() | std::views::take(decision.conditions))
    before = before.with(condition);
  solver::Answer answer =
      findInput(stage, state, before, stage.context.unary(solver::Op::Not, edge.condition));
  refuseIfUnknown(answer, stage.interruption);
  if (std::holds_alternative<solver::Unsat>(answer)) {
    say(Tone::Warning, "No input takes the other side, where {}.", wordsFor(edge, true));
    return showConflict(answer);
  }
  stage.input.model = std::get<solver::Sat>(answer).model;
  say(Tone::Good, "Now {}, with:", wordsFor(edge, true));
  showInput();
  goBackTo(decision.moment.time, decision.conditions);
  announce(move(
      {[this](ir::StatementId statement, const interp::Frame&) { return stage.isLine(statement); },
       [](const interp::Frame&, interp::NodeRange) { return false; }},
      false));
}

void Walk::explore(double seconds) {
  const bool isRunning = timeline_.isRunning();
  interp::State from = isRunning ? timeline_.state() : stage.origin;
  from.model = stage.input.model;
  if (!watched_.empty()) stage.engine.breakpoints.watch(watched_ = {});
  const auto countOf = [](const Exploration& found) {
    return counted(found.paths, "path") +
           (found.merged ? fmt::format(", {} of them merged", found.merged) : "");
  };
  const Exploration found =
      exploreFrom(stage, from, tree_, isRunning ? timeline_.edge() : Tree::root, seconds,
                  [&](const Exploration& soFar) { screen_.showProgress(countOf(soFar)); });
  if (found.failing) {
    say(Tone::Plain, "Found a bug after {}.", countOf(found));
    stage.input.model = *found.failing;
    return runToBug();
  }
  const char* scope = isRunning ? "here" : "the start";
  if (found.gaps.empty())
    say(Tone::Good, "No bug from {} on. The exploration is complete: {}.", scope, countOf(found));
  else
    say(Tone::Warning,
        "No bug so far, in {}. The exploration from {} is incomplete:", countOf(found), scope);
  showGaps(found.gaps);
  if (found.leftUnchecked)
    say(Tone::Note, "note: accesses that input does not reach ran unchecked past --access-budget");
}

void Walk::showTree(uint64_t lines) {
  constexpr uint64_t mostLines = 10'000;
  for (const std::string& line :
       tree_.draw(timeline_.edge(), std::min(lines, mostLines),
                  [this](const Edge& edge, bool isOther) { return wordsFor(edge, isOther); }))
    screen_.print(line.starts_with('*') ? Tone::Heading : Tone::Plain, line);
}

void Walk::save(std::string_view file) {
  analyzer::Test test = analyzer::blankTest(stage.options);
  test.input = stage.input.values(stage.input.model);
  if (knownBug_ && knownBug_->first.isSameAs(stage.input.model))
    test.outcome.bug = knownBug_->second;
  else if (timeline_.position() == Timeline::Position::Ended)
    test.outcome.exitStatus = timeline_.exitStatus();
  std::filesystem::path path = file;
  std::error_code ignored;
  if (path.empty() || std::filesystem::is_directory(path, ignored))
    path /= analyzer::fileNameOf(test);
  // A slip of the finger must not cost the user a source file.
  if (std::filesystem::is_regular_file(path, ignored) &&
      !std::filesystem::is_empty(path, ignored)) {
    try {
      analyzer::readTest(path);
    } catch (const UserError&) {
      throw Mistake(fmt::format("{} exists and is not a test; choose another name", path.string()));
    }
  }
  writeFile(path, analyzer::formatTest(test));
  say(Tone::Plain, "Saved the current input as {}.", path.string());
}

} // namespace breakpath::step
