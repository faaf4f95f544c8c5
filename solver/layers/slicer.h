// Finds the conditions of a path that share variables with a query, directly or through others.
//
// The slicer follows one path at a time. Moving to another undoes and redoes only the conditions
// in which the two differ, so a depth-first search pays for each condition about once.
#pragma once

#include "solver/solver.h"
#include "solver/terms/walk.h"

namespace breakpath::solver {

/// Conditions that share no variable with any other slice. See Problem for the fields.
struct Slice {
  std::vector<Expr> conditions;
  size_t known = 0;
  std::vector<Expr> variables;
};

class Slicer {
public:
  /// Unless it `separates`, the whole path is one slice.
  explicit Slicer(Context& context, bool separates = true)
      : context_(context), separates_(separates) {}

  /// Conjunctions are taken apart, and what is repeated or plainly true is left out.
  void moveTo(const PathCondition& path, Expr query);

  /// The slices that the query adds something to.
  std::vector<Slice> slicesOfQuery();
  std::vector<Slice> allSlices();

  /// The conditions, as given to PathCondition::with, that these parts were taken from. Parts that
  /// only the query has are skipped.
  std::vector<Expr> originsOf(std::span<const Expr> parts);

private:
  /// A variable or a condition, in a union-find forest that can be undone. `next` links each set
  /// into a ring.
  struct Member {
    Expr expr;
    bool isCondition;
    uint32_t step;
    uint32_t parent;
    uint32_t next;
    uint32_t size;
  };
  /// One condition of the path, or the query, and how long each log was before it.
  struct Step {
    const PathCondition::Link* link;
    size_t members;
    size_t unions;
    size_t visited;
  };
  /// One more than the index of a member, or 0.
  struct Marks {
    uint32_t tiedTo = 0;
    uint32_t asCondition = 0;
  };

  void push(const PathCondition::Link* link, Expr condition);
  void pop();
  void addCondition(Expr condition);
  uint32_t addMember(Expr expr, bool isCondition);
  uint32_t rootOf(uint32_t member) const;
  void unite(uint32_t a, uint32_t b);
  std::vector<Slice> slicesFrom(size_t firstMember);
  Slice sliceAround(uint32_t root);

  Context& context_;
  bool separates_;
  /// Keeps the links of `steps_` alive.
  PathCondition path_;
  std::vector<Step> steps_;
  std::vector<Member> members_;
  /// The roots that were put under another.
  std::vector<uint32_t> unions_;
  std::vector<Expr> visited_;
  IdTable<Marks> marks_;
  // Kept for their capacity.
  std::vector<const PathCondition::Link*> newLinks_;
  std::vector<Expr> parts_;
  std::vector<uint32_t> ring_;
};

} // namespace breakpath::solver
