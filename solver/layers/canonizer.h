// Gives conjunctions that differ only in names and in order the same text.
//
// The text spells the conjunction out in full, so equal texts always mean equal problems. The
// hashes in here only pick an order; a poor pick costs a hit and nothing else. Arithmetic is not
// moved across comparisons, which is wrong for words that wrap.
#pragma once

#include "solver/terms/tape.h"

#include <string>

namespace breakpath::solver {

struct CanonicalForm {
  std::string text;
  /// In the order of the text.
  std::vector<Expr> conditions;
  /// In the order of the text: variables, and Concats of variables that are used in no other way.
  std::vector<Expr> words;
  size_t nodes = 0;
};

/// The variables of one of CanonicalForm::words, the least significant first.
std::vector<Expr> variablesOfWord(Expr word);

class Canonizer {
public:
  /// Unless it `renames`, the text has the conditions as they stand, with the variables' names.
  Canonizer(const Context& context, bool renames) : context_(context), renames_(renames) {}

  CanonicalForm canonize(std::span<const Expr> conditions);

private:
  /// By position on the tape.
  struct Facts {
    uint32_t uses = 0;
    bool isWord = false;
    /// One more than its number in the text, or 0.
    uint32_t number = 0;
    /// A hash of what is below, and one of the places where it is used.
    uint64_t shape = 0;
    uint64_t role = 0;
  };

  void findWords(std::span<const Expr> conditions);
  void hashShapes();
  void hashRoles(std::span<const Expr> conditions);
  std::array<uint32_t, 3> orderedOperands(uint32_t position) const;
  void write(uint32_t root, CanonicalForm& form);
  void writeNode(uint32_t position, CanonicalForm& form);

  const Context& context_;
  bool renames_;
  Tape tape_;
  std::vector<Facts> facts_;
  std::vector<uint32_t> pending_;
  uint32_t written_ = 0;
};

} // namespace breakpath::solver
