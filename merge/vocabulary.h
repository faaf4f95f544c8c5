// The variables of merge formulas. They name places in a state, not the input of one path, so a
// formula can be asked of any state: put in what the state holds in each place.
#pragma once

#include "interp/state/state.h"
#include "merge/byte_set.h"

#include <map>
#include <unordered_map>
#include <vector>

namespace breakpath::merge {

/// See solver::Effort. A query that needs more only costs a merge.
inline constexpr uint32_t effortOfMerging = 15;

using solver::Expr;

struct RegisterName {
  /// The index of the frame.
  uint32_t depth = 0;
  ir::Register index{};
  auto operator<=>(const RegisterName&) const = default;
};

struct Atom {
  enum Kind : uint8_t {
    Register,
    Memory,
    /// A result that an input function has yet to give. A formula must hold for all its values.
    Future,
  };
  Kind kind = Register;
  /// An address, or the number of a Future.
  uint64_t where = 0;
  RegisterName name;
  unsigned width = 0;

  auto operator<=>(const Atom&) const = default;
  ByteSet::Range bytes() const { return {where, where + width / 8}; }
};

class Vocabulary {
public:
  explicit Vocabulary(solver::Context& terms) : terms_(terms) {}

  solver::Context& terms() const { return terms_; }

  Expr variableFor(const Atom& atom);
  /// Null for a variable of the input.
  const Atom* atomOf(Expr variable) const;
  const std::vector<Expr>& variablesIn(Expr formula);

  /// What the state holds there. Null if that is no plain number, and for a Future.
  Expr valueIn(const interp::State& state, const Atom& atom) const;
  /// The formula as a condition on the state's input. Null if some place holds no plain number.
  Expr instanceFor(const interp::State& state, Expr formula) const;

private:
  solver::Context& terms_;
  std::map<Atom, Expr> variables_;
  std::unordered_map<Expr, Atom> atoms_;
  std::unordered_map<Expr, std::vector<Expr>> variablesIn_;
};

} // namespace breakpath::merge
