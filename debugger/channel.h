#pragma once

#include <cstdint>

namespace breakpath::debugger {

/// How a string of input reaches the program, if not as standard input. An object is what one call
/// of `klee_make_symbolic` or its kin gets.
enum class Channel : uint8_t { Argument, Variable, File, Connection, Object };

/// The name of the input file that any argument which is input leads to.
inline constexpr char fileOfArgument[] = "{argument}";

/// A run ends when it asks for one more.
inline constexpr unsigned mostConnections = 8;

} // namespace breakpath::debugger
