// The types of the user's program, as far as expressions and printing need them. The interpreter's
// nodes know only the types of scalars.
#pragma once

#include "frontend/program.h"

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace breakpath::debugger {

struct Type {
  enum Kind : uint8_t {
    Void,
    Boolean,
    Integer,
    Enumeration,
    Float,
    Pointer,
    Reference,
    Array,
    Record,
    Function
  };
  struct Member {
    /// Empty for an anonymous struct or union, and for a base class.
    std::string name;
    const Type* type = nullptr;
    uint64_t bitOffset = 0;
    /// Zero unless it is a bit-field.
    unsigned bitSize = 0;
  };

  Kind kind = Void;
  std::string name;
  uint64_t size = 0;
  bool isSigned = false;
  /// What it points to, or its elements.
  const Type* target = nullptr;
  /// Zero if the array's type does not say.
  uint64_t count = 0;
  std::vector<std::pair<std::string, uint64_t>> enumerators;
  /// Members are read on demand, as one C++ class leads to hundreds.
  std::function<const std::vector<Member>&()> members;
  /// Of a record, whatever typedef it goes by.
  std::string tag;
  /// Of a template's instance: the types that it was given.
  std::function<std::vector<const Type*>()> arguments;

  bool isInteger() const { return kind == Boolean || kind == Integer || kind == Enumeration; }
  bool isArithmetic() const { return isInteger() || kind == Float; }
  bool isScalar() const { return isArithmetic() || kind == Pointer; }
  bool isByte() const { return kind == Integer && size == 1; }
  unsigned bits() const { return kind == Float && size > 8 ? 80 : size * 8; }
  ir::Type scalar() const {
    return {kind == Float ? ir::Type::Float
            : isInteger() ? ir::Type::Integer
                          : ir::Type::Pointer,
            static_cast<uint8_t>(bits()), isSigned};
  }
};

/// Owns types, and makes those that need no debug info.
class Types {
public:
  Type& add(Type type) { return types_.emplace_back(std::move(type)); }

  const Type& integer(unsigned bits, bool isSigned);
  const Type& floating(unsigned bits);
  const Type& pointerTo(const Type& target);
  const Type& arrayOf(const Type& element, uint64_t count);
  /// By C's own words, such as "long unsigned", or a name from <stdint.h>. Null for any other.
  const Type* builtIn(const std::string& name);

private:
  const Type& named(Type type);

  std::deque<Type> types_;
  std::map<std::tuple<std::string, const Type*>, const Type*> known_;
};

} // namespace breakpath::debugger
