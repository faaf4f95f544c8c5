// Where files and connections meet a path. Arguments and variables are in launch_strings.h.
//
// They are opened and closed natively, and the runtime's table says what each descriptor leads to.
// When native code takes from a source, all of that source is concretized, and from then on it is
// read natively.
#pragma once

#include "debugger/runtime/protocol.h"
#include "interp/semantics/memory/reachability.h"

namespace breakpath::interp {

/// Whether any descriptor has ever led to a source or an own file.
bool hasOpenings(ExecutionContext& path);
runtime::Opening openingOf(ExecutionContext& path, uint64_t descriptor);
/// What the path has read through a descriptor, or through `file` unless that is zero. Null if it
/// leads to no input, or is to be read natively.
OpenSource* findOpenSource(ExecutionContext& path, uint64_t descriptor, uint64_t file);

/// Standard input too, where it was opened once more.
const SymbolicString& sourceNumbered(ExecutionContext& path, unsigned number);
/// Whether this function at most opens, flushes or closes the stream that it is given.
bool takesNothingFromStream(std::string_view function);
/// Before this function runs natively. The runtime cannot see what it takes from stdio's buffers.
void concretizeSourcesPassedTo(ExecutionContext& path, std::string_view function,
                               std::span<const Value> arguments, Reach reach);
/// Whether this is an argument that leads to the input file, whatever it holds. It may fork.
bool namesInputFile(ExecutionContext& path, const Value& name);
/// The program has tried to read this file: see Process::takeWantedFile.
void wantFile(ExecutionContext& path, const std::string& name);
/// Its length and all its bytes.
void concretizeStandardInput(ExecutionContext& path, std::string_view what);

/// Before native code reads standard input.
void concretizeInputPosition(ExecutionContext& path, std::string_view what);

/// Those with a bit in `numbers`, whole.
void concretizeSources(ExecutionContext& path, uint64_t numbers);
/// After native code has opened and closed descriptors.
void adoptOpenings(ExecutionContext& path, const runtime::Openings& table);

} // namespace breakpath::interp
