// The input, and what the user asks of it.
#include "analyzer/step/walk.h"

#include "analyzer/exploration.h"
#include "analyzer/step/mistake.h"
#include "analyzer/step/questions.h"
#include "analyzer/step/search.h"
#include "support/error.h"
#include "support/size.h"

#include <algorithm>

#include <fmt/core.h>

namespace breakpath::step {

using solver::Expr;

void Walk::refuseIfUnknown(const solver::Answer& answer) const {
  if (const auto* unknown = std::get_if<solver::Unknown>(&answer))
    throw Mistake(stage.interruption.isRequested()
                      ? "interrupted"
                      : fmt::format("there is no answer: {} (--solver-time)", unknown->reason));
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
    if (timeline_.position() == Timeline::Position::AtStatement &&
        stage.isUsers(frame(0).function()))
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

std::optional<solver::Model> Walk::inputFor(const std::string& expression, Expr& condition) {
  bool isWhole = true;
  condition = conditionOf(expression, isWhole);
  const interp::State& state = timeline_.state();
  solver::Answer answer = findInput(stage, state, state.condition, condition);
  refuseIfUnknown(answer);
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

void Walk::explore(double seconds) {
  const bool isRunning = timeline_.isRunning();
  interp::State from = isRunning ? timeline_.state() : stage.origin;
  from.model = stage.input.model;
  stage.checkLoopsInFull(true);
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
  stage.checkLoopsInFull(needsFullBudget_);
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
