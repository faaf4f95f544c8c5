#include "analyzer/functions/call_records.h"

#include "debugger/launch/fork_server.h"
#include "suite/calls/driver_source.h"
#include "suite/files/folder.h"
#include "suite/files/function_files.h"
#include "support/error.h"
#include "support/size.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

namespace breakpath::analyzer {
namespace {

using Clock = Cancellation::Clock;

/// A test in C cannot give it the clocks, the random numbers or the environment of this one.
bool needsWorld(const suite::Test& test, const suite::CallPlan& plan) {
  return !test.input.results.empty() ||
         std::ranges::any_of(test.input.strings, [&](const debugger::InputString& each) {
           return each.name.empty() ||
                  std::ranges::count(plan.slots, each.name, &suite::Slot::file) == 0;
         });
}

std::optional<suite::CallResult> observe(debugger::ForkServer& server, const suite::Test& test) {
  const auto run = server.run(test.input, std::chrono::seconds(1));
  if (!run || run->signal != 0) return std::nullopt;
  return suite::parseObservations(run->output, run->exitStatus);
}

} // namespace

void recordCalls(const suite::RunOptions& options, const Cancellation& cancellation) {
  suite::Driver driver{options.driver->plan};
  const suite::StoredSuite stored =
      suite::readSuite(options.out, options.warn, suite::Extent::AllTests);
  const std::vector<std::string>& functions = options.interpreter.input.functions;
  debugger::ForkServer first({options.driver->observer, {}, functions});
  debugger::ForkServer second({options.driver->observer, {"again"}, functions});
  const auto end = std::max(options.latestEnd + std::chrono::seconds(1),
                            Clock::now() + std::chrono::milliseconds(300));
  // If time runs out, those that take a new branch have been recorded.
  std::vector<std::string> names;
  std::ranges::copy(stored.tests | std::views::keys, std::back_inserter(names));
  std::ranges::partition(names,
                         [&](const std::string& name) { return stored.purposes.contains(name); });
  size_t left = 0;
  try {
    for (const std::string& name : names) {
      const suite::Test& test = stored.tests.at(name);
      if (test.outcome.bug || needsWorld(test, driver.plan)) continue;
      if (Clock::now() > end || (cancellation.interrupted() && driver.results.size() > 100)) {
        ++left;
        continue;
      }
      std::optional<suite::CallResult> one = observe(first, test);
      const std::optional<suite::CallResult> other = observe(second, test);
      if (!one || !other || one->ending != other->ending) continue;
      // What nothing has set differs between the two.
      std::erase_if(one->values, [&](const auto& value) {
        const auto same = other->values.find(value.first);
        return same == other->values.end() || same->second != value.second;
      });
      driver.results[name] = std::move(*one);
    }
  } catch (const UserError& error) {
    options.warn(fmt::format("the results of the calls are not recorded: {}", error.what()));
  }
  if (left > 0)
    options.warn(
        fmt::format("there was no time to record the results of {}", counted(left, "test")));
  suite::writeDriver(options.out, std::move(driver));
}

} // namespace breakpath::analyzer
