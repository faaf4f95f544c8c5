#include "analyzer/target/subject.h"

#include "analyzer/target/target.h"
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

/// Where we did the compiling, it is known that there were no other flags.
debugger::SourceOptions sourceOptionsOf(const suite::RunOptions& options) {
  debugger::SourceOptions sources = options.sources;
  if (!options.targets.empty() && isSourceFile(options.targets[0]))
    sources.flags.emplace_back("-O0");
  return sources;
}

} // namespace

StaticPass::StaticPass(const std::filesystem::path& binary, const suite::RunOptions& options)
    : sources(debugger::loadSources(binary, sourceOptionsOf(options))),
      analysis(sources.program, interp::analysisOptionsFor(sources, options.interpreter.input)) {
  checkInputFunctions(sources.program, options.interpreter.input.functions);
}

Subject::Subject(const std::filesystem::path& binary, const suite::RunOptions& options,
                 const Cancellation& cancellation) {
  const auto start = Cancellation::Clock::now();
  // Clang parses while LLDB starts. What is wrong with the sources is the better message.
  auto parsing = std::async(std::launch::async, [&] {
    const Stopwatch stopwatch(staticTime);
    return std::make_unique<StaticPass>(binary, options);
  });
  const interp::InputOptions& input = options.interpreter.input;
  try {
    process.emplace(debugger::LaunchOptions{.program = binary,
                                            .arguments = options.arguments,
                                            .inputFunctions = input.functions,
                                            .strings = interp::firstStrings(input)},
                    cancellation);
  } catch (const UserError&) {
    parsing.get();
    throw;
  }
  pass = parsing.get();
  startupTime = Cancellation::Clock::now() - start - staticTime;
}

} // namespace breakpath::analyzer
