#include "solver/script.h"

#include "solver/layers/minimal_core.h"
#include "solver/smtlib/scope.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>
#include <istream>
#include <ostream>

namespace breakpath::solver {
namespace {

using namespace smtlib;

/// A command gives its response, which is empty for plain success.
class Session {
public:
  Session(const SolverOptions& options, const Cancellation& cancellation)
      : solver_(context_, options, cancellation) {}

  std::string run(const Form& command) {
    const std::string& name = command[0].symbol();
    const auto* row = std::ranges::find(commands, name, &Command::name);
    if (row == std::end(commands))
      command.fail("the command " + name + " is unknown or unsupported");
    if (row->size != 0) command.requireSize(row->size);
    const std::string response = (this->*row->action)(command);
    return response.empty() && printsSuccess_ ? "success" : response;
  }

  bool hasExited() const { return hasExited_; }
  const SolverStatistics& statistics() const { return solver_.statistics(); }

private:
  struct Command {
    std::string_view name;
    /// Of the list, or 0 if it varies.
    size_t size;
    std::string (Session::*action)(const Form&);
  };
  struct Assertion {
    Expr condition;
    const Form* name;
  };
  struct Level {
    size_t names;
    size_t constants;
    size_t assertions;
    /// `(push n)` makes n levels that are alike.
    uint64_t copies;
  };
  static const Command commands[20];

  std::string ignore(const Form&) { return {}; }

  std::string exit(const Form&) {
    hasExited_ = true;
    return {};
  }

  std::string echo(const Form& command) { return command[1].spelling(); }

  std::string setLogic(const Form& command) {
    for (const char* logic : {"QF_BV", "QF_ABV", "QF_AUFBV", "QF_UFBV", "ALL"})
      if (command[1].is(logic)) return {};
    command.fail("the logic " + command[1].spelling() + " is not supported");
  }

  std::string setOption(const Form& command) {
    if (command[1].is(":print-success")) printsSuccess_ = command[2].is("true");
    for (const char* option :
         {":print-success", ":produce-models", ":produce-unsat-cores", ":incremental"})
      if (command[1].is(option)) return {};
    return "unsupported";
  }

  std::string getInfo(const Form& command) {
    if (command[1].is(":name")) return "(:name \"breakpath\")";
    if (command[1].is(":error-behavior")) return "(:error-behavior immediate-exit)";
    if (!command[1].is(":reason-unknown")) return "unsupported";
    const Form reason{Form::Kind::String, 0, lastAnswer<Unknown>(command, "unknown").reason};
    return "(:reason-unknown " + reason.spelling() + ")";
  }

  std::string declare(const Form& command) {
    if (command.items.size() == 4 && !command[2].list().empty())
      command.fail("uninterpreted functions are not supported");
    const Value variable = theory_.newVariable(scope_.sortOf(*command.items.back()));
    scope_.defineConstant(command[1], variable);
    constants_.emplace_back(&command[1], variable);
    return {};
  }

  std::string defineFunction(const Form& command) {
    scope_.defineFunction(command[1], command[2], scope_.sortOf(command[3]), command[4]);
    return {};
  }

  std::string defineSort(const Form& command) {
    if (!command[2].list().empty()) command.fail("sorts with parameters are not supported");
    scope_.defineSort(command[1], scope_.sortOf(command[3]));
    return {};
  }

  Expr conditionOf(const Form& term) {
    const Value value = scope_.valueOf(term);
    requireSort(term, value, boolSort);
    return value.word;
  }

  std::string addAssertion(const Form& command) {
    const Form& term = command[1];
    Assertion assertion{conditionOf(term), nullptr};
    for (size_t i = 2; term.beginsWith("!") && i < term.items.size(); ++i)
      if (term[i].is(":named")) assertion.name = &term[i + 1];
    assertions_.push_back(assertion);
    answer_.reset();
    return {};
  }

  static uint64_t levelsIn(const Form& command) {
    if (command.items.size() == 1) return 1;
    command.requireSize(2);
    return command[1].numeral();
  }

  std::string push(const Form& command) {
    if (const uint64_t copies = levelsIn(command); copies != 0)
      levels_.push_back({scope_.size(), constants_.size(), assertions_.size(), copies});
    return {};
  }

  std::string pop(const Form& command) {
    for (uint64_t left = levelsIn(command); left != 0;) {
      if (levels_.empty()) command.fail("more levels are popped than were pushed");
      returnTo(levels_.back());
      const uint64_t popped = std::min(left, levels_.back().copies);
      left -= popped;
      levels_.back().copies -= popped;
      if (levels_.back().copies == 0) levels_.pop_back();
    }
    return {};
  }

  std::string reset(const Form& command) {
    if (command[0].is("reset")) printsSuccess_ = false;
    levels_.clear();
    returnTo({});
    return {};
  }

  void returnTo(const Level& level) {
    scope_.shrinkTo(level.names);
    constants_.resize(level.constants);
    assertions_.resize(level.assertions);
    answer_.reset();
  }

  Answer solve(std::span<const Assertion> assertions) {
    Expr all = assumed_;
    for (const Assertion& assertion : assertions)
      all = context_.binary(Op::And, all, assertion.condition);
    return solver_.check({}, all, {});
  }

  std::string checkSat(const Form& command) {
    assumed_ = context_.boolean(true);
    if (command.items.size() == 2)
      for (const Form* assumption : command[1].list())
        assumed_ = context_.binary(Op::And, assumed_, conditionOf(*assumption));
    answer_ = solve(assertions_);
    if (std::holds_alternative<Unknown>(*answer_)) return "unknown";
    return std::holds_alternative<Sat>(*answer_) ? "sat" : "unsat";
  }

  template <typename Kind>
  const Kind& lastAnswer(const Form& command, const std::string& word) const {
    if (!answer_ || !std::holds_alternative<Kind>(*answer_))
      command.fail(command[0].text + " must follow a check-sat that said " + word);
    return std::get<Kind>(*answer_);
  }

  std::string getModel(const Form& command) {
    const Model& model = lastAnswer<Sat>(command, "sat").model;
    std::string text = "(\n";
    for (const auto& [name, value] : constants_)
      text += "  (define-fun " + name->spelling() + " () " + value.sort.spelling() + " " +
              theory_.spell(value, model) + ")\n";
    return text + ")";
  }

  std::string getValue(const Form& command) {
    const Model& model = lastAnswer<Sat>(command, "sat").model;
    std::string text;
    for (const Form* term : command[1].list())
      text += (text.empty() ? "(" : "\n (") + term->spelling() + " " +
              theory_.spell(scope_.valueOf(*term), model) + ")";
    return "(" + text + ")";
  }

  std::string getUnsatCore(const Form& command) {
    lastAnswer<Unsat>(command, "unsat");
    std::vector<Assertion> named;
    std::vector<Assertion> unnamed;
    for (const Assertion& assertion : assertions_)
      (assertion.name != nullptr ? named : unnamed).push_back(assertion);
    const auto core = minimalCore<Assertion>(named, [&](std::span<const Assertion> some) {
      std::vector<Assertion> trial = unnamed;
      trial.insert(trial.end(), some.begin(), some.end());
      return std::holds_alternative<Unsat>(solve(trial));
    });
    std::string text;
    for (auto assertion = core.rbegin(); assertion != core.rend(); ++assertion)
      text += (text.empty() ? "" : " ") + assertion->name->spelling();
    return "(" + text + ")";
  }

  Context context_;
  Solver solver_;
  Theory theory_{context_};
  Scope scope_{theory_};
  std::vector<std::pair<const Form*, Value>> constants_;
  std::vector<Assertion> assertions_;
  std::vector<Level> levels_;
  Expr assumed_;
  std::optional<Answer> answer_;
  bool printsSuccess_ = false;
  bool hasExited_ = false;
};

const Session::Command Session::commands[] = {
    {"assert", 2, &Session::addAssertion},
    {"check-sat", 1, &Session::checkSat},
    {"check-sat-assuming", 2, &Session::checkSat},
    {"declare-const", 3, &Session::declare},
    {"declare-fun", 4, &Session::declare},
    {"define-fun", 5, &Session::defineFunction},
    {"define-sort", 4, &Session::defineSort},
    {"echo", 2, &Session::echo},
    {"exit", 1, &Session::exit},
    {"get-info", 2, &Session::getInfo},
    {"get-model", 1, &Session::getModel},
    {"get-unsat-core", 1, &Session::getUnsatCore},
    {"get-value", 2, &Session::getValue},
    {"pop", 0, &Session::pop},
    {"push", 0, &Session::push},
    {"reset", 1, &Session::reset},
    {"reset-assertions", 1, &Session::reset},
    {"set-info", 0, &Session::ignore},
    {"set-logic", 2, &Session::setLogic},
    {"set-option", 3, &Session::setOption},
};

} // namespace

SolverStatistics runScript(std::istream& script, const std::string& name, std::ostream& responses,
                           const SolverOptions& options, const Cancellation& cancellation) {
  Reader reader(script);
  Session session(options, cancellation);
  try {
    while (const Form* command = session.hasExited() ? nullptr : reader.next())
      if (const std::string response = session.run(*command); !response.empty())
        responses << response << '\n' << std::flush;
  } catch (const ScriptError& error) {
    throw UserError(forTerminal(name + ":" + std::to_string(error.line) + ": " + error.what()),
                    "scripts must be SMT-LIB 2 in the logic QF_BV or QF_ABV; see docs/solver.md");
  }
  if (script.bad()) throw UserError("cannot read " + forTerminal(name), "name a readable file");
  return session.statistics();
}

} // namespace breakpath::solver
