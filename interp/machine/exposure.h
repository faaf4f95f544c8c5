// Native code computes with one input only. Whatever input it may see is fixed first, so that its
// results are true of the whole path, and a gap says so.
#pragma once

#include "interp/path.h"

namespace breakpath::interp {

/// The C library follows the pointers that it is given and, with few exceptions, forgets them.
/// Other code may keep them, and may use the program's globals.
enum class Reach : bool { Arguments, Everything };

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
