// The rows for all input but standard input and `rand`.
#pragma once

#include "interp/models/library.h"

namespace breakpath::interp {

std::span<const LibraryFunction> harnessFunctions();
/// For the environment, files and sockets.
std::span<const LibraryFunction> channelFunctions();
/// The row of `time` or one of its kin, if the user has made that function input.
const LibraryFunction* findClockAsInput(const InputOptions& options, std::string_view name);

/// Whether this argument is surely the descriptor of a connection, which drops what is written.
bool isConnection(const LibraryCall& call, size_t argument);

/// Goes on with only the inputs that meet `condition`. With none, the path ends without a test.
void assume(ExecutionContext& context, Term condition);

} // namespace breakpath::interp
