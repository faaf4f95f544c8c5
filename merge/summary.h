// A merge formula: what a state must be like for all its paths to do nothing new.
//
// It has two parts. *Pins* are places that must hold the very same values as in the state that was
// explored; they are compared by hash. *Guards* are conditions on other places, such as
// `count + 3 != 27`: the weakest preconditions of the branches and bugs that were impossible.
#pragma once

#include "interp/state/finding.h"
#include "merge/byte_set.h"
#include "merge/vocabulary.h"

#include <optional>
#include <vector>

namespace breakpath::merge {

/// Something that a node may or may not do: have a bug, or take one side of a Branch.
struct Check {
  const ir::Node* node = nullptr;
  std::optional<interp::BugKind> bug;
  bool side = false;
  auto operator<=>(const Check&) const = default;
};

struct Guard {
  Expr formula;
  /// The conditions of the current path that make it hold. Carried back over the fork that added
  /// one of them, the guard becomes "if that side is taken, then ...". A core only decides how
  /// general a guard is; the guard is sufficient either way.
  std::vector<Expr> core;
  /// Set if it says that this cannot happen. It is void once that bug is found, or once that side
  /// is
  /// known to lead straight to a bug that was found, as an `assert` does.
  std::optional<Check> check;
  /// How many Futures it has used.
  uint32_t futures = 0;
  /// Since the solver was last asked whether it holds in every state.
  bool wasWeakened = false;
  /// If the fork that it has just come back to weakened it, what it was before.
  Expr conclusion;
};

struct Pins {
  ByteSet memory;
  /// Their values may not matter, but it does that they are set.
  ByteSet loaded;
  /// In order.
  std::vector<RegisterName> registers;
  bool input = false;
  bool library = false;

  void pin(RegisterName name);
  bool has(RegisterName name) const;
  /// False if it was not pinned.
  bool release(RegisterName name);
  bool covers(const Atom& atom) const;
  void pin(const Atom& atom);
};

struct Summary {
  Pins pins;
  std::vector<Guard> guards;
  /// Of one in the table: the fork that it was learned at, as Trail::fork numbers them.
  uint64_t fork = 0;

  /// Makes this require what the other side of the fork does too.
  void join(Summary other);
};

} // namespace breakpath::merge
