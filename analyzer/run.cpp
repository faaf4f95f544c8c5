#include "analyzer/run.h"

#include "analyzer/explorer.h"
#include "analyzer/target.h"
#include "support/error.h"

#include <algorithm>
#include <array>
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

/// The sources and what the static pass made of them.
struct StaticPass {
  StaticPass(const std::filesystem::path& binary, const RunOptions& options)
      : sources(debugger::loadSources(binary, options.sources)),
        analysis(sources.program, interp::analysisOptionsFor(sources, options.interpreter.input)) {
    checkInputFunctions(sources.program, options.interpreter.input.functions);
  }

  debugger::Sources sources;
  taint::Analysis analysis;
};

debugger::LaunchOptions launchOptionsFor(const Target& target, const RunOptions& options) {
  return {target.binary(), options.arguments, options.interpreter.input.functions};
}

} // namespace

Results run(const RunOptions& options, Observer& observer, Cancellation& cancellation) {
  cancellation.setDeadline(Cancellation::Clock::now() +
                           std::chrono::duration_cast<Cancellation::Clock::duration>(
                               std::chrono::duration<double>(options.limits.seconds)));
  const Target target(options.targets, options.sources.flags);
  debugger::checkExecutable(target.binary());
  SuiteWriter suite(options.out);

  // Clang parses while LLDB starts. What is wrong with the sources is the better message.
  auto parsing = std::async(std::launch::async,
                            [&] { return std::make_unique<StaticPass>(target.binary(), options); });
  std::optional<debugger::Process> process;
  try {
    process.emplace(launchOptionsFor(target, options), cancellation);
  } catch (const UserError&) {
    parsing.get();
    throw;
  }
  const std::unique_ptr<StaticPass> pass = parsing.get();

  Ledger ledger(pass->sources.program, {options.arguments, options.interpreter.input.functions},
                suite, observer);
  Explorer(options, pass->sources, pass->analysis, *process, ledger, observer, cancellation)
      .explore();
  suite.commit(ledger.results(), options);
  return std::move(ledger.results());
}

std::vector<SiteListing> listSites(const RunOptions& options) {
  // In the order of Site::Reason.
  constexpr std::array reasons{"input", "path-dependent", "access", "pointer"};
  const Target target(options.targets, options.sources.flags);
  debugger::checkExecutable(target.binary());
  const StaticPass pass(target.binary(), options);
  const ir::Program& program = pass.sources.program;
  std::vector<SiteListing> listings;
  for (const taint::Site& site : pass.analysis.sites()) {
    const ir::Place& place = program.statements[site.statement].place;
    if (place.file == ir::none || program.files[place.file].isSystemHeader) continue;
    SiteListing& listing = listings.emplace_back();
    listing.location = locate(program, place);
    listing.reason = reasons.at(site.reason);
    for (const taint::Site::Step& step : pass.analysis.explain(site))
      listing.chain.push_back({locate(program, step.place), step.what});
  }
  std::ranges::sort(listings, {}, [](const SiteListing& each) {
    return std::tie(each.location.file, each.location.begin, each.reason);
  });
  return listings;
}

} // namespace breakpath::analyzer
