// The C expressions that a user types. Clang would need the whole unit parsed again for each, which
// takes longer than a command may.
//
//   seats[seat] > 0     Binary ">" (Index (Name "seats", Name "seat"), Literal 0)
#pragma once

#include "step/syntax/tokens.h"

#include <functional>
#include <optional>

namespace breakpath::step {

struct TypeName {
  /// Such as "unsigned long" or "struct packet", without qualifiers.
  std::string base;
  unsigned pointers = 0;
  /// Outermost first.
  std::vector<uint64_t> dimensions;
};

struct Syntax {
  enum Kind : uint8_t {
    Literal,
    Name,
    /// `token` is the operator. It may be `sizeof`.
    Unary,
    Binary,
    Choice,
    Index,
    /// `token` is the member's name. `->` is a Member of a Unary `*`.
    Member,
    /// `token` names the function. A method's object is the first operand.
    Call,
    Cast,
    SizeOfType,
  };
  Kind kind = Literal;
  Token token;
  std::vector<Syntax> operands;
  TypeName type;
};

/// What the parser must know of the program's names.
struct Vocabulary {
  std::function<bool(const std::string&)> isType = [](const std::string&) { return false; };
  /// The text that a macro stands for.
  std::function<std::optional<std::string>(const std::string&)> macro = [](const std::string&) {
    return std::nullopt;
  };
};

/// Throws CommandError, also for one that is too long or deep to be walked by recursion.
Syntax parseExpression(std::string_view text, const Vocabulary& vocabulary = {});

} // namespace breakpath::step
