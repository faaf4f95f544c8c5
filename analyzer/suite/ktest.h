// KLEE's file for one test: a command line, and named strings of bytes in the order of their use.
//
// Arguments, standard input and files take the form that KLEE's POSIX runtime gives them, so that
// klee-replay runs the test. What KLEE has no form for follows under names of our own, which
// docs/reports.md lists.
#pragma once

#include "analyzer/suite/test.h"
#include "analyzer/survey/survey.h"
#include "interp/options.h"

namespace breakpath::analyzer {

/// `draws` are the test's results of input functions.
std::string formatKtest(const Test& test, const std::vector<Draw>& draws);

/// KLEE's files have no names, and stand for those of `options` in their order. Throws UserError,
/// naming `file`, if it is damaged or of a later version.
debugger::Input parseKtest(std::string_view bytes, const std::filesystem::path& file,
                           const interp::InputOptions& options);

} // namespace breakpath::analyzer
