// Native code computes with one input only. Whatever input it may see is fixed first, so that its
// results are true of the whole path, and a gap says so.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// The C library follows the pointers that it is given and, with few exceptions, forgets them.
/// Other code may keep them, and may use the program's globals.
enum class Reach : uint8_t {
  Arguments,
  /// The same, but not confined to array members.
  WholeObjects,
  Everything,
};

/// Gives `visitBytes` the address and size of all that can be reached from `roots`, for as long as
/// it says to go on, and `visitValue` the variadic arguments.
void forEachReachable(Path& path, std::vector<Value> roots, Reach reach,
                      const std::function<bool(uint64_t, uint64_t)>& visitBytes,
                      const std::function<void(const Value&)>& visitValue);

void fixWhatIsReachable(Path& path, std::span<const Value> operands, Reach reach,
                        std::string_view what);
/// Fixes the memory that these statements may touch.
void fixWhatIsTouched(Path& path, std::span<const ir::StatementId> statements,
                      std::string_view what);

/// Values that the frame has computed before its current node and still needs after it.
std::vector<Value> pendingValues(const Path& path, const Frame& frame);

taint::SymbolicMemory symbolicMemory(Path& path);

/// Before native code reads standard input.
void fixPlaceInStandardInput(Path& path, std::string_view what);
/// After native code has taken input.
void adoptInputProgress(Path& path, const debugger::InputProgress& progress);

} // namespace breakpath::interp
