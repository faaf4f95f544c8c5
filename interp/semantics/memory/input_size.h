// A default size must not hide a bug. These notice a write that stays within its buffer only
// because input ends at the default size, and ask for input that would reach just past that buffer.
#pragma once

#include "interp/semantics/memory/region.h"

namespace breakpath::interp {

/// After the check of a write of `bytes` that has no limit which fits the buffer.
void noteUnboundedWrite(ExecutionContext& path, const Region& target, Term bytes);
/// The same for a model, which writes at most `limit` bytes of input, if there is one, and then a
/// terminator of so many bytes.
void noteWriteOfInput(ExecutionContext& path, const Value& pointer, Term bytes,
                      std::optional<Term> limit = std::nullopt, unsigned terminator = 1);
/// After the check of a write at an offset that depends on input, as in `text[length] = 0`.
void noteWriteAtEnd(ExecutionContext& path, const Region& target, Term bytes);
/// For a store of `size` bytes, which may be one turn of a loop that input keeps going.
void noteFilling(ExecutionContext& path, const Region& target, uint64_t size);

} // namespace breakpath::interp
