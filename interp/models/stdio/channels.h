#pragma once

#include "interp/models/library.h"

namespace breakpath::interp {

/// Whether this argument is surely the descriptor of a connection, which drops what is written.
bool isConnection(const LibraryCall& call, size_t argument);

} // namespace breakpath::interp
