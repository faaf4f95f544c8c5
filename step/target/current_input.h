// The one input that a session follows, and the names by which the user knows its parts.
//
// The variable for an input function's result is made only when a path calls the function, so a
// value that is given sooner waits here until then.
#pragma once

#include "interp/state/inputs.h"
#include "solver/print/c_syntax.h"

#include <unordered_map>

namespace breakpath::step {

class CurrentInput {
public:
  struct Part {
    /// "stdin", "arg1", "env_HOME", "file1" or "socket1".
    std::string name;
    const interp::SymbolicString* string = nullptr;
  };

  CurrentInput(const solver::Context& terms, interp::Inputs& inputs, solver::Model first);

  solver::Model model;
  /// The user gave these very bytes, so a new input should keep what it can of them.
  bool isUsersOwn = false;

  const std::vector<Part>& parts() const { return parts_; }
  const Part* findPart(const std::string& name) const;
  /// The variables of an input function's results so far, or of an object of a harness.
  std::vector<solver::Expr> drawn(const std::string& name, const interp::InputState& taken) const;

  /// These throw CommandError for bytes that do not fit the sizes that the session was started
  /// with.
  void set(const debugger::Input& input);
  void set(const Part& part, const std::string& bytes);
  void set(const std::string& function, const std::vector<uint64_t>& results);
  /// False if no object of a harness goes by that name yet.
  bool setObject(const std::string& name, const std::string& bytes);
  /// A path has just taken a result of `function`. If its model is the current input, it stays so.
  void noteNondetCall(const std::string& function, const interp::InputState& taken,
                      solver::Model* ofPath = nullptr);
  /// What a path takes further on belongs to the input too, also after going back.
  void noteTaken(const interp::InputState& taken);

  debugger::Input values(const solver::Model& of) const;
  /// One for each part.
  std::vector<std::string> lines(const debugger::Input& input) const;
  solver::Namer namer() const;
  /// Such as "stdin[0..3], stdin.length".
  std::string listVariables(const std::vector<solver::Expr>& variables) const;

private:
  solver::VariableName nameOf(solver::Expr variable) const;

  const solver::Context& terms_;
  interp::Inputs& inputs_;
  std::vector<Part> parts_;
  std::unordered_map<solver::Expr, solver::VariableName> names_;
  std::map<std::pair<std::string, uint64_t>, uint64_t> waiting_;
  interp::InputState furthest_;
};

} // namespace breakpath::step
