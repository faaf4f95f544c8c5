// Which parameters of a function, or members of a struct, belong together: a pointer with its
// length, its end, and the positions within it.
#pragma once

#include "frontend/api/api.h"

#include <optional>

namespace breakpath::analyzer {

namespace api = frontend::api;

/// A parameter, a member or an element that needs a value.
struct Argument : api::Variable {
  api::Usage usage;
  /// A name of the driver's that is free for it.
  std::string variable;
  /// How the user is told of it, such as "user->name".
  std::string label;
  /// Of a member or an element: where its value goes.
  std::string place;
  bool mayBeNull = false;
  /// Its variable is gone by the time of the call.
  bool isTemporary = false;
  /// Of a flexible array member: the Count by which its struct was allocated.
  std::optional<size_t> count;

  /// The function fills it, and does not look at what it held.
  bool isOutput() const {
    return type->inner && !type->inner->isConst && usage.isWritten && !usage.isRead;
  }
};

/// The numbers are those of other arguments.
struct Extent {
  /// Their product is the number of elements. An array has none.
  std::vector<size_t> lengths;
  /// A pointer just past the elements.
  std::optional<size_t> end;
  /// Pointers between the two.
  std::vector<size_t> cursors;
  /// The first is the length of what is in use, if there is one and `hasUsedLength`.
  std::vector<size_t> positions;
  bool hasUsedLength = false;

  bool isKnown() const { return !lengths.empty() || end; }
};

/// One for each argument.
std::vector<Extent> relate(const std::vector<Argument>& arguments);

/// That an offset and a length which follow a block and its size stay within it, where the function
/// never looks at that size. They are written as Function::preconditions are.
std::vector<std::string> slicesOf(const std::vector<Argument>& parameters);

/// Its elements are `void` or of one byte.
bool holdsBytes(const api::Type& pointer);

} // namespace breakpath::analyzer
