#pragma once

// What the symbol of a library function says of its class, its name and its parameters.
#include "frontend/program.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>

namespace breakpath::merge::remainder {

struct Signature {
  explicit Signature(const ir::Function& function);

  bool isOneOf(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, name) > 0;
  }

  std::string scope;
  std::string name;
  std::vector<std::string> parameters;
  /// The argument that is `this`, or else the first. One before it says where the result goes.
  size_t first = 0;
};

/// Without `const` and `&`.
llvm::StringRef plain(llvm::StringRef type);
/// Zero for any other type.
int64_t sizeOfNumber(llvm::StringRef type);
bool isString(llvm::StringRef type);

/// A string, or a sequence of numbers or strings.
struct ContainerType {
  enum Kind : uint8_t { String, Vector, Deque, List };
  static constexpr int64_t stringSize = 32;

  Kind kind = String;
  int64_t elementSize = 1;

  static std::optional<ContainerType> named(llvm::StringRef type);
  bool operator==(const ContainerType&) const = default;
  bool holdsStrings() const { return elementSize == stringSize; }
  int64_t size() const;
};

} // namespace breakpath::merge::remainder
