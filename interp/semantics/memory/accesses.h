// The nodes that touch memory through a pointer. Each checks before it does anything.
#pragma once

#include "interp/semantics/memory/region.h"

namespace breakpath::interp {

Value load(ExecutionContext& path, const Value& pointer, ir::Type type);
void store(ExecutionContext& path, const Value& pointer, ir::Type type, const Value& value,
           Prediction prediction = Prediction::Exact);

/// For a LoadBits or StoreBits node.
Value loadBits(ExecutionContext& path, const Value& pointer, const ir::Node& node);
void storeBits(ExecutionContext& path, const Value& pointer, const ir::Node& node,
               const Value& value);

/// As `memmove` and `memset`. The length has 64 bits.
void copyBytes(ExecutionContext& path, const Value& to, const Value& from, const Value& length,
               Prediction prediction = Prediction::Exact);
void fillBytes(ExecutionContext& path, const Value& to, const Value& byte, const Value& length,
               Prediction prediction = Prediction::Exact);

/// How many bytes a checked `length` can be at most on this path.
uint64_t longestOf(ExecutionContext& path, Term length, uint64_t room);

} // namespace breakpath::interp
