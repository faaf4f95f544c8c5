// The arguments and the environment variables, which lie in a path's memory from its start.
#pragma once

#include "interp/semantics/context/execution_context.h"

namespace breakpath::interp {

/// Puts the arguments and variables in the memory of a new path. Gives what the launched process
/// needs to hold the same.
std::vector<ResumePoint::Patch> placeStrings(ExecutionContext& path);

/// `main` has just been entered, with the number of arguments that the current input has.
void makeArgumentCountInput(ExecutionContext& path);
/// At a statement. If it is one of `main`, the path splits on that number.
void settleArgumentCount(ExecutionContext& path);

/// The program loads a pointer from this block. If that is `environ`, nothing tells which variables
/// it looks for.
void noteWalkOfVariables(ExecutionContext& path, ObjectId block);

} // namespace breakpath::interp
