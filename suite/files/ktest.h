// KLEE's file for one test: a command line, and named strings of bytes in the order of their use.
//
// Arguments, standard input and files take the form that KLEE's POSIX runtime gives them, so that
// klee-replay runs the test. What KLEE has no form for follows under names of our own, which
// docs/reports.md lists.
#pragma once

#include "interp/state/options.h"
#include "suite/report_data.h"
#include "suite/test.h"

namespace breakpath::suite {

/// `nondetCalls` are the test's results of input functions.
std::string formatKtest(const Test& test, const std::vector<NondetCall>& nondetCalls);

/// KLEE's files have no names, and stand for those of `options` in their order. Throws UserError,
/// naming `file`, if it is damaged or of a later version.
debugger::Input parseKtest(std::string_view bytes, const std::filesystem::path& file,
                           const interp::InputOptions& options);

} // namespace breakpath::suite
