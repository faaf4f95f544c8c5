#include "interp/state/finding.h"

#include <array>

namespace breakpath::interp {
namespace {

struct KindRow {
  std::string_view name;
  int cwe;
};

/// In the order of BugKind.
constexpr auto kinds = std::to_array<KindRow>({
    {"out-of-bounds-read", 125},
    {"out-of-bounds-write", 787},
    {"null-dereference", 476},
    {"use-after-free", 416},
    {"use-after-return", 562},
    {"double-free", 415},
    {"invalid-free", 590},
    {"division-by-zero", 369},
    {"division-overflow", 190},
    {"oversized-limit", 805},
    {"assertion", 617},
    {"abort", 617},
    {"crash", 248},
    {"infinite-loop", 835},
    {"signed-overflow", 190},
    {"shift", 1335},
    {"leak", 401},
    {"uninitialized-read", 457},
    {"overlapping-copy", 475},
    {"format-string", 134},
    {"precondition", 758},
});

} // namespace

std::string_view nameOf(BugKind kind) { return kinds.at(static_cast<size_t>(kind)).name; }
int cweOf(BugKind kind) { return kinds.at(static_cast<size_t>(kind)).cwe; }

std::optional<BugKind> bugKindCalled(std::string_view name) {
  const auto* row = std::ranges::find(kinds, name, &KindRow::name);
  return row == kinds.end() ? std::nullopt : std::optional(BugKind(row - kinds.begin()));
}

std::string Finding::function() const {
  const auto own =
      std::ranges::find(stack, location.file, [](const Call& call) { return call.location.file; });
  return own == stack.end() ? "" : own->function;
}

std::vector<Finding::Step> Finding::notes() const {
  std::vector<Step> notes;
  if (object && object->declared)
    notes.push_back({*object->declared, object->name.ends_with(Object::heapBlock)
                                            ? "the block is allocated here"
                                            : "the object is declared here"});
  if (object && object->freed) notes.push_back({*object->freed, "the block is freed here"});
  return notes;
}

} // namespace breakpath::interp
