// The input, and what the user asks of it.
#include "step/session/session.h"

#include "analyzer/exploration.h"
#include "step/paths/questions.h"
#include "step/paths/search.h"
#include "step/syntax/command_error.h"
#include "suite/remedies.h"
#include "support/error.h"
#include "support/size.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

namespace breakpath::step {

using solver::Expr;

void Session::refuseIfUnknown(const solver::Answer& answer) const {
  if (const auto* unknown = std::get_if<solver::Unknown>(&answer))
    throw CommandError(
        debuggee.interruption.isRequested()
            ? "interrupted"
            : fmt::format("there is no answer: {} (--solver-time)", unknown->reason));
}

void Session::showInput(const debugger::Input& input) {
  for (const std::string& line : debuggee.input.lines(input)) say(Tone::Plain, "  {}", line);
}

void Session::showInput() { showInput(debuggee.input.values(debuggee.input.model)); }

std::string Session::readInputFile(const std::string& file) {
  constexpr uintmax_t largest = 64 << 20;
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) throw CommandError(fmt::format("cannot read {}: {}", file, error.message()));
  if (size > largest) throw CommandError(fmt::format("{} is too large to be input", file));
  return readFile(file);
}

void Session::changeInput(const InputChange& change) {
  const std::string name = change.name.empty() ? "stdin" : change.name;
  const CurrentInput::Part* part = debuggee.input.findPart(name);
  const auto& functions = debuggee.program.functions;
  const auto function = std::ranges::find(functions, name, &ir::Function::name);
  const interp::Routine* routine =
      function == functions.end()
          ? nullptr
          : &debuggee.environment.image.routine(ir::FunctionId(function - functions.begin()));
  const bool givesResults = routine && (routine->returnsInput || name.find("rand") != name.npos ||
                                        name.starts_with("__VERIFIER_nondet"));
  if (part && change.numbers.empty())
    debuggee.input.set(*part, change.bytes ? *change.bytes : readInputFile(change.file));
  else if (givesResults && !change.numbers.empty())
    debuggee.input.set(name, change.numbers);
  else if (!part && change.bytes && debuggee.input.setObject(name, *change.bytes))
    debuggee.input.isUsersOwn = true;
  else
    throw CommandError(
        part ? fmt::format("{} takes bytes in quotes", name)
        : givesResults
            ? fmt::format("{} takes numbers", name)
            : fmt::format("`{}` is no part of the input; `input` shows the parts", name));
  showInput();
  followNewInput();
}

/// Stays here if the current input comes this way, and else goes back to where it does not.
void Session::followNewInput() {
  if (!timeline_.isRunning()) return timeline_.restart();
  const size_t given = debuggee.origin.condition.size();
  const std::vector<Expr> conditions = timeline_.state().condition.conditions(given);
  const auto broken = std::ranges::find_if(conditions, [&](Expr each) {
    return debuggee.environment.evaluator(each, debuggee.input.model) == 0;
  });
  if (broken == conditions.end()) {
    if (timeline_.position() == Timeline::Position::AtStatement &&
        debuggee.isUsers(frame(0).function()))
      showOutlook();
    return;
  }
  const size_t index = broken - conditions.begin();
  say(Tone::Note, "This input does not come here. It takes another way at:");
  goBackTo(timeline_.statementOf(timeline_.conditionMoments()[index]), given + index);
  showStop("", false);
}

Expr Session::conditionOf(const std::string& expression, bool& isWhole) {
  const Syntax syntax = parse(expression);
  const Formula formula = formulaOf(viewpoint(), [&](Evaluator& evaluator) {
    const Operand operand = evaluator.evaluate(syntax);
    return evaluator.truthOf(operand);
  });
  isWhole = formula.isWhole;
  return debuggee.terms.binary(solver::Op::And, formula.isDefined, formula.value);
}

std::optional<solver::Model> Session::inputFor(const std::string& expression, Expr& condition) {
  bool isWhole = true;
  condition = conditionOf(expression, isWhole);
  const interp::State& state = timeline_.state();
  solver::Answer answer = findInput(debuggee, state, state.condition, condition);
  refuseIfUnknown(answer);
  if (auto* sat = std::get_if<solver::Sat>(&answer)) return std::move(sat->model);
  if (!isWhole)
    throw CommandError("there is no answer: the expression has more cases than were tried");
  say(Tone::Warning, "No: {} cannot hold here.", expression);
  showConflict(answer);
  return std::nullopt;
}

void Session::solve(const std::string& expression) {
  Expr condition;
  const std::optional<solver::Model> model = inputFor(expression, condition);
  if (!model) return;
  lastSolved_ = expression;
  if (!model->isSameAs(debuggee.input.model)) {
    say(Tone::Good, "Yes: {} can hold here, with this input. `assume` takes it.", expression);
  } else {
    const solver::Answer other = debuggee.solver.check(
        timeline_.state().condition, debuggee.terms.unary(solver::Op::Not, condition), *model);
    say(Tone::Good, "Yes: {} holds {}.", expression,
        std::holds_alternative<solver::Unsat>(other)
            ? "for every input that comes here, such as the current one"
            : "with the current input");
  }
  showInput(debuggee.input.values(*model));
}

void Session::assume(std::string expression) {
  if (expression.empty()) expression = lastSolved_;
  if (expression.empty()) throw CommandError("usage: assume EXPR");
  Expr condition;
  const std::optional<solver::Model> model = inputFor(expression, condition);
  if (!model) return;
  const bool stays = model->isSameAs(debuggee.input.model);
  debuggee.input.model = *model;
  timeline_.assume(condition, expression, placeOf(selected_));
  say(Tone::Good, "Assumed {}. The input {}:", expression, stays ? "stays" : "is now");
  showInput();
  // Where that takes a stop for each turn of a loop, the process follows when it is needed.
  if (!stays) bringProcess(false);
  followNewInput();
}

void Session::explore(double seconds) {
  const bool isRunning = timeline_.isRunning();
  interp::State from = isRunning ? timeline_.state() : debuggee.origin;
  from.model = debuggee.input.model;
  debuggee.checkLoopsInFull(true);
  if (!watched_.empty()) debuggee.interpreter.bridge().watch(watched_ = {});
  const auto countOf = [](const Exploration& found) {
    return counted(found.paths, "path") +
           (found.merged ? fmt::format(", {} of them merged", found.merged) : "");
  };
  const Exploration found =
      exploreFrom(debuggee, from, tree_, isRunning ? timeline_.node() : 0, seconds,
                  [&](const Exploration& soFar) { screen_.showProgress(countOf(soFar)); });
  if (found.failing) {
    say(Tone::Plain, "Found a bug after {}.", countOf(found));
    debuggee.input.model = *found.failing;
    return runToBug();
  }
  debuggee.checkLoopsInFull(needsFullBudget_);
  const char* scope = isRunning ? "here" : "the start";
  if (found.incompleteBecause.empty())
    say(Tone::Good, "No bug from {} on. The exploration is complete: {}.", scope, countOf(found));
  else
    say(Tone::Warning,
        "No bug so far, in {}. The exploration from {} is incomplete:", countOf(found), scope);
  showIncompleteness(found.incompleteBecause);
  std::set<std::string_view> remedies;
  for (const interp::Incompleteness& reason : found.incompleteBecause)
    if (const std::string_view remedy = suite::remedyFor(reason); remedies.insert(remedy).second)
      say(Tone::Plain, "remedy: {}", remedy);
}

void Session::save(std::string_view file) {
  suite::Test test =
      analyzer::blankTest(debuggee.options).with(debuggee.input.values(debuggee.input.model));
  if (knownBug_ && knownBug_->first.isSameAs(debuggee.input.model))
    test.outcome.bug = nameOf(knownBug_->second);
  else if (timeline_.position() == Timeline::Position::Ended)
    test.outcome.exitStatus = timeline_.exitStatus();
  std::filesystem::path path = file;
  std::error_code ignored;
  if (path.empty() || std::filesystem::is_directory(path, ignored)) path /= suite::fileNameOf(test);
  // A slip of the finger must not cost the user a source file.
  if (std::filesystem::is_regular_file(path, ignored) &&
      !std::filesystem::is_empty(path, ignored)) {
    try {
      suite::readTest(path);
    } catch (const UserError&) {
      throw CommandError(
          fmt::format("{} exists and is not a test; choose another name", path.string()));
    }
  }
  writeFile(path, suite::formatTest(test));
  say(Tone::Plain, "Saved the current input as {}.", path.string());
}

} // namespace breakpath::step
