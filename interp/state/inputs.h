// The program's input as variables: one for each byte, length and result.
#pragma once

#include "debugger/input.h"
#include "interp/state/options.h"
#include "interp/state/state.h"
#include "interp/state/term.h"

#include <map>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace breakpath::interp {

/// The bytes of a string. A long one gets its variables only as far as they are asked for, so that
/// bytes which no path reads cost nothing. Those are zero in every input.
class InputBytes {
public:
  explicit InputBytes(std::vector<Expr> all = {}) : size_(all.size()), made_(std::move(all)) {}
  InputBytes(solver::Context& terms, std::string_view label, size_t size);

  size_t size() const { return size_; }
  Expr operator[](size_t at) const { return at < made_.size() ? made_[at] : first(at + 1)[at]; }
  std::span<const Expr> first(size_t count) const;
  std::span<const Expr> all() const { return first(size_); }
  /// Those that were asked for so far.
  std::span<const Expr> made() const { return made_; }

private:
  solver::Context* terms_ = nullptr;
  std::string label_;
  size_t size_;
  /// It has room for all, so spans stay valid.
  mutable std::vector<Expr> made_;
};

/// Standard input, or an argument, a variable, a file or a connection.
struct SymbolicString {
  StringOption option;
  /// As many as it can have. Those past the length mean nothing.
  InputBytes bytes;
  /// Unless the length is concretized, it is the least plus this.
  Expr lengthVariable;
  Expr length;
  /// Of one that is optional.
  Expr isAbsent;
};

/// What the process is launched with: the first input, less its connections.
std::vector<debugger::InputString> firstStrings(const InputOptions& options);

/// The variables, by name, of the input that is nearest to `input` among those that `options`
/// allow. Strings are cut or padded to fit. Some that are zero may be left out.
std::map<std::string, uint64_t> variablesOf(const debugger::Input& input,
                                            const InputOptions& options);

class Inputs {
public:
  /// The width of lengths and positions.
  static constexpr unsigned positionBits = 32;

  Inputs(solver::Context& terms, const InputOptions& options, const ir::Program& program);

  /// Gives `state` the first input, and the bounds of all input. Its strings are all zero or `a`,
  /// and have their greatest length unless the user has named a large one.
  void start(State& state) const;
  /// Makes the variables that a model needs to stand for this input.
  void makeRoomFor(const debugger::Input& input) const;

  /// For a path that follows this one input, or the nearest that is allowed. Gives its model. With
  /// `isConcrete`, the members below give constants until the next call.
  solver::Model choose(const debugger::Input& input, bool isConcrete);
  bool isConcrete() const { return concrete_.has_value(); }

  const SymbolicString& standardInput() const {
    return concrete_ ? concrete_->standardInput : standardInput_;
  }
  // Of standard input.
  const InputBytes& bytes() const { return standardInput().bytes; }
  Term length() const { return {terms_, standardInput().length}; }
  /// All other strings, by the numbers under which the runtime knows them.
  const std::vector<SymbolicString>& sources() const {
    return concrete_ ? concrete_->sources : sources_;
  }
  /// How many of the optional arguments, from the last one back, are absent.
  Expr absentArguments() const { return concrete_ ? concrete_->absentArguments : absentArguments_; }
  /// Whether a string of the default size has a say in `expr`: at all, by its first byte, by its
  /// last.
  struct Influence {
    bool any = false;
    bool first = false;
    bool last = false;
  };
  Influence influenceOn(Expr expr);
  bool hasDefaultSize() const { return !influences_.empty(); }
  /// That every string of the default size is shorter than `length`.
  Term areDefaultsBelow(uint64_t length) const;

  /// The result of a function's call number `ordinal`. If an input was chosen, `model` gets its
  /// value.
  Term result(const std::string& function, uint64_t ordinal, unsigned width,
              solver::Model* model = nullptr);
  /// Those that any path has taken.
  const std::map<std::string, std::vector<Expr>>& results() const { return results_; }
  bool isResult(Expr variable) const { return resultVariables_.contains(variable); }

  /// The input that `model` stands for, with as many results and connections as `taken` has used.
  debugger::Input valuesOf(const solver::Model& model, const InputState& taken) const;
  /// The same with all that any path has used.
  debugger::Input valuesOf(const solver::Model& model) const;
  /// That, less the strings which are absent.
  debugger::Input presentValuesOf(const solver::Model& model) const;

private:
  struct Constants {
    SymbolicString standardInput;
    std::vector<SymbolicString> sources;
    Expr absentArguments;
  };

  SymbolicString makeString(const StringOption& option, std::string_view label) const;

  solver::Context& terms_;
  const InputOptions options_;
  SymbolicString standardInput_;
  std::vector<SymbolicString> sources_;
  Expr absentArguments_;
  std::unordered_map<Expr, Influence> influences_;
  std::map<std::string, std::vector<Expr>> results_;
  std::unordered_set<Expr> resultVariables_;
  std::optional<std::map<std::string, uint64_t>> chosen_;
  std::optional<Constants> concrete_;
};

} // namespace breakpath::interp
