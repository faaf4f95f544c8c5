// What a test asserts of a call: its result, and what it has left in its arguments.
#pragma once

#include "analyzer/arguments/relations.h"
#include "suite/calls/plan.h"

namespace breakpath::analyzer {

/// `code` is the argument as it is passed. The elements of a block are observed where it is made.
void observeArgument(const Argument& argument, const std::string& code, const api::Api& api,
                     const api::Function& function, suite::CallPlan& plan);

/// The variables that hold input, each with its Elements.
using Blocks = std::map<std::string, size_t>;
/// The variable is called `result`.
void observeResult(const api::Api& api, const api::Function& function, const Blocks& blocks,
                   suite::CallPlan& plan);

} // namespace breakpath::analyzer
