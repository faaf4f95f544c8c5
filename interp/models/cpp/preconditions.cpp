// The bug `precondition`. frontend/cpp/preconditions.cpp says where these calls come from.
#include "interp/models/library.h"
#include "interp/models/text/text.h"
#include "interp/semantics/context/checks.h"
#include "interp/semantics/context/library_state.h"
#include "interp/semantics/memory/accesses.h"
#include "interp/semantics/values/pointers.h"

#include <fmt/core.h>

namespace breakpath::interp {
namespace {

void require(ExecutionContext& path, Term holds, const std::string& breach) {
  checkFatal(path, BugKind::Precondition, !holds, breach);
}

/// The user's call, as in "`front`".
std::string calledMethod(const State& state) {
  auto frame = state.frames.rbegin();
  while (std::next(frame) != state.frames.rend() && (*std::next(frame))->function().isLibrary)
    ++frame;
  return fmt::format("`{}`", (*frame)->function().name);
}

std::optional<Value> requireCondition(LibraryCall& call) {
  require(call.path, call.integer(0, 32) != 0,
          fmt::format("{} is called, but {}", calledMethod(call.path.state),
                      constantString(call.path, call[1]).value_or("")));
  return Value{};
}

std::optional<Value> assertionFails(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const std::string message =
      fmt::format("{} is called, but `{}` does not hold", calledMethod(path.state),
                  constantString(path, call[3]).value_or(""));
  // A build that has the assertions itself aborts.
  const bool isInBinary = path.program.units[path.frame().function().unit].hasLibraryAssertions;
  failFatally(path, isInBinary ? BugKind::Abort : BugKind::Precondition, message);
}

/// The header of a tree stands for its end. Only that node is red and is its parent's parent.
std::optional<Value> treeElement(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Value node = withObject(path, call[0]);
  const auto parentOf = [&](const Value& child) {
    return withObject(path, load(path, advance(path, child, {sizeof(void*)}), pointerType));
  };
  if (const Value colour = load(path, node, {ir::Type::Integer, 32});
      colour.expr || colour.bits != 0)
    return Value{};
  const Value parent = parentOf(node);
  const Value above = isNull(path, parent) ? node : parentOf(parent);
  require(path, path.boolean(above.object != node.object || above.bits != node.bits),
          "the end of a map or a set is dereferenced");
  return Value{};
}

/// Only a use of the element is a bug. One beyond the block comes first, as sanitizers see that.
std::optional<Value> missingElement(LibraryCall& call) {
  static const std::string nothing;
  static const std::string text = "_M_text";
  ExecutionContext& path = call.path;
  Value element = withObject(path, call[0]);
  if (!element.object) return element;
  const Term offset = path.term(element, 64);
  const Extent extent = extentOf(path, element.object);
  if (path.branch(offset >= path.term(extent.size, 64))) return element;

  const Value terminator = withObject(path, call[1]);
  if (terminator.object != element.object || !path.branch(offset == path.term(terminator, 64)))
    return narrowToMember(path, element, 0, nothing);
  element.subObject = path.subObjects().add({{}, extent.capacity, &text, {}, offset.expr()});
  return element;
}

/// The arguments are the start and end of the capacity, and the old and new end of the elements.
std::optional<Value> noteVectorSize(LibraryCall& call) {
  ExecutionContext& path = call.path;
  const Value begin = withObject(path, call[0]);
  if (begin.object.kind() != ObjectId::Heap || begin.expr || begin.bits != 0) return Value{};
  // A plain address at the very end of the block has no object of its own.
  const auto offsetOf = [&](const Value& pointer) {
    return pointer.object ? path.term(pointer, 64)
                          : path.term(pointer, 64) - extentOf(path, begin.object).address;
  };
  const Term used = offsetOf(call[3]);
  Note(path, Note::UsedBytes, 0, begin.object.number())
      .set((used == offsetOf(call[1])).isTrue() ? used.like(0) : used + 1);
  return Value{};
}

constexpr LibraryFunction rows[] = {
    {"_ZSt21__glibcxx_assert_failPKciS0_S0_ _ZSt20__replacement_assertPKciS0_S0_",
     "An assertion of the library. Reports `precondition`.", 4, assertionFails, onlyReads},
    {"__breakpath_require", "The same for what the library does not assert.", 2, requireCondition,
     onlyReads},
    {"__breakpath_tree_element", "The same for the end of a map or a set.", 1, treeElement,
     onlyReads},
    {"__breakpath_missing_element",
     "Confines a subscript past the size of a vector or a string to nothing.",
     2,
     missingElement,
     {{.pointsInto = 0}}},
    {"__sanitizer_annotate_contiguous_container",
     "Makes the size of a vector the bound of its block.", 4, noteVectorSize, onlyReads},
};

} // namespace

std::span<const LibraryFunction> cppPreconditionFunctions() { return rows; }

} // namespace breakpath::interp
