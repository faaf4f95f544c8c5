// What the body of one function does with variables and members.
#pragma once

#include "frontend/api/preconditions.h"
#include "frontend/api/types.h"

namespace breakpath::frontend::api {

/// Adds to `api.usages`. A test within one of the `assertions` does not count as a test.
Effects readUsages(const clang::FunctionDecl& function, const Assertions& assertions,
                   TypeReader& types, Api& api);

} // namespace breakpath::frontend::api
