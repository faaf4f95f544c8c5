// One test of a function as statements.
#pragma once

#include "suite/calls/driver.h"
#include "suite/test.h"

namespace breakpath::report {

enum class Framework : bool { Plain, GoogleTest };

/// Makes the arguments, calls the function, and asserts what is in `result`. That is null for a
/// bug. A plain one asserts with CHECK.
std::string formatTestCase(const suite::CallPlan& plan, const suite::Test& test,
                           const suite::CallResult* result, Framework framework);

} // namespace breakpath::report
