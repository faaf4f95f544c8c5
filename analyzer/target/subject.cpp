#include "analyzer/target/subject.h"

#include "debugger/runtime/protocol.h"
#include "interp/interpreter.h"
#include "interp/state/inputs.h"
#include "support/error.h"
#include "support/stopwatch.h"

#include <algorithm>
#include <future>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

void checkInputFunctions(const ir::Program& program, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    // These were taken from the binary's own symbols, or have none.
    if (name.starts_with("_Z") || name == runtime::allocationFunction ||
        std::ranges::count(runtime::clockFunctions, name) > 0)
      continue;
    const auto function = std::ranges::find(program.functions, name, &ir::Function::name);
    if (function == program.functions.end())
      throw UserError(fmt::format("the program does not use a function called `{}`", name),
                      "check the name after --input-function");
    const ir::Passing& result = function->result;
    if (result.type.kind == ir::Type::Void || result.type.kind == ir::Type::Pointer ||
        result.type.bits > 64)
      throw UserError(fmt::format("`{}` does not return a number of at most 64 bits", name),
                      "name a function that does with --input-function");
  }
}

taint::AnalysisOptions cancellable(taint::AnalysisOptions options,
                                   const Cancellation& cancellation) {
  options.poll = [&] {
    if (cancellation.requested()) throw Cancelled();
  };
  return options;
}

} // namespace

StaticPass::StaticPass(const Target& target, const suite::RunOptions& options,
                       const Cancellation& cancellation) {
  target.build().loadSources(sources, build, [&] {
    analysis = std::make_unique<taint::Analysis>(
        sources.program,
        cancellable(interp::analysisOptionsFor(sources, options.interpreter.input), cancellation));
  });
  checkInputFunctions(sources.program, options.interpreter.input.functions);
}

void StaticPass::describeBuild(suite::Results& results) const {
  results.buildNotes = build.notes;
  for (const debugger::SourceMismatch& mismatch : build.mismatches) {
    const ir::Position at{std::max(mismatch.line, 1U), 1};
    results.incompleteBecause.push_back({suite::Incompleteness::SourceMismatch, mismatch.message,
                                         suite::Location{mismatch.file, at, at, at}});
  }
}

void StaticPass::warnOfBuild(const suite::RunOptions& options) const {
  if (!options.sources.warn) return;
  for (const debugger::BuildNote& note : build.notes) options.sources.warn(note.message);
  for (const debugger::SourceMismatch& mismatch : build.mismatches)
    options.sources.warn(fmt::format("{}: {}", mismatch.file, mismatch.message));
}

Subject::Subject(const Target& target, const suite::RunOptions& options,
                 const Cancellation& cancellation) {
  // Clang parses while LLDB starts. What is wrong with the sources is the better message.
  auto parsing = std::async(std::launch::async, [&] {
    const Stopwatch stopwatch(staticTime);
    return std::make_unique<StaticPass>(target, options, cancellation);
  });
  const interp::InputOptions& input = options.interpreter.input;
  try {
    process.emplace(debugger::LaunchOptions{.program = target.binary(),
                                            .arguments = options.arguments,
                                            .inputFunctions = input.functions,
                                            .strings = interp::firstStrings(input)},
                    cancellation);
  } catch (const UserError&) {
    parsing.get();
    throw;
  }
  pass = parsing.get();
}

} // namespace breakpath::analyzer
